"""Renaming any table or column of a vault changes no row, no view and no problem."""

import sqlite3

import pytest
import yaml
from support import METASTORE, ROOT

pytestmark = pytest.mark.heavy

VAULTS = sorted(path.parts[-3] for path in (ROOT / "tests/vaults").glob(f"*/{METASTORE}"))
GOOD_REASONS = ("takes its words from the column", "from several tables under that one name")


def view_names(vault):
    for catalog, schemas in yaml.safe_load(vault.read(METASTORE))["catalogs"].items():
        for schema, entries in schemas["schemas"].items():
            yield from (f"{catalog}.{schema}.{view}" for view in entries.get("views", {}))


def shape(db, name):
    """The numbers of a table or view, and where it is NULL. Text may hold names and paths."""
    try:
        rows = db.rows(f'SELECT * FROM "{name}"')
    except sqlite3.Error:
        return None
    return sorted(repr(["text" if isinstance(v, str) else v for v in row]) for row in rows)


def answers(db, views):
    tables = db.column("SELECT table_name FROM list_tables")
    problems = db.rows("SELECT code, count(*) FROM check_table GROUP BY code")
    return [shape(db, name) for name in tables + views], problems


def renames(db):
    for table in db.column("SELECT table_name FROM list_tables"):
        yield 'alter_table(?, \'{"name": "renamed"}\')', [table]
        own = "kind = 'column' AND name != 'id' AND definition ->> 'base' IS NULL"
        for column in db.column(f"SELECT name FROM describe_table(?) WHERE {own}", table):
            yield "rename_column(?, ?, 'renamed')", [table, column]


@pytest.mark.parametrize("name", VAULTS)
def test_every_rename_keeps_every_answer(vault, name):
    vault.copy_fixture(name)
    db = vault.connect()
    views = list(view_names(vault))
    before = answers(db, views)
    tried = list(renames(db))
    assert tried
    for call, arguments in tried:
        db.execute("BEGIN")
        try:
            db.rows(f"SELECT {call}", *arguments)
        except sqlite3.IntegrityError as error:
            if not any(reason in str(error) for reason in GOOD_REASONS):
                raise
        assert answers(db, views) == before, arguments
        db.execute("ROLLBACK")
