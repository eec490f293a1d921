"""Vaults that are large in one way each, and what is timed on them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .films import TABLES, Row, note, save, write_films
from .importing import write_commits
from .lab import connect
from .statements import EVERY_STATEMENT, LATEST_EVENTS, Case, call, listing, single


@dataclass
class Shape:
    size: int  # At scale 1.
    make: Callable[[Path, int], object]
    cases: list[Case] = field(default_factory=list)  # $size is the size.
    scales: bool = True
    inserts: bool = False  # Time `size` single inserts in one transaction.
    hand_edits: bool = False  # Edit `size` notes before the restart.


def write_tables(path: Path, tables: int, columns: int, rows: int) -> None:
    names = [f"c{number}" for number in range(columns)]
    definition = {
        "options": {"filename": "{title}"},
        "columns": [
            {"name": "title", "type": "string", "unique": True},
            *({"name": name, "type": "integer"} for name in names),
        ],
    }
    lines = [
        "config: {history: true}",
        "catalogs:",
        " main:",
        "  schemas:",
        "   public:",
        "    tables:",
    ]
    for table in range(tables):
        lines.append(f"     t{table}: {json.dumps(definition)}")
        for number in range(rows):
            row: Row = {"title": f"Row {table}-{number}", **dict.fromkeys(names, number)}
            save(path / TABLES / f"t{table}" / f"{row['title']}.md", note(row))
    save(path / "datanotes/metastore.yaml", "\n".join(lines) + "\n")


def write_folders(path: Path, notes: int) -> None:
    """Ten notes to a folder, twelve folders down."""
    for number in range(notes):
        folders = "/".join(f"{number // 10:012}")
        body = f"See [[Note {number // 2}]].\n"
        save(path / "Notes" / folders / f"Note {number}.md", note({"rank": number}, body))


def write_versions(path: Path, versions: int) -> None:
    films = write_films(path, 100).films
    with connect(path) as db:
        for number in range(versions):
            db.execute(
                "UPDATE film SET price = price + 1 WHERE id = ?", [films[number % 100]["id"]]
            )


UPDATE_CELL = "UPDATE t0 SET c0 = -1 WHERE title = 'Row 0-$n'"
INSERT_FILM = single("INSERT", "INSERT INTO film(title, genre) VALUES ('New $n', '[[Hub]]')")
SHAPES = {
    "small": Shape(100, write_films, EVERY_STATEMENT, scales=False),
    "large": Shape(500_000, write_films, EVERY_STATEMENT),
    "tables": Shape(
        300,
        lambda path, size: write_tables(path, size, 5, 50),
        [
            single("lookup", "SELECT * FROM t0 WHERE title = 'Row 0-$n'"),
            single("UPDATE", UPDATE_CELL),
            listing("list_tables"),
            listing("describe_history"),
            call("create_table", "'extra', 'title TEXT'"),
        ],
        scales=False,
    ),
    "columns": Shape(
        200,
        lambda path, size: write_tables(path, 1, size, 1000),
        [
            Case("SELECT *", "SELECT * FROM t0"),
            single("one column", "SELECT sum(c0) FROM t0"),
            Case("UPDATE", UPDATE_CELL, rounds=21),
            Case("table_changes", "SELECT title, c0 FROM table_changes('t0', 0)"),
        ],
        scales=False,
    ),
    "folders": Shape(
        50_000,
        write_folders,
        [
            listing("list_notes"),
            listing("list_links"),
            single("UPDATE", "UPDATE list_notes SET body = '$n' WHERE name = 'Note 0'"),
            call("adopt_rows", "'Notes', 'page'"),
        ],
    ),
    "bodies": Shape(
        2000,
        lambda path, size: write_films(path, size, words=14_500, genres=["Hub"]),
        [
            Case("filter", "SELECT title FROM film WHERE rating = 5"),
            Case("bodies", "SELECT count(*) FROM film WHERE body LIKE '%absent%'"),
            single("UPDATE", "UPDATE film SET price = $n WHERE id = (SELECT id FROM film LIMIT 1)"),
        ],
    ),
    "versions": Shape(
        100_000,
        write_versions,
        [
            single("UPDATE", "UPDATE film SET price = $n WHERE id = (SELECT id FROM film LIMIT 1)"),
            single("describe_history LIMIT", "SELECT * FROM describe_history('film') LIMIT 10"),
            single("table_changes LIMIT", "SELECT * FROM table_changes('film', 1) LIMIT 10"),
            single("list_migrations LIMIT", "SELECT * FROM list_migrations LIMIT 10"),
            LATEST_EVENTS,
            Case("a version", "SELECT sum(price) FROM film WHERE version = $size / 2 + $n"),
            listing("row_history", "'film'"),
            call("vacuum_table", "'film', $size / 2"),
        ],
    ),
    "hub": Shape(
        10_000,
        lambda path, size: write_films(path, size, genres=["Hub"]),
        [
            call("add_constraint", """'film', 'filed', '{"genre.kind": {"ne": "other"}}'"""),
            INSERT_FILM,
            Case(
                "backlinks", f"SELECT * FROM list_links WHERE target_path = '{TABLES}/genre/Hub.md'"
            ),
            Case("recheck", "UPDATE genre SET kind = iif(kind = 'era', 'genre', 'era')"),
            Case("rename", "UPDATE genre SET name = 'Hub $n'", rounds=1),
        ],
    ),
    "commits": Shape(100_000, write_commits, [call("import_git_history")]),
    "inserts": Shape(100_000, lambda path, _: write_films(path, 100), inserts=True),
    "edits": Shape(1000, lambda path, size: write_films(path, size * 50), hand_edits=True),
}
