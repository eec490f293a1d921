"""What is in the notes, beside plain tables with indexes."""

import random
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from .lab import HERE, Lab, connect, expect, output_of, query, race, settle
from .report import Result

# The columns of each plain copy, and those that have an index.
LISTS = {
    "notes": ("path, properties", ["path"]),
    "links": ("path, target, target_path", ["path", "target_path"]),
    "tags": ("path, tag", ["path", "tag"]),
    "tasks": ("path, done, text, due", ["path", "due"]),
    "headings": ("path, level, heading", ["path", "heading"]),
    "fields": ("path, key, value", ["path", "key"]),
}
QUERIES = {
    "most linked": "SELECT target_path, count(*) FROM list_links GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
    "orphans": """SELECT count(*) FROM list_notes n
        WHERE NOT EXISTS (SELECT 1 FROM list_links WHERE target_path = n.path)""",
    "a recursive walk": """WITH RECURSIVE met(path) AS (
        SELECT '0/Note 0.md' UNION SELECT target_path FROM list_links JOIN met USING (path))
        SELECT count(*) FROM met""",
    "broken links": "SELECT path, target FROM list_links WHERE target_path IS NULL",
    "most used tags": "SELECT tag, count(*) FROM list_tags GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
    "overdue tasks": "SELECT path, text FROM list_tasks WHERE NOT done AND due < '2031-02-01'",
    "tasks by their note's tag": "SELECT text FROM list_tags JOIN list_tasks USING (path) WHERE tag = 'topic/7'",
    "notes with a heading": "SELECT path FROM list_headings WHERE heading = 'Part 7'",
    "most used keys": "SELECT key, count(*) FROM list_fields GROUP BY 1",
}
BY_FIELD = "SELECT sum(value) FROM list_fields WHERE key = 'rating'"
BY_PROPERTIES = "SELECT sum(properties ->> 'rating') FROM list_notes"


def write_notes(vault: Path, count: int) -> None:
    rng = random.Random(1)
    for number in range(count):
        # A few notes get most links, and one link in twenty is broken.
        links = (int(count * 1.1 * rng.random() ** 2) for _ in range(6))
        path = vault / f"{number % 100}/Note {number}.md"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"""\
---
title: Note {number}
rating: {rng.randint(1, 5)}
created: 2030-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}
status: {rng.choice(["seedling", "budding", "evergreen"])}
tags: [topic/{rng.randrange(200)}]
---
# Part {rng.randrange(500)}

See {" and then ".join(f"[[Note {link}]]" for link in links)}. #kind{rng.randrange(20)}

## To do
- [{rng.choice(" x")}] Step {number} 📅 2031-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}

hours:: {rng.randrange(9)}
""")
    settle()


def items(lab: Lab) -> Iterator[Result]:
    vault = lab.new_folder()
    write_notes(vault, lab.rows)
    [scan] = race(3, lambda _: output_of("node", HERE / "gray_matter.js", vault))
    plain = sqlite3.connect(lab.new_folder() / "plain.db")
    with connect(vault) as db:
        db.execute("SELECT count(*) FROM list_notes").fetchall()
        for name, (columns, indexed) in LISTS.items():
            start = time.perf_counter()
            db.execute(f"SELECT count(*) FROM list_{name}").fetchall()
            first = time.perf_counter() - start
            if name != "notes":
                yield Result(f"first use of list_{name}", first, ("a gray-matter scan", scan), 0.5)
            rows = db.execute(f"SELECT {columns} FROM list_{name}").fetchall()
            plain.execute(f"CREATE TABLE list_{name}({columns})")
            plain.executemany(
                f"INSERT INTO list_{name} VALUES ({', '.join('?' * len(rows[0]))})", rows
            )
            for column in indexed:
                plain.execute(f"CREATE INDEX {name}_{column} ON list_{name}({column})")
        plain.executescript("ANALYZE")

        for work, sql in QUERIES.items():
            expect(sorted(db.execute(sql), key=str), sorted(plain.execute(sql), key=str))
            ours, theirs = race(9, query(db, sql), query(plain, sql))
            yield Result(work, ours, ("a plain table with indexes", theirs), 1.25)

        expect(db.execute(BY_FIELD).fetchall(), plain.execute(BY_PROPERTIES).fetchall())
        ours, theirs = race(9, query(db, BY_FIELD), query(plain, BY_PROPERTIES))
        yield Result("one property of every note", ours, ("->> on a plain table", theirs), 0.1)
