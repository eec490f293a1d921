"""Makes a small vault and its store as the built library writes them, and saves both as a fixture.

Run it once for each new format of the store, and never again for a released one:

    /usr/bin/python3 tests/stores/make_fixture.py build/datanotes.so tests/stores/format2
"""

import contextlib
import json
import os
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

WRITES = """
SELECT create_table('film', 'title TEXT NOT NULL UNIQUE, rating INT');
INSERT INTO film(title, body)
  VALUES ('Nosferatu', 'A count buys a house.'), ('Metropolis', 'A city.');
UPDATE film SET rating = 4, body = body || ' He brings rats.' WHERE title = 'Nosferatu';
SELECT rename_column('film', 'rating', 'stars');
UPDATE film SET title = 'Nosferatu-1922' WHERE title = 'Nosferatu';
DELETE FROM film WHERE title = 'Metropolis';
SELECT undo_migration((SELECT migration_id FROM list_migrations LIMIT 1));
SELECT vacuum_table('film', 1);
"""
# None of these depends on today's date.
QUERIES = [
    "SELECT table_name, version, timestamp, operation, operation_parameters, operation_metrics,"
    " migration_id FROM describe_history()",
    "SELECT version, id, path, title, stars, body FROM film WHERE version >= 1",
    "SELECT _commit_version, _change_type, path, row, body FROM table_changes('film', 2)",
    "SELECT path, from_version, to_version, valid_from, valid_to FROM row_history('film')",
    "SELECT datanotes_feed_head()",
]


def fill(library: str, vault: Path) -> tuple[Path, dict[str, list[object]]]:
    """Gives the store's path, and what each query answers."""
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.enable_load_extension(True)
        db.load_extension(library)
        (vault / "Diary.md").write_text("Saw [[Nosferatu]].\n")
        [(opened,)] = db.execute("SELECT datanotes_open(?)", [str(vault)])
        db.executescript(WRITES)
        with (vault / "datanotes/main/public/film/Metropolis.md").open("a") as note:
            note.write(" A robot.\n")
        return Path(json.loads(opened)["store"]), {sql: list(db.execute(sql)) for sql in QUERIES}


def dump(store: Path) -> str:
    with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as db:
        db.execute("UPDATE commits SET details = json_replace(details, '$.user_name', 'user')")
        names = ("auto_vacuum", "journal_mode", "application_id", "user_version")
        pragmas = [f"PRAGMA {n} = {db.execute(f'PRAGMA {n}').fetchone()[0]};" for n in names]
        return "\n".join([*pragmas, *db.iterdump(), ""])


def main(library: str, fixture: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DATANOTES_HOME"] = f"{scratch}/home"
        vault = Path(scratch, "vault")
        vault.mkdir()
        store, answers = fill(library, vault)
        shutil.copytree(vault, fixture / "vault")
        (fixture / "store.sql").write_text(dump(store))
        (fixture / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
