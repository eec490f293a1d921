"""What a group measures with: vaults, clients, and rows that may fail one by one."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .clients import HERE, Client
from .report import Result, Table
from .shapes import Shape, Vault
from .timing import Failure, Work, deadline, expect, race, timed

# The query that fills a plain table, and what follows CREATE for each of its indexes.
PlainTable = tuple[str, list[str]]


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def size_of(folder: Path) -> int:
    return sum(map(int, output_of("find", folder, "-type", "f", "-printf", "%s\n").split()))


def settle() -> None:
    """Lets new files reach the disk, and grow old enough for their times to be trusted."""
    os.sync()
    time.sleep(2)


@dataclass
class Process:
    """A client that started, ran one query and exited."""

    answer: list[Any]  # Its first column.
    seconds: float
    peak: int  # Its bytes of memory, if it was weighed.


@dataclass
class Options:
    client: str
    opener: str  # The client of the rows that start a process.
    scale: float
    seconds: float
    timeout: float
    scratch: Path
    kept: Path  # Where vaults and histories stay.


class Lab:
    """One shape, through one client."""

    def __init__(self, options: Options, shape: Shape, table: Table) -> None:
        self.options = options
        self.shape = shape
        self.table = table
        self.notes = self.scaled(shape.notes)
        self.clients: list[Client] = []
        self.cleanup = ExitStack()  # Runs once the group's clients have stopped.
        self.scan_seconds = 0.0

    def scaled(self, size: int) -> int:
        return max(10, round(size * self.options.scale))

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.options.scratch))

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder that is made once, for every group, client and run."""
        folder, done = self.options.kept / name, self.options.kept / f"{name}.done"
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            done.touch()
        return folder

    def kept_vault(self, name: str, size: int, write: Callable[[Path, int], object]) -> Vault:
        """With a new store, and in the page cache."""

        def make(folder: Path) -> None:
            write(folder, size)
            settle()

        folder = self.kept(f"{name}-{size}", make)
        subprocess.run(["rg", "--no-config", "--no-ignore", "--quiet", "no such text", folder])
        return Vault(folder, self.new_folder())

    def vault_of(self, notes: int) -> Vault:
        return self.kept_vault(self.shape.name, notes, self.shape.write)

    @cached_property
    def vault(self) -> Vault:
        return self.vault_of(self.notes)

    @cached_property
    def tenth(self) -> Vault:
        return self.vault_of(self.notes // 10)

    def client(self, vault: Vault | None, kind: str = "", **details: Any) -> Client:
        """It stops when the group ends."""
        self.clients.append(Client(kind or self.options.client, vault, **details))
        return self.clients[-1]

    def opened(self, vault: Vault) -> Client:
        client = self.client(vault)
        client.open()
        return client

    def borrow(self, vault: Vault) -> Client:
        """A client that may add notes and change the metastore."""
        self.cleanup.enter_context(vault.borrowed())
        return self.opened(vault)

    def hasty(self, vault: Vault) -> Client:
        """Makes real commits without waiting for the disk, to prepare what is measured."""
        return self.client(vault, "python", wrapper=["eatmydata"])

    def plain(self, db: Client, **tables: PlainTable) -> Client:
        """A client without the extension, on an ordinary file with copies of these rows."""
        file = self.new_folder() / "plain.db"
        self.cleanup.callback(file.unlink)
        plain = self.client(None, database=file)
        db.run("ATTACH ? AS plain", str(file))
        for name, (select, indexes) in tables.items():
            db.run(f"CREATE TABLE plain.copy AS {select}")
            plain.run(f"ALTER TABLE copy RENAME TO {name}")
            for number, index in enumerate(indexes):
                plain.run(f"CREATE {index.replace('(', f' {name}{number} ON {name}(')}")
        db.run("DETACH plain")
        plain.run("ANALYZE")
        return plain

    def scan(self, vault: Vault) -> int:
        """How many notes gray-matter finds with a rating of 5."""
        return int(output_of("node", HERE / "gray_matter.js", vault.path))

    def scan_baseline(self) -> tuple[str, float]:
        if not self.scan_seconds:
            vault = self.vault
            [self.scan_seconds] = self.race(timed(lambda _: self.scan(vault)))
        return "a gray-matter scan", self.scan_seconds

    @cached_property
    def idle(self) -> tuple[float, int]:
        """The seconds and bytes that Python or Node needs to do nothing, which rows leave out."""
        if self.options.opener == "shell":
            return 0, 0
        [seconds] = self.race(lambda _: self.once(None, "SELECT 1").seconds, rounds=5)
        return seconds, self.once(None, "SELECT 1", weigh=True).peak

    def once(self, vault: Vault | None, sql: str, *, weigh: bool = False) -> Process:
        idle_seconds, idle_bytes = self.idle if vault else (0, 0)
        kibibytes = self.options.scratch / "kibibytes"
        wrapper = ["time", "--format=%M", f"--output={kibibytes}"] if weigh else []
        client = self.client(vault, self.options.opener, wrapper=wrapper)
        start = time.perf_counter()
        answer = client.column(sql)
        client.stop()
        seconds = time.perf_counter() - start - idle_seconds
        peak = int(kibibytes.read_text()) * 1024 - idle_bytes if weigh else 0
        return Process(answer, seconds, peak)

    def race(self, *works: Work, rounds: int | None = None) -> list[float]:
        return race(*works, seconds=self.options.seconds, rounds=rounds)

    def run(self, name: str, group: Callable[["Lab"], object]) -> None:
        with self.cleanup:
            try:
                with self.surviving(f"the rest of the group {name}"):
                    group(self)
            finally:
                while self.clients:
                    self.clients.pop().stop()

    @contextmanager
    def surviving(self, work: str) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            for client in self.clients:
                client.stop(kill=True)
            if not isinstance(error, Exception):
                raise
            reason = str(error) if isinstance(error, Failure) else repr(error)
            self.table.add_failure(work, self.shape.name, reason)

    @contextmanager
    def row(self, work: str) -> Iterator[Callable[[Result], None]]:
        """Gives the function that reports the row. If it fails or times out, the group goes on."""
        with self.surviving(work), deadline(self.options.timeout):
            yield lambda result: self.report(work, result)

    def report(self, work: str, result: Result) -> None:
        self.table.add(work, self.shape.name, result)

    def versus(
        self, ours: Work, name: str, theirs: Work, target: float | None, rounds: int | None = None
    ) -> Result:
        value, baseline = self.race(ours, theirs, rounds=rounds)
        return Result(value, (name, baseline), target)

    def compare(
        self, work: str, db: Client, sql: str, plain: Client, target: float, plain_sql: str = ""
    ) -> None:
        """A query beside a plain table's. If neither finds anything, this shape has no such row."""
        with self.row(work) as report:
            plain_sql = plain_sql or sql
            answer = sorted(plain.rows(plain_sql), key=str)
            expect(sorted(db.rows(sql), key=str), answer)
            if answer:
                report(self.versus(db.query(sql), "a plain table", plain.query(plain_sql), target))
