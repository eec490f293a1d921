"""A store of any released format opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from support import ROOT, films
from support.store import closed_store, inside, install_fixture

SHAPE = """
    SELECT s.name, c.* FROM sqlite_schema s, pragma_table_xinfo(s.name) c
    UNION ALL SELECT name, 0, type, tbl_name, 0, iif(type = 'index', sql, 0), 0, 0 FROM sqlite_schema
    ORDER BY 1, 2, 3"""


@pytest.mark.parametrize("name", ["format1", "format2"])
def test_a_store_of_each_format_gives_the_answers_that_it_gave(vault, name):
    install_fixture(vault, name)
    before = vault.files()
    expected = json.loads((ROOT / "tests/stores" / name / "answers.json").read_text())
    db = vault.connect()
    assert {sql: [list(row) for row in db.rows(sql)] for sql in expected} == expected
    assert vault.files() == before
    assert db.value("SELECT body FROM list_notes(3) WHERE name = 'Diary'") == "Saw [[Nosferatu]].\n"
    db.rows("SELECT restore_table('film', 2)")
    assert db.rows("SELECT title, rating FROM film") == [("Metropolis", None), ("Nosferatu", 4)]


def test_an_upgraded_store_has_the_tables_of_a_new_one(vault, make_vault):
    store = install_fixture(vault, "format1")
    closed_store(vault)
    assert inside(store, "PRAGMA user_version") == [(2,)]
    assert inside(store, SHAPE) == inside(closed_store(make_vault("new")), SHAPE)


def test_a_commit_that_the_older_release_left_half_done_is_finished(vault):
    install_fixture(vault, "format1-troubled")
    db = vault.connect()
    assert films.ratings(db) == {"Faust": 5, "Nosferatu": 5}
    assert films.operations(db) == ["WRITE", "UPDATE"]
    assert [path for path in vault.files() if ".datanotes" in path] == []
    assert db.rows("SELECT count(*) FROM list_links WHERE target = 'Diary'") == [(1,)]


def test_revisions_begin_after_what_the_older_release_dropped(vault):
    install_fixture(vault, "format1-troubled")
    db = vault.connect()
    diary = "SELECT body FROM list_notes(?) WHERE path = 'Diary.md'"
    assert [db.value(diary, revision) for revision in (7, 8)] == ["Third.\n", "Fourth.\n"]
    with pytest.raises(sqlite3.OperationalError, match="no revision 3: the earliest is 7"):
        db.rows(diary, 3)
    assert db.column("SELECT title FROM film WHERE version = 1") == ["Faust", "Nosferatu"]


def test_what_format_1_kept_in_odd_places_is_kept(vault):
    store = install_fixture(vault, "format1")
    origin = 2**64 - 3
    inside(store, "UPDATE states SET fault = ? WHERE id = 2", str(origin))
    inside(store, "UPDATE commits SET details = json_set(details, '$.clock', 7) WHERE id = 2")
    closed_store(vault)
    assert inside(store, "SELECT origin, problems FROM states WHERE id = 2") == [(-3, None)]
    clock = "SELECT first_at, details ->> 'clock' FROM commits WHERE id = 2"
    assert inside(store, clock) == [(7, None)]


@pytest.mark.parametrize(
    "first_step",
    [
        "SELECT name FROM store",  # Of saving the cache,
        "SELECT collections FROM store",  # of a commit,
        "UPDATE store SET collections = collections + 1",  # the last of a collection,
        "SELECT last_identity FROM commits",  # of catching up,
        "SELECT cursor FROM webhooks",  # and of a delivery.
    ],
)
def test_the_older_release_can_do_nothing_once_its_store_is_upgraded(vault, first_step):
    with closing(sqlite3.connect(install_fixture(vault, "format1"), isolation_level=None)) as older:
        older.execute(first_step).fetchall()
        closed_store(vault)
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            older.execute(first_step)


def test_verifying_a_backup_of_format_1_leaves_it_as_it_is(vault, make_vault, tmp_path):
    backup = shutil.copy(install_fixture(vault, "format1"), tmp_path / "backup.db")
    before = backup.read_bytes()
    db = make_vault("other").connect()
    assert db.value("SELECT datanotes_verify(?) ->> 'ok'", str(backup)) == 1
    assert backup.read_bytes() == before


def test_a_vacuum_before_the_first_revision_keeps_the_versions_after_its_point(vault, control):
    # The day after the fixture was made, when its migrations have not yet expired.
    control.shift_clock(
        seconds=(datetime(2027, 1, 3, tzinfo=UTC) - datetime.now(UTC)).total_seconds()
    )
    install_fixture(vault, "format1-troubled")
    db = vault.connect()
    history = "SELECT version, revision, timestamp FROM describe_history('film') ORDER BY version"
    versions, migrations = db.rows(history), db.rows("SELECT * FROM list_migrations")
    for point in (1, "2001-01-01", versions[0][2]):
        assert db.value("SELECT vacuum_database(?) ->> 'retained_from'", point) == 7
        assert db.rows(history) == versions
    assert db.rows("SELECT * FROM list_migrations")[0] == migrations[0]
    db.rows("SELECT vacuum_database(?)", versions[1][1])
    assert db.rows(history) == versions[1:]
    assert db.value("SELECT datanotes_verify() ->> 'ok'") == 1
