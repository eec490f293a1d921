"""Statements on a vault, beside the same on one a tenth as large in some way."""

import itertools
import json
import shutil
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from string import Template

from .clients import FIRST_QUERY, Client, Statement
from .films import TABLES, Row, note, save, write_films
from .importing import write_commits
from .lab import Lab
from .report import LINEAR, Result
from .shapes import Vault
from .statements import (
    EVERY_STATEMENT,
    FEATURES,
    LATEST_EVENTS,
    Case,
    call,
    in_transaction,
    listing,
    once,
    single,
)
from .timing import Work, expect

# The most that work on one note may cost in a vault of ten times the size.
CONSTANT = 1.5


@dataclass
class Workload:
    size: int  # At scale 1.
    unit: str
    write: Callable[[Path, int], object]
    cases: list[Case] = field(default_factory=list)
    setup: str = ""  # SQL that prepares the vault, as a case's.
    setup_each: str = ""
    scales_up: bool = True
    times_open: bool = False
    hand_edits: bool = False  # Edit `size` notes between the setup and the open.
    client: str = ""


@dataclass
class Side:
    db: Client
    size: int
    values: dict[str, object]

    def statements(self, sql: str, number: int = 0, each: str = "") -> list[Statement]:
        def fill(part: str, i: int = 0) -> Statement:
            text = Template(part).safe_substitute(self.values, size=self.size, n=number, i=i)
            return text, [i] * part.count("?")

        repeated = (
            [fill(part, i) for i in range(self.size) for part in each.split(";;")] if each else []
        )
        parts = (repeated if part == "$each" else [fill(part)] for part in sql.split(";;"))
        return list(itertools.chain.from_iterable(parts))

    def work(self, case: Case) -> Work:
        def run(number: int) -> float:
            seconds = self.db.run_all(self.statements(case.sql, number, case.each))
            if case.sql.startswith(("INSERT INTO", "UPDATE", "DELETE")):
                expect(self.db.value("SELECT changes() > 0"), 1)
            return seconds

        return run


def side(lab: Lab, db: Client, size: int) -> Side:
    silent = lab.cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    places = {"folder": lab.new_folder(), "port": silent.getsockname()[1]}
    return Side(db, size, {"table": lab.shape.table, "key": lab.shape.key, **places})


def compare(lab: Lab, cases: list[Case], large: Side, small: Side, suffix: str = "") -> None:
    for case in cases:
        with lab.row(case.name + suffix) as report:
            target = CONSTANT if case.constant else LINEAR
            baseline = "a tenth of that" if suffix else "a tenth of the notes"
            report(lab.versus(large.work(case), baseline, small.work(case), target, case.rounds))


def features(lab: Lab) -> None:
    large, small = (side(lab, lab.borrow(vault), 0) for vault in (lab.vault, lab.tenth))
    compare(lab, FEATURES, large, small)


def prepare(lab: Lab, workload: Workload, size: int) -> Side:
    folder = lab.new_folder()
    lab.cleanup.callback(shutil.rmtree, folder)
    vault = Vault(folder / "vault", folder / "home")
    vault.path.mkdir()
    workload.write(vault.path, size)
    if workload.setup:
        hasty = side(lab, lab.hasty(vault), size)
        hasty.db.run_all(hasty.statements(workload.setup, each=workload.setup_each))
        hasty.db.stop()
    for path in itertools.islice(vault.path.rglob("film/*.md"), size if workload.hand_edits else 0):
        path.write_text(path.read_text() + "Seen again.\n")
    return side(lab, lab.client(vault, workload.client, database=folder / "host.db"), size)


def measure(lab: Lab, workload: Workload) -> None:
    size = lab.scaled(workload.size)
    size = size if workload.scales_up else min(size, workload.size)
    large, small = prepare(lab, workload, size), prepare(lab, workload, size // 10)
    suffix = f", {size:,} {workload.unit}"
    with lab.row("open" + suffix) as report:
        result = Result(large.db.open(), ("a tenth of that", small.db.open()), LINEAR)
        if workload.times_open:
            report(result)
    compare(lab, workload.cases, large, small, suffix)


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


def write_deep(path: Path, depth: int) -> None:
    save(path / "/".join("f" * depth) / "Note.md", "See [[Note]].\n")


def write_indexed(path: Path, count: int) -> None:
    """Rows of t0, and a note that links to them all."""
    write_tables(path, 1, 1, count)
    save(path / "Index.md", "".join(f"- [[{TABLES}/t0/Row 0-{n}]]\n" for n in range(count)))


def write_few_films(path: Path, _: int) -> None:
    write_films(path, 100)


def write_nothing(*_: object) -> None:
    pass


INVERSE = """SELECT create_table('project', 'title TEXT UNIQUE');;
    SELECT create_table('job', 'title TEXT UNIQUE, project LINK REFERENCES project');;
    SELECT add_column('project',
        '{"name": "jobs", "type": "list", "items": "link", "ref": "job", "inverse": "project"}');;
    SELECT alter_column('job', 'project', '{"inverse": "jobs"}');;
    INSERT INTO project(title) VALUES ('Hub')"""
COUNT = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $size)"
INSERT_FILM = "INSERT INTO film(title, minutes) VALUES ('New ' || ?, 1000 + ?)"
INSERT_DEEP = (
    "INSERT INTO list_notes(path) VALUES (replace(hex(zeroblob($size)), '00', 'g/') || 'New.md')"
)
UPDATE_CELL = "UPDATE t0 SET c0 = -1 WHERE title = 'Row 0-$n'"

