"""A note that appears takes no link from another."""

import pytest

LINKS = "SELECT path, target, target_path FROM list_links"


@pytest.fixture
def db(vault):
    vault.write("people/Sam.md", "")
    db = vault.connect()
    db.rows("""SELECT create_table('t', 'title TEXT, who LINK', '{"folder": "n"}')""")
    return db


def undo(db, migration):
    db.rows("SELECT undo_migration(?)", migration)


def last(db):
    return db.value("SELECT datanotes_last_commit() ->> 'migration_id'")


def test_insert_and_its_undo(vault, db):
    vault.write("n/a.md", '---\nwho: "[[Sam]]"\n---\n[[Sam|he]] [[Pat]]')
    vault.write("people/b.md", "[[Sam]]")
    vault.write("c.base", 'x: link("Sam")')
    before = vault.files()
    db.rows("INSERT INTO t(title) VALUES ('Sam'), ('Pat')")
    assert vault.read("n/a.md") == '---\nwho: "[[people/Sam]]"\n---\n[[people/Sam|he]] [[Pat]]'
    assert vault.read("people/b.md") == "[[Sam]]"
    assert vault.read("c.base") == 'x: link("people/Sam")'
    undo(db, last(db))
    assert vault.files() == before


def test_row_inserted_again_takes_the_links_of_the_deleted_one(vault, db):
    db.rows("INSERT INTO t(title) VALUES ('Pat')")
    vault.write("a.md", "[[Pat]]")
    db.rows("DELETE FROM t")
    db.rows("INSERT INTO t(title) VALUES ('Pat')")
    assert db.rows(LINKS) == [("a.md", "Pat", "n/Pat.md")]


@pytest.mark.parametrize("way", ["undo", "restore"])
def test_row_that_comes_back(vault, db, way):
    db.rows("INSERT INTO t(title) VALUES ('Sam')")
    version = db.value("SELECT version FROM t")
    db.rows("DELETE FROM t")
    deletion = last(db)
    vault.write("a.md", "[[Sam]]")
    if way == "undo":
        undo(db, deletion)
    else:
        db.rows("SELECT restore_table('t', ?)", version)
    assert db.column("SELECT path FROM t") == ["n/Sam.md"]
    assert db.rows(LINKS) == [("a.md", "people/Sam", "people/Sam.md")]


def test_clone_takes_no_link_and_keeps_its_own(vault, db):
    folder = "a folder/with a name/that is longer"
    db.rows("SELECT create_table('far', 'title TEXT', json_object('folder', ?))", folder)
    vault.write(f"{folder}/i.png", "")
    db.rows("INSERT INTO far(title, body) VALUES ('Pat', '![](./i.png)')")
    vault.write("a.md", "[[Pat]]")
    db.rows("SELECT clone_table('far', 'c')")
    assert db.rows("SELECT path, target_path FROM list_links") == [
        (f"{folder}/Pat.md", f"{folder}/i.png"),
        ("a.md", f"{folder}/Pat.md"),
        (db.value("SELECT path FROM c"), f"{folder}/i.png"),
    ]
