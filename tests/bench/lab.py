"""Scratch vaults, connections and clocks."""

import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from pathlib import Path

from .films import Films, write_films

HERE = Path(__file__).parent
LIBRARY = str(Path(os.environ["DATANOTES_LIBRARY"]).resolve())
SHELL = ["sqlite3", "-batch", "-bail", "-init", os.devnull, "-cmd", f".load '{LIBRARY}'"]

# Work to time. It is given the number of the round.
Work = Callable[[int], object]


def race(rounds: int, *works: Work) -> list[float]:
    """The median seconds of each work. They take turns, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in works]
    for number in range(rounds):
        for work, samples in zip(works, times, strict=True):
            start = time.perf_counter()
            work(number)
            samples.append(time.perf_counter() - start)
    return [statistics.median(samples) for samples in times]


def query(db: sqlite3.Connection, sql: str) -> Work:
    """`:n` in the SQL is the number of the round."""
    return lambda number: db.execute(sql, {"n": number}).fetchall()


def expect(got: object, wanted: object) -> None:
    """A fast wrong answer is no result."""
    if got != wanted:
        raise SystemExit(f"wrong answer: got {got!r:.300}, expected {wanted!r:.300}")


def output_of(*command: str | Path, **environment: str) -> str:
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def settle() -> None:
    """Lets new files reach the disk, and grow old enough for their times to be trusted."""
    os.sync()
    time.sleep(2)


def connect(vault: Path) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.enable_load_extension(True)
    connection.load_extension(LIBRARY)
    connection.execute("SELECT datanotes_open(?)", [str(vault)]).fetchall()
    return closing(connection)


class Lab:
    def __init__(self, scratch: Path, rows: int) -> None:
        self.scratch = scratch
        self.rows = rows
        os.environ["DATANOTES_HOME"] = str(self.new_folder())
        # An empty vault, so that loading never finds the user's own.
        os.environ["DATANOTES_VAULT"] = str(self.new_folder())

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def new_films(self, rows: int, *, tables: bool = True, words: int = 0) -> Films:
        films = write_films(self.new_folder(), rows, tables=tables, words=words)
        settle()
        return films

    @cached_property
    def films(self) -> Films:
        """The vault that most measurements share."""
        return self.new_films(self.rows)

    @cached_property
    def plain(self) -> sqlite3.Connection:
        """Its first rows in ordinary tables, in a file."""
        self.films.write_plain_database(self.scratch / "plain.db")
        return sqlite3.connect(self.scratch / "plain.db", isolation_level=None)
