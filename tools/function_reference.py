"""Writes the function reference from `datanotes_help`: function_reference.py LIBRARY PAGE."""

import os
import sqlite3
import sys
import tempfile
import textwrap
from contextlib import closing
from pathlib import Path

SAMPLE_VAULT = """\
SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, status TEXT, rating INT, minutes INT');
INSERT INTO film(title) VALUES ('Nosferatu');
INSERT INTO film(title) VALUES ('Metropolis');
UPDATE film SET rating = 4 WHERE title = 'Nosferatu';
SELECT writefile('Books/Dune.md', '---
author: Frank Herbert
year: 1965
---
Lent out with [[Emma]].
');
SELECT writefile('Books/Emma.md', '---
author: Jane Austen
year: 1815
---
');
"""
INTRODUCTION = f"""\
# Functions

<!-- Written by ./dev docs from the declarations in functions/. Edit those, not this page. -->

`SELECT * FROM datanotes_help` gives the same text at the prompt. A function with columns goes after
`FROM`; call any other as `SELECT f(…)`. `options` is one JSON object, and a `point` is a version or
a timestamp.

Each example runs on its own copy of the vault that this makes in the `sqlite3` shell:

```sql
{SAMPLE_VAULT}```
"""


def wrap(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def as_script(example: str) -> str:
    return example.rstrip("; \n") + ";\n"


def section(db: sqlite3.Connection, name: str, signature: str, summary: str, example: str) -> str:
    columns = [f"`{c}`" for (c,) in db.execute("SELECT name FROM pragma_table_info(?)", [name])]
    parts = [f"## {name}", f"`{signature}`", wrap(summary)]
    if columns:
        parts.append(wrap(f"Columns: {', '.join(columns)}."))
    return "\n\n".join([*parts, f"```sql\n{as_script(example)}```\n"])


def page(db: sqlite3.Connection) -> str:
    query = "SELECT name, signature, summary, example FROM datanotes_help ORDER BY name"
    functions = db.execute(query).fetchall()
    index = wrap(", ".join(f"[{name}](#{name})" for name, *_ in functions))
    return "\n".join([INTRODUCTION, f"{index}\n", *(section(db, *row) for row in functions)])


def main(library: str, output: str) -> None:
    with tempfile.TemporaryDirectory() as vault, tempfile.TemporaryDirectory() as home:
        os.environ.update(DATANOTES_VAULT=vault, DATANOTES_HOME=home)
        with closing(sqlite3.connect(":memory:")) as db:
            db.enable_load_extension(True)
            db.load_extension(library)
            Path(output).write_text(page(db))


if __name__ == "__main__":
    main(*sys.argv[1:])
