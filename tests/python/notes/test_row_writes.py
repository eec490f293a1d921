"""What INSERT, UPDATE and DELETE do to the bytes and the names of notes."""

import os
import re
import sqlite3

import pytest
from support import wait_until

ITEMS = "datanotes/main/public/item"
UUID = r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}"


@pytest.fixture
def items(db):
    db.rows("SELECT create_table('item', 'title TEXT, rank INT, day DATE')")
    return db


def assert_refused(db, sql, reason):
    with pytest.raises(sqlite3.IntegrityError, match=reason):
        db.rows(sql)


def test_new_note_has_the_key_order_and_body_of_the_format(vault):
    vault.copy_fixture("workshop")
    db = vault.connect()
    db.rows("INSERT INTO job(project, title, day) VALUES ('[[Table]]', 'no', '2031/5/6')")
    [(row_id, created)] = db.rows("SELECT id, created FROM job WHERE title = 'no'")
    assert re.fullmatch(UUID, row_id)
    assert vault.read("datanotes/main/public/job/2031-05/no.md") == (
        f"---\ntable: main.public.job\ncssclass: job\nid: {row_id}\ndone: null\n"
        f'title: "no"\nday: 2031-05-06\nproject: "[[Table]]"\ncreated: {created}\n'
        "label: no (Table)\n---\n# no\n\nFor Table, on 06/05.\n"
    )


def test_null_keeps_a_dense_key(vault):
    vault.copy_fixture("workshop")
    path = "datanotes/main/public/job/2031-03/Cut legs.md"
    old = vault.read(path)
    vault.connect().rows("UPDATE job SET done = NULL, hours = NULL")
    assert vault.read(path) == old.replace("done: false", "done: null").replace("hours: 1.5\n", "")


def test_hand_made_note_gets_its_id_on_its_first_real_write(vault, items):
    vault.write(f"{ITEMS}/a.md", "---\nrank: '1'\n---\nText")
    derived = items.value("SELECT id FROM item")
    assert items.rows("SELECT * FROM check_table()") == []
    items.rows("UPDATE item SET rank = 1, title = NULL, body = body, path = path")
    assert vault.read(f"{ITEMS}/a.md") == "---\nrank: '1'\n---\nText"
    items.rows("UPDATE item SET day = '2031-01-02'")
    expected = f"---\nrank: '1'\nday: 2031-01-02\nid: {derived}\n---\nText"
    assert vault.read(f"{ITEMS}/a.md") == expected


def test_hand_made_note_is_dated_by_its_file(vault):
    vault.copy_fixture("workshop")
    vault.write("datanotes/main/public/job/a.md", "---\ntitle: a\nday: 2031-01-02\nlabel: a\n---\n")
    db = vault.connect()
    assert db.rows("SELECT * FROM check_table()") == []
    db.rows("UPDATE job SET hours = 1 WHERE title = 'a'")
    assert db.value("SELECT abs(unixepoch(created) - unixepoch()) FROM job WHERE hours = 1") < 3600


def test_the_newer_of_two_notes_with_one_id_gets_another(vault, items):
    older = vault.write(f"{ITEMS}/z.md", "---\nid: mine\n---\n")

    def copied_later():
        (vault / f"{ITEMS}/a.md").unlink(missing_ok=True)
        copy = vault.write(f"{ITEMS}/a.md", older.read_text())
        return copy.stat().st_mtime_ns > older.stat().st_mtime_ns

    wait_until(copied_later)
    assert items.rows("SELECT code, name FROM check_table()") == [("unique", "id")] * 2
    # A write replaces the file, which must not make the older note the newer.
    for rank in (1, 2):
        items.rows("UPDATE item SET rank = ? WHERE path LIKE '%z.md'", rank)
    assert items.column("SELECT id FROM item") == ["mine", "mine"]
    items.rows("UPDATE item SET rank = 3 WHERE path LIKE '%a.md'")
    new, old = items.column("SELECT id FROM item")
    assert re.fullmatch(UUID, new)
    assert old == "mine"


def test_empty_text_removes_a_value_that_cannot_be_read(vault, items):
    vault.write(f"{ITEMS}/a.md", "---\nid: a\nday: 03/10/2031\nrank: [1\n---\n")
    assert_refused(items, "UPDATE item SET day = ''", "': line 4: ")
    items.rows("UPDATE item SET day = '', rank = ''")
    assert vault.read(f"{ITEMS}/a.md") == "---\nid: a\n---\n"


def test_update_is_refused_only_for_the_columns_that_it_touches(vault):
    vault.copy_fixture("workshop")
    path = "datanotes/main/public/job/2031-03/Cut legs.md"
    vault.write(path, vault.read(path).replace("hours: 1.5", "hours: 12"))
    db = vault.connect()
    db.rows("UPDATE job SET done = 1")
    assert_refused(db, "UPDATE job SET hours = 11", "above its max")


