"""Queries, beside the same queries on a plain table."""

import json
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from .films import path_of
from .lab import HERE, Lab, Work, connect, expect, output_of, query, race
from .report import Result

FILTER = "SELECT title FROM film WHERE year = 1984 AND rating = 5"
QUERIES = [
    ("selective filter on numbers", FILTER, 0.1),
    ("selective filter on text", "SELECT title FROM film WHERE director = 'Night City'", 0.1),
    ("full scan", "SELECT sum(minutes), max(price), sum(length(title)) FROM film", 1.25),
    (
        "full scan, every column",
        "SELECT title, director, year, minutes, status, rating, price, owned, watched_on, genre, tags FROM film",
        1.25,
    ),
    ("GROUP BY", "SELECT status, count(*), avg(minutes) FROM film GROUP BY status", 1.25),
    ("LIKE", "SELECT count(*) FROM film WHERE title LIKE '%river%'", 1.25),
    (
        "join by link",
        "SELECT g.kind, count(*) FROM film f JOIN genre g ON f.genre = '[[' || g.name || ']]' GROUP BY 1",
        1.25,
    ),
    (
        "join by a unique column",
        "SELECT sum(b.minutes) FROM film a JOIN film b ON b.title = a.title WHERE a.owned",
        1.25,
    ),
]
LOOKUPS_A_ROUND = 1000
VERSIONS = 1000


def lookups(db: sqlite3.Connection, column: str, keys: Sequence[object]) -> Work:
    sql = f"SELECT year FROM film WHERE {column} = ?"
    return lambda _: [db.execute(sql, [key]).fetchall() for key in keys]


def queries(lab: Lab) -> Iterator[Result]:
    with connect(lab.films.path) as db:
        for work, sql, target in QUERIES:
            expect(sorted(db.execute(sql), key=str), sorted(lab.plain.execute(sql), key=str))
            ours, plain = race(15, query(db, sql), query(lab.plain, sql))
            yield Result(work, ours, ("a plain table", plain), target)

        sample = lab.films.films[:: max(1, lab.rows // LOOKUPS_A_ROUND)]
        ids, titles = ([film[key] for film in sample] for key in ("id", "title"))
        by_title = lookups(lab.plain, "title", titles)
        for work, lookup, baseline in [
            ("id", lookups(db, "id", ids), lookups(lab.plain, "id", ids)),
            ("path", lookups(db, "path", [path_of(film) for film in sample]), by_title),
            ("a unique column", lookups(db, "title", titles), by_title),
        ]:
            expect(lookup(0), baseline(0))
            ours, plain = (seconds / len(sample) for seconds in race(15, lookup, baseline))
            yield Result(f"lookup by {work}", ours, ("a plain table's index", plain), 2)


def old_versions(lab: Lab) -> Iterator[Result]:
    with connect(lab.films.path) as db:
        for number in range(VERSIONS):
            film = lab.films.films[number * 37 % lab.rows]
            db.execute("UPDATE film SET price = price + 1 WHERE id = ?", [film["id"]])

        def read(version: int) -> list[object]:
            return db.execute(f"{FILTER} AND version = ?", [version]).fetchall()

        expect(sorted(read(1), key=str), sorted(lab.plain.execute(FILTER), key=str))
        [same] = race(15, lambda _: read(VERSIONS // 2))
        other, plain = race(15, lambda number: read(7 + number * 61), query(lab.plain, FILTER))
        for which, ours in (("one of 1,000 old versions", same), ("another each time", other)):
            yield Result(f"filtered read, {which}", ours, ("a plain table's scan", plain), 3)


def delta_rs(lab: Lab) -> Iterator[Result]:
    """Runs if `deltalake` is in the Python at $DATANOTES_TOOLS/delta."""
    python = Path(os.environ.get("DATANOTES_TOOLS", ""), "delta/bin/python")
    if not python.exists():
        print(f"(delta-rs is left out: there is no {python})", file=sys.stderr)
        return
    rows = lab.new_folder() / "films.json"
    rows.write_text(json.dumps(lab.films.films))
    peer = json.loads(output_of(python, HERE / "delta_peer.py", rows))
    with connect(lab.films.path) as db:
        film = lab.films.films[0]["id"]
        for work, sql in {
            "insert": "INSERT INTO film(title) VALUES ('Delta ' || :n)",
            "update": f"UPDATE film SET price = 100 + :n WHERE id = '{film}'",
            "old version": f"{FILTER} AND version = :n",
        }.items():
            [ours] = race(9, query(db, sql))
            yield Result(f"one {work}, beside a peer", ours, ("delta-rs", peer[work]))