# What is easily quadratic.
PITFALLS = {
    "turns": Workload(
        10_000,
        "times",
        write_few_films,
        [
            in_transaction(
                "a read and an insert by turns",
                f"SELECT title FROM film WHERE minutes = 999 + ?;;{INSERT_FILM}",
            ),
            in_transaction(
                "an insert of max(k) + 1",
                "INSERT INTO film(title, year) SELECT 'New ' || ?, max(year) + 1 FROM film",
            ),
        ],
    ),
    "updates": Workload(
        5000,
        "rows",
        lambda path, size: write_tables(path, 1, 2, size),
        [
            in_transaction(
                "an UPDATE of each by a plain column", "UPDATE t0 SET c1 = -1 WHERE c0 = ?"
            )
        ],
    ),
    "prepares": Workload(
        5000,
        "rows",
        lambda path, size: write_tables(path, 1, 1, size),
        [in_transaction("a new UPDATE for each in Node", UPDATE_CELL.replace("$n", "$i"))],
        client="node",
    ),
    "joins": Workload(
        2000,
        "rows",
        write_films,
        [
            Case("a join on body", "SELECT count(*) FROM film a JOIN film b ON b.body = a.body"),
            Case(
                "a join with COLLATE NOCASE",
                "SELECT count(*) FROM film a JOIN film b ON b.title = upper(a.title) COLLATE NOCASE",
            ),
        ],
    ),
    "inverse": Workload(
        2000,
        "rows",
        write_nothing,
        [
            once(
                "inserting what one inverse list names",
                f"INSERT INTO job(title, project) {COUNT} SELECT 'Job ' || i, '[[Hub]]' FROM n",
            ),
            once("renaming what one inverse list names", "UPDATE job SET title = 'Old ' || title"),
            once("emptying one inverse list", "UPDATE job SET project = NULL"),
        ],
        setup=INVERSE,
    ),
    "index": Workload(
        2000,
        "rows",
        write_indexed,
        [
            once("renaming what one note links to", "UPDATE t0 SET title = 'Old ' || title"),
            once(
                "moving what one note links to",
                "UPDATE list_notes SET path = folder || '/Moved/' || name || '.md' WHERE name <> 'Index'",
            ),
        ],
    ),
    "creates": Workload(
        500,
        "tables",
        write_nothing,
        [once("the feed after create_table", "SELECT * FROM list_changes")],
        setup="$each",
        setup_each="SELECT create_table('t' || ?, 'title TEXT')",
        scales_up=False,
    ),
    "deep": Workload(
        300,
        "folders deep",
        write_deep,
        [once("a new note", INSERT_DEEP)],
        scales_up=False,
        times_open=True,
    ),
}

# Every statement, and vaults that are large in one way each.
wide = partial(Workload, times_open=True)
WIDE = {
    "statements": wide(50_000, "films", write_films, EVERY_STATEMENT),
    "tables": wide(
        300,
        "tables",
        lambda path, size: write_tables(path, size, 5, 50),
        [
            single("lookup", "SELECT * FROM t0 WHERE title = 'Row 0-$n'"),
            single("UPDATE", UPDATE_CELL),
            listing("list_tables"),
            listing("describe_history"),
            call("create_table", "'extra', 'title TEXT'"),
        ],
        scales_up=False,
    ),
    "columns": wide(
        200,
        "columns",
        lambda path, size: write_tables(path, 1, size, 1000),
        [
            Case("SELECT *", "SELECT * FROM t0"),
            single("one column", "SELECT sum(c0) FROM t0"),
            Case("UPDATE", UPDATE_CELL),
            Case("table_changes", "SELECT title, c0 FROM table_changes('t0', 0)"),
        ],
        scales_up=False,
    ),
    "folders": wide(
        5000,
        "notes, ten to a folder",
        write_folders,
        [
            listing("list_notes"),
            listing("list_links"),
            single("UPDATE", "UPDATE list_notes SET body = '$n' WHERE name = 'Note 0'"),
            call("adopt_rows", "'Notes', 'page'"),
        ],
    ),
    "versions": wide(
        10_000,
        "versions",
        write_few_films,
        [
            single("UPDATE", "UPDATE film SET price = $n WHERE id = (SELECT id FROM film LIMIT 1)"),
            single("table_changes LIMIT", "SELECT * FROM table_changes('film', 1) LIMIT 10"),
            single("list_migrations LIMIT", "SELECT * FROM list_migrations LIMIT 10"),
            LATEST_EVENTS,
            listing("row_history", "'film'"),
            call("datanotes_verify"),
            call("vacuum_table", "'film', $size / 2"),
        ],
        setup="$each",
        setup_each="UPDATE film SET price = price + 1 WHERE title LIKE '% ' || (? % 100)",
    ),
    "hub": wide(
        1000,
        "links to one row",
        partial(write_films, genres=["Hub"]),
        [
            call("add_constraint", """'film', 'filed', '{"genre.kind": {"ne": "other"}}'"""),
            single("INSERT", "INSERT INTO film(title, genre) VALUES ('New $n', '[[Hub]]')"),
            Case(
                "backlinks", f"SELECT * FROM list_links WHERE target_path = '{TABLES}/genre/Hub.md'"
            ),
            Case("recheck", "UPDATE genre SET kind = iif(kind = 'era', 'genre', 'era')"),
            once("rename", "UPDATE genre SET name = 'Hub $n'"),
        ],
    ),
    "commits": wide(10_000, "commits", write_commits, [call("import_git_history")]),
    "inserts": Workload(
        10_000,
        "rows",
        write_few_films,
        [Case("single inserts and their COMMIT", "BEGIN;;$each;;COMMIT", 1, each=INSERT_FILM)],
    ),
    "edits": wide(
        1000,
        "hand edits",
        lambda path, size: write_films(path, size * 5),
        setup=FIRST_QUERY,
        hand_edits=True,
    ),
}
