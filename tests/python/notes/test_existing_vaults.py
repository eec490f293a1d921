"""Vaults that people already have: read as they are, written, and undone to the same bytes."""

import json
import os
import sqlite3

import pytest


def undo_everything(db):
    for migration in db.column("SELECT migration_id FROM list_migrations"):
        db.rows("SELECT undo_migration(?)", migration)


@pytest.fixture
def allotment(vault):
    vault.copy_fixture("allotment")
    return vault.connect()


def test_ordinary_vault_is_read_without_a_trace(vault):
    vault.copy_fixture("allotment")
    before = vault.files()
    db = vault.connect()
    tagged = "SELECT name FROM list_notes, json_each(properties, '$.tags') WHERE value = 'veg'"
    assert db.column(tagged) == ["Beans", "Kale"]
    assert db.rows(
        "SELECT name, folder, table_name, properties, size, body"
        " FROM list_notes WHERE name = 'Rhubarb'"
    ) == [("Rhubarb", "Plants", None, "{}", 22, "It looks after itself.")]
    assert db.rows("SELECT * FROM list_links WHERE target_path = 'Plants/Beans.md'") == [
        ("Diary/2031-04-09.md", "planted", "Beans", "Plants/Beans.md"),
        ("Diary/2031-04-09.md", None, "../Plants/Beans.md", "Plants/Beans.md"),
        ("Home.md", None, "Beans", "Plants/Beans.md"),
    ]
    assert db.column("SELECT target FROM list_links WHERE target_path IS NULL") == ["Compost"]
    orphans = """SELECT name FROM list_notes n
                 WHERE NOT EXISTS (SELECT 1 FROM list_links WHERE target_path = n.path)"""
    assert db.column(orphans) == ["2031-04-09", "Home", "Rhubarb"]
    assert db.rows("SELECT * FROM check_table()") == []
    assert vault.files() == before


def test_update_of_properties_touches_only_the_entries_that_differ(vault, allotment):
    beans, kale = vault.read("Plants/Beans.md"), vault.read("Plants/Kale.md")
    allotment.rows(
        "UPDATE list_notes SET properties = json_set(properties, '$.rows', 4)"
        " WHERE folder = 'Plants'"
    )
    assert vault.read("Plants/Beans.md") == beans.replace("rows: 2", "rows: 4")
    assert vault.read("Plants/Kale.md") == kale.replace('"4"', "4")
    assert vault.read("Plants/Rhubarb.md") == "---\nrows: 4\n---\nIt looks after itself."
    allotment.rows(
        """UPDATE list_notes
           SET properties = json_remove(json_set(properties, '$.Sown', '2031-05-01'), '$.rows')
           WHERE name = 'Beans'"""
    )
    assert vault.read("Plants/Beans.md") == beans.replace("04-09", "05-01").replace(
        "rows: 2 # maybe three\n", ""
    )
    allotment.rows("UPDATE list_notes SET properties = json(properties), body = body")
    assert allotment.value("SELECT count(*) FROM list_migrations") == 2


@pytest.mark.parametrize(
    ("assignment", "reason"),
    [
        ("properties = NULL", "must be a JSON object"),
        ("properties = '[]'", "must be a JSON object"),
        ("name = 'x'", "name cannot be set"),
        ("""properties = '{"table": "main.public.nowhere"}'""", "nowhere' names an unknown table"),
    ],
)
def test_bad_update_of_a_note_changes_nothing(vault, allotment, assignment, reason):
    before = vault.files()
    with pytest.raises(sqlite3.IntegrityError, match=reason):
        allotment.rows(f"UPDATE list_notes SET {assignment}")
    assert vault.files() == before


def test_ordinary_vault_is_written_and_undone(vault, allotment):
    before = vault.files()
    allotment.rows(
        "UPDATE list_notes SET properties = json_set(properties, '$.seen', json('true'))"
    )
    allotment.rows("UPDATE list_notes SET path = 'Old/Greens' WHERE name = 'Kale'")
    allotment.rows("SELECT adopt_rows('Plants', 'plant')")
    allotment.rows("INSERT INTO plant(name, rows) VALUES ('Leek', 1)")
    assert "name" not in json.loads(allotment.value("SELECT properties FROM plant WHERE rows = 1"))
    allotment.rows("UPDATE plant SET name = 'Runner beans' WHERE name = 'Beans'")
    allotment.rows("DELETE FROM plant WHERE name = 'Rhubarb'")
    assert allotment.column("SELECT path FROM plant") == [
        "Plants/Leek.md",
        "Plants/Runner beans.md",
    ]
    assert "[[Runner beans]], [[Old/Greens|the kale]]" in vault.read("Home.md")
    undo_everything(allotment)
    assert vault.files() == before


def test_original_engines_vault_is_written_and_undone(vault):
    vault.copy_fixture("workshop")
    before = vault.files()
    db = vault.connect()
    assert db.rows("SELECT label, hours, done FROM job") == [("Cut legs (Bench)", 1.5, 0)]
    db.rows("INSERT INTO job(title, project) VALUES ('Glue', '[[Bench]]')")
    db.rows("UPDATE job SET day = '2031-06-01', project = '[[Table]]' WHERE title = 'Cut legs'")
    db.rows("UPDATE project SET title = 'Settle' WHERE title = 'Bench'")
    db.rows("UPDATE area SET name = 'Hut' WHERE name = 'Shed'")
    db.rows("DELETE FROM project WHERE title = 'Stool'")
    assert db.rows("SELECT * FROM check_table()") == []
    undo_everything(db)
    assert vault.files() == before


def test_update_of_a_rows_properties_obeys_its_table(vault):
    vault.copy_fixture("workshop")
    vault.write("Plan.md", "")
    db = vault.connect()
    patch = "UPDATE list_notes SET properties = json_patch(properties, ?) WHERE name = ?"
    for change, name, reason in [
        ('{"hours": 99}', "Cut legs", "hours is 99, above its max"),
        ('{"hours": "long"}', "Cut legs", "hours: 'long' is not a number"),
        ('{"id": null}', "Cut legs", "id is an identity"),
        ('{"table": "job", "title": "Plan"}', "Plan", "day is required"),
    ]:
        with pytest.raises(sqlite3.IntegrityError, match=reason):
            db.rows(patch, change, name)
    db.rows(patch, '{"title": "Saw", "extra": 1}', "Cut legs")
    db.rows(
        patch,
        '{"table": "job", "title": "Plan", "day": "2031-01-01", "project": "[[Bench]]"}',
        "Plan",
    )
    assert db.rows(
        "SELECT link_name(path), label, length(id), properties ->> 'extra' FROM job"
    ) == [
        ("Plan", "Plan (Bench)", 36, None),
        ("Saw", "Saw (Bench)", 36, 1),
    ]
    assert db.value("SELECT jobs FROM project WHERE title = 'Bench'") == '["[[Saw]]","[[Plan]]"]'


def test_modified_compares_as_an_instant(vault):
    os.utime(vault.write("a.md", ""), (0, 1_000_000_000))  # 2001-09-09 01:46:40 UTC
    later = "SELECT modified > ? FROM list_notes"
    db = vault.connect()
    assert [db.value(later, f"2001-09-09 {time}") for time in ("01:00", "02:00")] == [1, 0]
