"""An old version keeps its values, and points in time choose the right versions."""

import sqlite3

import pytest
from support import METASTORE


@pytest.mark.parametrize(
    ("declared", "old", "keys", "new"),
    [
        ("TEXT", "n/a", '{"type": "integer"}', 4),
        ("TEXT", "4.5", '{"type": "integer"}', 4),
        ("TEXT", "007", '{"type": "integer"}', 4),
        ("TEXT", "1.50", '{"type": "number"}', 4),
        ("DATETIME", "2031-01-01T10:30:00Z", '{"type": "date"}', "2031-04-09"),
        ("REAL", 4.5, '{"type": "integer"}', 4),
        ("INT", 7, '{"type": "boolean"}', 1),
        ("TEXT", "soon", '{"type": "datetime"}', "2031-04-09T10:00:00Z"),
        ("JSON", '{"a":1}', '{"type": "integer"}', 4),
        ("ENUM(''a'', ''b'')", "a", '{"values": ["b"]}', "b"),
    ],
)
def test_a_value_outlives_its_type_and_name(db, declared, old, keys, new):
    db.rows(f"SELECT create_table('t', 'name TEXT, qty {declared}')")
    db.execute("INSERT INTO t VALUES ('x', ?), ('y', ?)", (old, new))
    db.execute("UPDATE t SET qty = ?", (new,))
    db.rows("SELECT alter_column('t', 'qty', ?)", keys)
    db.rows("SELECT rename_column('t', 'qty', 'n')")
    assert db.column("SELECT n FROM t(1)") == [old, new]
    assert db.column("SELECT n FROM row_history('t') WHERE name = 'x'")[0] == old
    assert db.column("SELECT n FROM table_changes('t', 2, 2)") == [old, new]
    for test in ("n < 5", "n > 4", "n > 'a'", "n IN (4.5, 7)"):
        wanted = [name for name, passes in db.rows(f"SELECT name, {test} FROM t(1)") if passes]
        assert db.column(f"SELECT name FROM t(1) WHERE {test}") == wanted
    assert db.column("SELECT name FROM t(1) WHERE n = ?", old) == ["x"]


def test_a_note_that_never_changed_reads_as_each_version_had_it(vault, db):
    db.rows("SELECT create_table('t', 'qty TEXT')")
    db.execute("INSERT INTO t VALUES ('n/a')")
    head, _, tail = vault.read(METASTORE).rpartition("string")
    vault.write_metastore(f"{head}integer{tail}")
    assert db.rows("SELECT version, qty FROM t WHERE version > 0") == [(1, "n/a"), (2, None)]
    assert db.column("SELECT qty FROM t") == [None]


@pytest.fixture
def times(db, control):
    """The times of versions 0 to 3, which are an hour apart."""
    db.rows("SELECT create_table('t', 'n INT')")
    for n in (1, 2, 3):
        control.shift_clock(hours=n)
        db.execute("INSERT INTO t VALUES (?)", (n,))
    return db.column("SELECT timestamp FROM describe_history('t') ORDER BY version")


def test_changes_start_at_the_first_version_at_or_after_a_time(db, times):
    def changes(*points):
        marks = ", ".join("?" * len(points))
        return db.column(f"SELECT n FROM table_changes('t', {marks})", *points)

    def after(version, minutes=10):
        return db.value("SELECT datetime(?, ?)", times[version], f"+{minutes} minutes")

    assert changes(times[2]) == changes(after(1)) == [2, 3]
    assert changes("2001-01-01") == [1, 2, 3]
    assert changes(after(1), after(2)) == changes(2, after(2)) == [2]
    assert changes(after(3)) == changes(4) == changes(4, 3) == []
    assert changes(after(1), after(1, 20)) == changes("2001-01-01", "2002-01-01") == []
    with pytest.raises(sqlite3.OperationalError, match="is before the start"):
        changes(after(2), after(1))
    db.rows("SELECT vacuum_table('t', 2)")
    assert changes(times[2]) == [2, 3]
    with pytest.raises(sqlite3.OperationalError, match="earlier ones were vacuumed"):
        changes("2001-01-01")


def test_a_vacuum_before_the_first_version_does_nothing(db, times):
    vacuum = "SELECT vacuum_table('t', ?) ->> 'deleted'"
    assert db.value(vacuum, "2001-01-01") == 0
    assert db.column("SELECT undoable FROM list_migrations") == [1] * 4
    assert db.value(vacuum, 2) == 2
    assert db.value(vacuum, times[0]) == db.value(vacuum, 1) == 0
    assert db.column("SELECT version FROM describe_history('t')") == [3, 2]


def test_an_earlier_vault_lacks_the_notes_of_a_transaction_that_was_open_then(vault, db):
    db.rows("SELECT create_table('film', 'name TEXT')")
    db.rows("SELECT create_table('review', 'name TEXT, film LINK')")
    vault.write("Plays/Faust.md", "")
    db.execute("BEGIN")
    db.execute("INSERT INTO film(name, path) VALUES ('Faust', 'Faust')")
    for name in "ab":
        vault.write(
            f".new/{name}.md", f"---\ntable: review\nname: {name}\nfilm: '[[Faust]]'\n---\n"
        )
    (vault / ".new").rename(vault / "Reviews")  # Both at once, so that they make one version.
    assert vault.connect().value("SELECT max(version) FROM review") == 1
    db.execute("COMMIT")
    db.execute("UPDATE review SET film = NULL")
    # In that version the links named the play, since there was no film yet.
    db.rows("SELECT restore_table('review', 1)")
    assert db.column("SELECT film FROM review") == ["[[Plays/Faust]]"] * 2
