"""A value that reads as NULL because it cannot be read stays until '' removes it."""

import sqlite3

import pytest

MISTYPED = "---\ntable: film\nid: a\ntitle: Faust\nrating: about four\ntags: {a: 1}\n---\n"
BROKEN = "---\ntable: film\nid: b\ntitle: Alien: Covenant\nrating: 1\nrating: 2\n---\n"


@pytest.fixture(autouse=True)
def films(vault, db):
    db.rows("SELECT create_table('film', 'title TEXT, rating INT, tags LIST, seen INT')")
    vault.write("a.md", MISTYPED)
    vault.write("b.md", BROKEN)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE film SET rating = rating",
        "UPDATE film SET rating = NULL",
        "UPDATE film SET rating = rating + 1",
        "UPDATE film SET rating = CASE WHEN seen THEN 5 ELSE rating END",
        "UPDATE film SET title = trim(title)",
        "UPDATE film SET tags = (SELECT json_group_array(value) FROM json_each(film.tags))",
        "UPDATE film SET rating = old.rating FROM film(1) old WHERE old.id = film.id",
        "UPDATE OR REPLACE film SET (title, rating, tags) = (title, rating, tags)",
        "UPDATE list_notes SET properties = json_set(properties, '$.title', properties ->> 'title')",
    ],
)
def test_saving_back_what_was_read_changes_nothing(vault, db, statement):
    before = vault.files()
    db.execute(statement)
    assert vault.files() == before


def test_saving_a_whole_row_changes_only_what_differs(vault, db):
    save = "UPDATE film SET title = ?, rating = NULL, tags = NULL, seen = 1 WHERE id = ?"
    db.execute(save, ("Faust", "a"))
    assert vault.read("a.md") == MISTYPED.replace("}\n", "}\nseen: 1\n")
    with pytest.raises(sqlite3.IntegrityError, match="b.md': line 4"):
        db.execute(save, (None, "b"))
    assert vault.read("b.md") == BROKEN


def test_empty_text_removes_it_as_each_problem_says(vault, db):
    messages = db.column("SELECT message FROM check_table('film')")
    assert [each.endswith("To remove it, set the column to ''") for each in messages] == [True] * 4
    db.execute("UPDATE film SET title = coalesce(title, ''), rating = '', tags = ''")
    assert vault.read("a.md") == "---\ntable: film\nid: a\ntitle: Faust\n---\n"
    assert vault.read("b.md") == "---\ntable: film\nid: b\n---\n"
