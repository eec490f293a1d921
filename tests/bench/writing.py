"""Writes, beside the least that the disk allows, and edits by hand."""

import json
import os
import re
import sqlite3
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from .films import Films, path_of
from .lab import SHELL, Lab, Work, connect, expect, output_of, query, race, size_of
from .report import SAME, Result

CHECKS = {"short": {"minutes": {"lte": 600}}, "filed": {"genre.kind": {"in": ["era", "genre"]}}}
SINGLE_WRITES = {
    "insert": "INSERT INTO film(title, minutes, genre) VALUES ('New ' || :n, 90, '[[City cinema]]')",
    "update": "UPDATE film SET minutes = 200 + :n WHERE title = 'New ' || :n",
    "rename": "UPDATE film SET title = 'Renamed ' || :n WHERE title = 'New ' || :n",
}
ROUNDS = 100


def durable_write(folder: Path, text: bytes) -> Work:
    def write(_: int) -> None:
        with open(folder / "staged", "wb", buffering=0) as file:
            file.write(text)
            os.fsync(file.fileno())
        os.rename(folder / "staged", folder / "note.md")
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)

    return write


def note_bytes(vault: Films, number: int) -> bytes:
    return (vault.path / path_of(vault.films[number])).read_bytes()


def single_rows(lab: Lab) -> Iterator[Result]:
    tenth = lab.new_films(lab.rows // 10)
    floor = durable_write(lab.new_folder(), note_bytes(tenth, 0))
    with connect(lab.films.path) as large, connect(tenth.path) as small:
        for db in (large, small):
            for name, check in CHECKS.items():
                db.execute(
                    "SELECT add_constraint('film', ?, ?)", [name, json.dumps(check)]
                ).fetchall()
        for kind, sql in SINGLE_WRITES.items():
            before = large.total_changes
            ours, smaller, disk = race(ROUNDS, query(large, sql), query(small, sql), floor)
            expect(large.total_changes - before >= ROUNDS, True)
            work = f"one durable {kind}, CHECKs on"
            if kind != "rename":
                most = 3.5 if kind == "update" else 3  # An update also keeps the note's file.
                yield Result(work, ours, ("write, fsync, rename, fsync folder", disk), most)
            yield Result(work, ours, (f"the same at {lab.rows // 10:,} notes", smaller), SAME)


def bulk_update(lab: Lab) -> Iterator[Result]:
    count = lab.rows // 5
    texts = [note_bytes(lab.films, number) for number in range(count)]
    folder = lab.new_folder()
    last_title = sorted(str(film["title"]) for film in lab.films.films)[count - 1]

    def rewrite(_: int) -> None:
        for number, text in enumerate(texts):
            with open(f"{folder}/staged", "wb", buffering=0) as file:
                file.write(text)
            os.rename(f"{folder}/staged", f"{folder}/{number}.md")
        os.sync()

    with connect(lab.films.path) as db:

        def update(_: int) -> None:
            sql = "UPDATE film SET price = price + 1 WHERE title <= ? AND price IS NOT NULL"
            expect(db.execute(sql, [last_title]).rowcount, count)

        rewrite(0)
        ours, disk = race(3, update, rewrite)
    yield Result(f"update of {count:,} rows", ours, ("write and rename each, one sync", disk), 2)


def hand_edit(lab: Lab) -> Iterator[Result]:
    with connect(lab.films.path) as db:
        times = []
        for film in lab.films.films[:ROUNDS]:
            path = lab.films.path / path_of(film)
            path.write_text(re.sub("minutes: .*", "minutes: 7", path.read_text()))
            read = query(db, f"SELECT minutes FROM film WHERE id = '{film['id']}'")
            times += race(1, read)
            expect(read(0), [(7,)])
    yield Result("the statement after a hand edit", statistics.median(times), at_most=5e-3)


def settled_size(home: Path) -> int:
    """The bytes of the stores under `home`, once their write-ahead logs are folded in."""
    for log in list(home.rglob("*-wal")):
        with closing(sqlite3.connect(str(log).removesuffix("-wal"))) as store:
            store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return size_of(home)


def store_growth(lab: Lab) -> Iterator[Result]:
    vault, home, edits = lab.new_films(10, words=560), lab.new_folder(), 500
    update = f"UPDATE film SET price = price + 1 WHERE id = '{vault.films[0]['id']}';"

    def size_after(count: int) -> int:
        output_of(
            *SHELL,
            ":memory:",
            update * count,
            DATANOTES_VAULT=str(vault.path),
            DATANOTES_HOME=str(home),
        )
        return settled_size(home)

    before = size_after(1)
    growth = (size_after(edits) - before) / edits
    yield Result("store growth per one-field edit of a 4 KB note", growth, at_most=800, unit="B")