def test_taken_names_are_numbered_and_stay_still(vault, items):
    items.rows("INSERT INTO item(title, rank) VALUES ('a/b', 1), ('A:B', 2), ('a|b', 3)")
    names = "SELECT link_name(path) FROM item ORDER BY rank"
    assert items.column(names) == ["a-b", "A-B-2", "a-b-3"]
    items.rows("DELETE FROM item WHERE rank = 1")
    items.rows("UPDATE item SET title = 'a?b' WHERE rank = 3")
    assert items.column(names) == ["A-B-2", "a-b-3"]


def test_rename_stays_in_the_folder_and_may_change_only_case(vault, items):
    vault.write(f"{ITEMS}/old/kiln.md", "---\nid: a\ntitle: kiln\n---\n")
    vault.write("elsewhere/x.md", "---\ntable: item\nid: b\ntitle: oven\n---\n")
    items.rows("UPDATE item SET title = upper(title)")
    assert os.listdir(vault / f"{ITEMS}/old") == ["KILN.md"]
    assert os.listdir(vault / "elsewhere") == ["OVEN.md"]


def test_explicit_path_keeps_the_note_a_row(vault, items):
    vault.write(f"{ITEMS}/a.md", "---\nid: a\n---\n")
    items.rows("UPDATE item SET path = 'inbox/b'")
    assert vault.read("inbox/b.md") == "---\nid: a\ntable: main.public.item\n---\n"
    before = vault.files()
    assert_refused(items, "INSERT INTO item(path) VALUES ('Inbox/B')", "is taken by 'inbox/b.md'")
    assert_refused(
        items, f"UPDATE item SET path = '{ITEMS}/_archive/a.md'", "whose archive or excluded folder"
    )
    assert_refused(items, "UPDATE item SET path = 'a (conflicted copy)'", "conflict copy")
    for path, reason in [
        ("../out", "may lead outside the vault"),
        ("/out", "is outside the vault"),
        (".hidden/a", "is hidden"),
        ("folder/", "names no file"),
        (None, "the path '' names no file"),
    ]:
        with pytest.raises(sqlite3.DatabaseError, match=reason):
            items.rows("UPDATE item SET path = ?", path)
    assert vault.files() == before


def test_table_without_a_pattern_needs_an_id_or_a_path(vault):
    vault.write_metastore(
        "catalogs: {main: {schemas: {public: {tables:"
        " {item: {columns: [{name: rank, type: integer}]}}}}}}"
    )
    db = vault.connect()
    assert_refused(db, "INSERT INTO item VALUES (1)", "give the row a path")
    db.rows("INSERT INTO item(rank, path) VALUES (1, 'one')")
    assert vault.read("one.md") == "---\ntable: main.public.item\nrank: 1\n---\n\n"


def test_table_with_a_key_that_we_do_not_enforce_refuses_writes(vault):
    vault.copy_fixture("workshop")
    metastore = vault.read("datanotes/metastore.yaml")
    vault.write_metastore(metastore.replace("step: 0.25", "step: 0.25, pattern: x"))
    db = vault.connect()
    before = vault.files()
    for sql in (
        "INSERT INTO job(title) VALUES ('a')",
        "UPDATE job SET done = 1",
        "DELETE FROM job",
        "UPDATE project SET jobs = NULL",
        "UPDATE list_notes SET body = '' WHERE name = 'Cut legs'",
    ):
        assert_refused(db, sql, "declares 'pattern', which is not enforced")
    assert vault.files() == before


def test_delete_moves_the_bytes_as_they_are(vault, items):
    text = "\ufeff---\r\nrank: [1\r\n---\r\n[[../a]]"
    vault.write(f"{ITEMS}/deep/a.md", text)
    items.rows("DELETE FROM item")
    assert vault.read(f"{ITEMS}/_archive/a.md") == text
    assert items.rows("SELECT * FROM item") == []


def test_one_to_one_inverse_unlinks_both_former_partners(db):
    columns = """[{"name": "name", "type": "string"},
                  {"name": "twin", "type": "link", "ref": "self", "inverse": "twin"}]"""
    db.rows("SELECT create_table('sock', ?)", columns)
    db.rows("INSERT INTO sock VALUES ('a', NULL), ('b', '[[a]]'), ('c', NULL), ('d', '[[c]]')")
    assert db.column("SELECT twin FROM sock") == ["[[b]]", "[[a]]", "[[d]]", "[[c]]"]
    db.rows("UPDATE sock SET twin = '[[c]]' WHERE name = 'a'")
    assert db.column("SELECT twin FROM sock") == ["[[c]]", None, "[[a]]", None]


@pytest.mark.parametrize(
    ("link_format", "link"),
    [
        ("shortest", "[[Oil]]"),
        ("relative", "[[../job/2031-05/Oil]]"),
        ("absolute", "[[datanotes/main/public/job/2031-05/Oil]]"),
    ],
)
def test_links_that_we_make_follow_the_editors_setting(vault, link_format, link):
    vault.copy_fixture("workshop")
    vault.write(".obsidian/app.json", f'{{"newLinkFormat": "{link_format}"}}')
    db = vault.connect()
    db.rows("INSERT INTO job(title, day, project) VALUES ('Oil', '2031-05-06', '[[Table]]')")
    assert db.value("SELECT jobs ->> 0 FROM project WHERE title = 'Table'") == link
