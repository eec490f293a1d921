"""Without its metastore a vault's notes still read, and its tables are given up only on request."""

import json
import os
import shutil
import sqlite3

import pytest
from support import METASTORE, connect, films
from support.films import METASTORE_TEXT, events, note, operations, path, ratings

FORGET = """SELECT datanotes_open(?, '{"forget_tables": true}') ->> 'tables'"""
NOTES = "SELECT path, table_name, body FROM list_notes"


@pytest.fixture
def vault(vault):
    vault.write("Diary.md", "Saw [[Faust]].")
    return films.fill(vault)


@pytest.fixture(params=["while_open", "while_closed", "with_no_cache"])
def lose(request, vault, db, store_home):
    """Calls a function that harms the vault, and gives a connection."""

    def lose(harm):
        if request.param != "while_open":
            vault.close()
        if request.param == "with_no_cache":
            for cache in store_home.rglob("cache"):
                cache.unlink()
        harm()
        return db if request.param == "while_open" else vault.connect()

    return lose


def test_notes_read_while_the_metastore_is_gone(vault, lose):
    db = lose((vault / METASTORE).unlink)
    (vault / path("Nosferatu")).unlink()
    vault.write("New.md", "See [[Diary]].")
    assert db.rows(NOTES) == [
        ("Diary.md", None, "Saw [[Faust]]."),
        ("New.md", None, "See [[Diary]]."),
        (path("Faust"), None, "About Faust.\n"),
    ]
    assert db.rows(
        "SELECT l.path, n.properties FROM list_links l JOIN list_notes n ON n.path = l.target_path "
        "ORDER BY l.path"
    ) == [("Diary.md", '{"title":"Faust","rating":1}'), ("New.md", "{}")]
    answer = json.loads(db.value("SELECT datanotes_open()"))
    assert (answer["tables"], answer["notes"]) == ([], 3)
    assert "forget_tables" in answer["tables_error"]
    for sql in (
        "SELECT * FROM film",
        "SELECT * FROM list_notes, film",
        "SELECT * FROM list_tables",
    ):
        with pytest.raises(sqlite3.OperationalError, match="vanished; put it back.*forget_tables"):
            db.rows(sql)

    vault.write_metastore(METASTORE_TEXT)
    assert ratings(db) == {"Faust": 1}
    assert events(db) == [("delete", path("Nosferatu"))]


def test_notes_read_while_the_metastore_is_broken(vault, db):
    vault.write_metastore("config: [\n")
    vault.write("Diary.md", "edited")
    assert db.rows(NOTES)[0] == ("Diary.md", None, "edited")
    with pytest.raises(sqlite3.OperationalError, match=r"metastore.yaml:\d"):
        db.rows(FORGET, os.fspath(vault))
    vault.write_metastore(METASTORE_TEXT)
    assert ratings(db) == {"Faust": 1, "Nosferatu": 1}
    (vault / METASTORE).unlink()  # The request that failed is not remembered.
    with pytest.raises(sqlite3.OperationalError, match="the metastore has vanished"):
        ratings(db)


def test_forgetting_the_tables_makes_the_vault_whole_again(vault, lose):
    db = lose(lambda: shutil.rmtree(vault / "datanotes"))
    assert db.value(FORGET, os.fspath(vault)) == "[]"
    with pytest.raises(sqlite3.OperationalError, match="no such table: film"):
        ratings(db)
    db.execute("UPDATE list_notes SET body = 'edited'")
    assert vault.files() == {"Diary.md": b"edited"}
    assert vault.shell("SELECT datanotes_open() ->> 'tables_error' IS NULL") == ["1"]


def test_a_forgotten_table_that_comes_back_has_its_history(vault, db):
    db.execute("UPDATE film SET rating = 2")
    shutil.rmtree(vault / "datanotes")
    db.rows(FORGET, os.fspath(vault))
    films.fill(vault).write(path("Faust"), note("Faust", 3))
    db.rows("SELECT datanotes_open()")
    assert ratings(db) == {"Faust": 3, "Nosferatu": 1}
    assert db.column("SELECT rating FROM film(1)") == [2, 2]


def test_tables_that_are_there_are_not_forgotten(vault, db):
    assert db.value(FORGET, os.fspath(vault)) == '["film"]'
    assert operations(db) == []
    (vault / METASTORE).unlink()
    with pytest.raises(sqlite3.OperationalError, match="the metastore has vanished"):
        ratings(db)


def test_a_read_only_connection_cannot_forget(vault, db, monkeypatch):
    (vault / METASTORE).unlink()
    monkeypatch.setenv("DATANOTES_VAULT", os.fspath(vault))
    reader = connect()
    reader.execute("PRAGMA query_only = ON")
    with pytest.raises(
        sqlite3.OperationalError, match="is refused, because this connection is read-only"
    ):
        reader.rows("""SELECT datanotes_open('{"forget_tables": true}')""")
    reader.close()
