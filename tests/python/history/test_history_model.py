"""Random work on one table, against a model that keeps a whole copy of every version."""

import json
import random
import sqlite3
from dataclasses import dataclass, replace

import pytest

pytestmark = pytest.mark.heavy

FOLDER = "datanotes/main/public/item/"


@dataclass(frozen=True)
class Row:
    title: str
    n: int | None
    body: str


@dataclass(frozen=True)
class Table:
    """Rows by id, the name that the column `n` has, and the columns that were added."""

    rows: dict
    column: str = "n"
    extra: tuple = ()

    def definition(self):
        return self.column, self.extra


class Model:
    def __init__(self, vault, seed):
        self.vault, self.random = vault, random.Random(seed)
        self.db = vault.connect()
        self.db.rows("SELECT create_table('item', 'title TEXT NOT NULL UNIQUE, n INT')")
        self.now = Table({})
        self.history = True
        self.versions = {0: self.now}
        self.files = {0: self.live_files()}
        self.migrations = []  # Each is (id, before, after).
        self.count = 0

    def live_files(self):
        return {path.name: path.read_bytes() for path in (self.vault / FOLDER).glob("*.md")}

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def some_row(self):
        ids = sorted(self.now.rows, key=lambda key: self.now.rows[key].title)
        return self.random.choice(ids) if ids else None

    def commit(self, table, by_sql=True):
        """Notes that the step just run has left the table as `table`."""
        if table == self.now:
            return
        if by_sql:
            migration = self.db.value("SELECT migration_id FROM list_migrations LIMIT 1")
            self.migrations.append((migration, self.now, table))
        self.now = table
        if self.history:
            self.add_version()

    def add_version(self):
        number = max(self.versions) + 1
        self.versions[number], self.files[number] = self.now, self.live_files()

    def write_one(self, rows):
        key, kind = self.some_row(), self.random.choice("iiiunbd")
        if kind == "i" or key not in rows:
            row = Row(self.fresh("t"), self.random.choice([None, 1, 2]), self.fresh("body ") * 200)
            sql = f"INSERT INTO item(title, {self.now.column}, body) VALUES (?, ?, ?)"
            self.db.rows(sql, row.title, row.n, row.body)
            rows[self.db.value("SELECT id FROM item WHERE title = ?", row.title)] = row
        elif kind == "u":
            self.count += 1
            self.db.rows(f"UPDATE item SET {self.now.column} = ? WHERE id >= ?", self.count, key)
            rows.update({k: replace(row, n=self.count) for k, row in rows.items() if k >= key})
        elif kind == "n":
            rows[key] = replace(rows[key], title=self.fresh("t"))
            self.db.rows("UPDATE item SET title = ? WHERE id = ?", rows[key].title, key)
        elif kind == "b":
            rows[key] = replace(rows[key], body=rows[key].body + self.fresh("\nmore "))
            self.db.rows("UPDATE item SET body = ? WHERE id = ?", rows[key].body, key)
        else:
            self.db.rows("DELETE FROM item WHERE id = ?", key)
            del rows[key]

    def write(self):
        rows = dict(self.now.rows)
        self.db.execute("BEGIN")
        for _ in range(self.random.choice([1, 1, 3])):
            self.write_one(rows)
        self.db.execute("COMMIT")
        self.commit(replace(self.now, rows=rows))

    def edit_by_hand(self):
        rows = dict(self.now.rows)
        if (key := self.some_row()) is None:
            return
        path = self.vault / FOLDER / f"{rows[key].title}.md"
        if self.random.random() < 0.15:
            path.unlink()
            del rows[key]
        else:
            more = self.fresh("\nby hand ")
            with path.open("a") as note:
                note.write(more)
            rows[key] = replace(rows[key], body=rows[key].body + more)
        self.commit(replace(self.now, rows=rows), by_sql=False)

    def change_schema(self):
        name = self.fresh("c")
        if self.random.random() < 0.6:
            self.db.rows("SELECT rename_column('item', ?, ?)", self.now.column, name)
            self.commit(replace(self.now, column=name))
        else:
            self.db.rows("SELECT add_column('item', ?)", f"{name} TEXT")
            self.commit(replace(self.now, extra=(*self.now.extra, name)))

    def toggle_history(self):
        self.history = not self.history
        self.db.rows("SELECT configure_database(?)", json.dumps({"history": self.history}))
        if self.history:
            self.add_version()

    def restore(self):
        number = self.random.choice(sorted(self.versions))
        before = self.live_files()
        self.db.rows("SELECT restore_table('item', ?)", number)
        assert self.live_files() == self.files[number]
        if self.versions[number] == self.now and before != self.files[number] and self.history:
            self.add_version()  # The same values, with their keys in another order.
        self.commit(self.versions[number])

    def undone(self, before, after):
        """The table without that change; None if a row that it changed has changed again."""
        rows = dict(self.now.rows)
        for key in before.rows.keys() | after.rows.keys():
            was, became, now = before.rows.get(key), after.rows.get(key), rows.get(key)
            if was == became:
                continue
            if None in (was, became, now):
                # A row that came out of the archive may go back there with its later edits.
                if now != became and not (was is None and now and now.title == became.title):
                    return None
                rows[key] = was
                continue
            for field in ("title", "n", "body"):
                if getattr(was, field) != getattr(became, field):
                    if getattr(now, field) != getattr(became, field):
                        return None
                    rows[key] = replace(rows[key], **{field: getattr(was, field)})
        source = self.now if before.definition() == after.definition() else before
        return replace(source, rows={key: row for key, row in rows.items() if row})

    def undo(self):
        if not self.migrations:
            return
        migration, before, after = self.random.choice(self.migrations[-4:])
        expected, files = self.undone(before, after), self.vault.files()
        try:
            self.db.rows("SELECT undo_migration(?)", migration)
        except sqlite3.IntegrityError as error:
            assert self.vault.files() == files
            # The newest migration has no excuse, unless its outcome is no longer the present.
            newest = migration == self.migrations[-1][0] and after == self.now
            assert not newest or any(word in str(error) for word in ("vacuumed", "metastore"))
            return
        assert expected is not None
        self.commit(expected)

    def vacuum(self):
        number = self.random.choice(sorted(self.versions)[:8])
        self.db.rows("SELECT vacuum_table('item', ?)", number)
        self.versions = {kept: table for kept, table in self.versions.items() if kept >= number}

    def reopen(self):
        self.vault.close()
        self.db = self.vault.connect()

    def select(self, source, more=""):
        return self.db.rows(f"SELECT id, title, {self.now.column}, body{more} FROM {source}")

    def read(self, source):
        return {key: Row(*values) for key, *values in self.select(source)}

    def check_versions(self):
        numbers = sorted(self.versions)
        assert self.db.column("SELECT version FROM describe_history('item')") == numbers[::-1]
        lives = self.select("row_history('item')", ", from_version, coalesce(to_version, 1e9)")
        for number in numbers:
            expected = self.versions[number].rows
            assert self.read(f"item({number})") == expected, number
            alive = [
                (key, Row(*values)) for key, *values, start, end in lives if start <= number < end
            ]
            assert (dict(alive), len(alive)) == (expected, len(expected)), number
        rows = dict(self.versions[numbers[0]].rows)
        for number in numbers[1:]:
            changes = self.select(f"table_changes('item', {number}, {number})", ", _change_type")
            for key, *values, change in changes:
                if change in ("delete", "update_preimage"):
                    assert rows.pop(key) == Row(*values), number
                else:
                    assert key not in rows, number
                    rows[key] = Row(*values)
            assert rows == self.versions[number].rows, number


STEPS = {
    Model.write: 10,
    Model.edit_by_hand: 3,
    Model.change_schema: 2,
    Model.toggle_history: 1,
    Model.restore: 2,
    Model.undo: 4,
    Model.vacuum: 1,
    Model.reopen: 1,
}


@pytest.mark.parametrize("seed", range(6))
def test_every_kept_version_equals_the_models(vault, seed):
    model = Model(vault, seed)
    for number, step in enumerate(model.random.choices([*STEPS], [*STEPS.values()], k=100), 1):
        step(model)
        assert model.read("item") == model.now.rows, (number, step.__name__)
        if number % 20 == 0:
            model.check_versions()
