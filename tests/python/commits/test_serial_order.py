"""Random transactions on several connections, and hand edits, that some serial order explains.

Each table has one row. Each write gives it a value that was never used, and each transaction notes
what it read. The values then say which transaction came before which, and that must be no cycle.
"""

import graphlib
import itertools
import random
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest

pytestmark = pytest.mark.heavy

TABLES = ["a", "b", "c"]
BEGINS = {"BEGIN": "COMMIT", "SAVEPOINT s": "RELEASE s", "BEGIN IMMEDIATE": "COMMIT"}


@dataclass(eq=False)
class Transaction:
    begin: str = ""
    has_turn: bool = False
    overtaken_by: list = field(default_factory=list)  # Hand edits while it had the turn.
    reads: list = field(default_factory=list)  # Of (table, value), but for its own writes.
    writes: dict = field(default_factory=dict)
    savepoint: dict | None = None  # The writes at it.


class Play:
    def __init__(self, vault, seed):
        self.vault, self.chance = vault, random.Random(seed)
        self.values = itertools.count(1)
        self.done, self.open, self.tally = [], {}, Counter()
        self.stored = {table: [0] for table in TABLES}
        setup = vault.connect()
        for table in TABLES:
            setup.rows("SELECT create_table(?, 'title TEXT, num INT')", table)
            setup.execute(f"INSERT INTO {table}(title, num, path) VALUES ('x', 0, '{table}')")
        self.connections = [
            vault.connect(database, timeout=0.001) for database in (":memory:", "1.db", "2.db")
        ]
        self.connections[-1].execute("PRAGMA temp_store = MEMORY")

    def finish(self, transaction):
        self.done.append(transaction)
        for table, value in transaction.writes.items():
            self.stored[table].append(value)

    def edit_by_hand(self):
        table, value = self.chance.choice(TABLES), next(self.values)
        text = self.vault.read(f"{table}.md")
        self.vault.write(
            ".new", text.replace(f"num: {self.stored[table][-1]}\n", f"num: {value}\n")
        )
        (self.vault / ".new").rename(self.vault / f"{table}.md")
        self.finish(Transaction(writes={table: value}))
        for writer in self.open.values():
            if writer.has_turn:
                writer.overtaken_by.append(self.done[-1])

    def read(self, db, transaction):
        table = self.chance.choice(TABLES)
        listed = f"SELECT properties ->> 'num' FROM list_notes WHERE name = '{table}'"
        value = db.value(listed if self.chance.random() < 0.2 else f"SELECT num FROM {table}")
        transaction.has_turn |= transaction.begin == "BEGIN IMMEDIATE"
        if table in transaction.writes:
            assert value == transaction.writes[table]
        else:
            transaction.reads.append((table, value))

    def write(self, db, transaction):
        table, value = self.chance.choice(TABLES), next(self.values)
        db.rows(f"UPDATE {table} SET num = ?", value)
        transaction.writes[table] = value
        transaction.has_turn = True

    def mark(self, db, transaction):
        if transaction.savepoint is None:
            db.execute("SAVEPOINT inner")
            transaction.savepoint = dict(transaction.writes)
        else:
            db.execute("ROLLBACK TO inner")
            transaction.writes = dict(transaction.savepoint)

    def commit(self, db, transaction):
        db.execute(BEGINS[transaction.begin])
        self.finish(self.open.pop(db))
        self.tally["read and wrote"] += bool(transaction.reads and transaction.writes)

    def step(self):
        db = self.chance.choice(self.connections)
        if self.chance.random() < 0.05:
            return self.edit_by_hand()
        if db not in self.open:
            [begin] = self.chance.choices(list(BEGINS), [4, 2, 1])
            self.open[db] = Transaction(begin)
            return db.execute(begin)
        [act] = self.chance.choices([self.read, self.write, self.mark, self.commit], [5, 3, 1, 3])
        try:
            act(db, self.open[db])
        except sqlite3.DatabaseError as refusal:
            self.tally[refusal.sqlite_errorname] += 1
            db.rollback()
            del self.open[db]

    def predecessors(self):
        """For each transaction, those that must come before it."""
        writer = {value: each for each in self.done for value in each.writes.values()}
        earlier = defaultdict(set)
        following = {}
        for table, values in self.stored.items():
            for old, new in itertools.pairwise(values):
                following[table, old] = writer[new]
                earlier[writer[new]].add(writer.get(old))
        for each in self.done:
            for table, value in each.reads:
                assert value in self.stored[table], "it read what was never committed"
                earlier[each].add(writer.get(value))
                later = following.get((table, value), each)
                # No editor waits for the turn, and only an edit of what is written refuses COMMIT.
                unordered = later in each.overtaken_by and table not in each.writes
                if later is not each and not unordered:
                    earlier[later].add(each)
        return earlier


@pytest.mark.parametrize("seed", range(3))
def test_some_serial_order_explains_random_transactions(vault, seed):
    play = Play(vault, seed)
    for _ in range(1500):
        play.step()
    vault.close()
    graphlib.TopologicalSorter(play.predecessors()).prepare()
    for table, values in play.stored.items():
        assert f"num: {values[-1]}\n" in vault.read(f"{table}.md")
    refusals = {"SQLITE_BUSY", "SQLITE_BUSY_SNAPSHOT", "SQLITE_CONSTRAINT"}
    assert play.tally.keys() - {"read and wrote"} <= refusals
    assert min(play.tally["read and wrote"], play.tally["SQLITE_BUSY_SNAPSHOT"]) > 3
