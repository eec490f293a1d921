"""infer_table and adopt_rows, on notes as people write them."""

import json
import sqlite3

import pytest
from support import METASTORE


def inferred(vault, key, values):
    for number, value in enumerate(values):
        vault.write(f"Notes/{number:03}.md", f"---\n{key}: {value}\n---\n")
    definition = json.loads(vault.connect().value("SELECT definition FROM infer_table('Notes')"))
    return " of ".join(definition[part] for part in ("type", "items") if part in definition)


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("rating", ["4", '"5"', "3", "n/a"], "integer"),
        ("rating", ["4", "good", "3", "bad"], "string"),
        ("rating", ["4"] * 95 + ["?"] * 5, "integer"),
        ("rating", ["4"] * 80 + ["fine"] * 20, "string"),
        ("rating", ["4", "", "null", '""', "[]"], "integer"),
        ("rating", ["4", "3", "5", "[4]"], "integer"),
        ("price", ["4", "12.50", "7"], "number"),
        ("code", ["10115", "80331", "01067"], "string"),
        ("isbn", ["9780141439518", "9780441172719"], "string"),
        ("title", ["1984", "2001"], "string"),
        ("version", ["1.9", "1.10"], "string"),
        ("serial", ["123456789012345678901234"], "string"),
        ("done", ["true", "no", "Yes", "False"], "boolean"),
        ("count", ["0", "1", "1"], "integer"),
        ("read", ["2026-10-03", "2026/1/2", "3 May 2020", "someday"], "date"),
        ("read", ["2026-10-03", "2026-10-04T10:00"], "date"),
        ("read", ["03/10/2026", "04/10/2026"], "string"),
        ("at", ["2026-10-03T09:00", "2026-10-04 10:00:05"], "datetime"),
        ("at", ["12:30", "9:15"], "string"),
        ("author", ['"[[Ada]]"', "[[Bob]]", '"[[Cy|him]]"', "unknown"], "link"),
        ("author", ['"[[Ada]]"', '["[[Bob]]", "[[Cy]]"]', "[[Di]]"], "list of link"),
        ("author", ["Ada", "Bob", "Cy", "[Di, Ed]"], "list of string"),
        ("status", ["read", "read", "new", "new", "[read]"], "string"),
        ("tags", ["one", "2024"], "list of string"),
        ("scores", ["[1, 2]", "3"], "list of integer"),
        ("place", ["{lat: 1, lon: 2}"], "json"),
        ("empty", ["", ""], "string"),
    ],
)
def test_type_fits_all_but_a_few_values(vault, key, values, expected):
    assert inferred(vault, key, values) == expected


@pytest.mark.parametrize(
    ("declared", "values", "expected"),
    [
        ("text", ["1965", "1815"], "string"),
        ("text", ['"[[Ada]]"'], "link"),
        ("multitext", ['"[[Ada]]"'], "list of link"),
        ("multitext", ['"[[Ada]]"', '"[[Bob]]"', '"[[Cy]]"', "Remote"], "list of string"),
        ("number", ["", ""], "number"),
        ("number", ["4", "good", "3", "bad"], "integer"),
        ("number", ["02134", "10115"], "string"),
        ("checkbox", [""], "boolean"),
        ("datetime", ["2026-10-03"], "datetime"),
        ("date", ['"[[2022-04]]"'], "link"),
    ],
)
def test_obsidians_type_wins_unless_most_values_belie_it(vault, declared, values, expected):
    vault.write(".obsidian/types.json", json.dumps({"types": {"Key": declared}}))
    assert inferred(vault, "key", values) == expected


@pytest.fixture
def books(vault):
    vault.write("Books/Dune.md", "---\nAuthor: Herbert # Frank\nrating: 5\n---\nSand.\n")
    vault.write("Books/Emma.md", "\ufeff---\r\nauthor: Austen\r\nrating: great\r\n---\r\n")
    vault.write("Books/Old/Ulysses.md", "---\nauthor: Joyce\nrating: 2\ndate read: 2020-01-02\n---")
    vault.write("Books/Torn.md", "---\nauthor: [Nobody\nrating: 3\n---\n")
    vault.write("Books/Untitled.md", "No front matter.\n")
    vault.write("Books/cover.png", b"\x89PNG")
    vault.write("Bookshops/Foyles.md", "---\ncity: London\n---\n")
    return vault.connect()


def test_keys_merge_across_spellings_and_are_counted(books):
    assert books.rows("SELECT name, type, notes FROM infer_table('books/')") == [
        ("rating", "integer", 4),
        ("author", "string", 3),
        ("date read", "date", 1),
    ]


def test_adopting_changes_no_note_and_undo_leaves_no_trace(vault, books):
    before = vault.files()
    answer = json.loads(books.value("SELECT adopt_rows('books', 'book')"))
    assert {path: text for path, text in vault.files().items() if path != METASTORE} == before
    assert answer["rows"] == 5
    assert books.rows("SELECT * FROM book") == [
        ("Dune", 5, "Herbert", None),
        ("Emma", None, "Austen", None),
        ("Ulysses", 2, "Joyce", "2020-01-02"),
        ("Torn", 3, None, None),
        ("Untitled", None, None, None),
    ]
    assert books.value("SELECT problems FROM list_tables") == 2
    books.rows("SELECT undo_migration(?)", answer["migration_id"])
    assert vault.files() == before


def test_later_notes_are_rows_and_writes_add_no_key_of_ours(vault, books):
    books.rows("SELECT adopt_rows('Books', 'book')")
    vault.write("Books/Kim.md", "---\nrating: 4\n---\n")
    books.execute("UPDATE book SET rating = 1 WHERE name IN ('Dune', 'Kim')")
    assert vault.read("Books/Dune.md") == "---\nAuthor: Herbert # Frank\nrating: 1\n---\nSand.\n"
    assert vault.read("Books/Kim.md") == "---\nrating: 1\n---\n"
    books.execute("INSERT INTO book(name, author) VALUES ('Beloved', 'Morrison')")
    assert vault.read("Books/Beloved.md") == "---\nauthor: Morrison\n---\n\n"


def test_dropping_an_adopted_table_leaves_its_notes(vault, books):
    before = vault.files()
    books.rows("SELECT adopt_rows('Books', 'book')")
    books.rows("SELECT drop_table('book')")
    assert {path: text for path, text in vault.files().items() if path != METASTORE} == before


def test_adopted_link_may_name_a_note_that_is_not_written(vault, db):
    vault.write("Books/Dune.md", '---\nauthor: "[[Herbert]]"\n---\n')
    db.rows("SELECT adopt_rows('Books', 'book')")
    db.execute("INSERT INTO book VALUES ('Emma', '[[Austen]]')")
    assert db.rows("SELECT * FROM check_table") == []


def test_users_own_name_key_stays_theirs(vault, db):
    vault.write("People/ada.md", "---\nname: Ada Lovelace\nid: 7\n---\n")
    vault.write("Places/Rome.md", "---\nname: Rome\n---\n")
    db.rows("SELECT adopt_rows('People', 'person'), adopt_rows('Places', 'place')")
    assert db.rows("SELECT note_name, name, id FROM person") == [("ada", "Ada Lovelace", 7)]
    assert db.rows("SELECT * FROM place") == [("Rome",)]


def test_inner_table_keeps_its_rows(books):
    books.rows("SELECT adopt_rows('Books/Old', 'classic')")
    books.rows("SELECT adopt_rows('Books', 'book')")
    assert books.rows("SELECT sql_name, row_count FROM list_tables") == [
        ("classic", 1),
        ("book", 4),
    ]
    assert "date read" not in books.column("SELECT name FROM describe_table('book')")


def test_dropped_rows_do_not_pass_to_the_table_around_them(books):
    books.rows("SELECT adopt_rows('Books/Old', 'classic')")
    books.rows("SELECT adopt_rows('Books', 'book')")
    with pytest.raises(sqlite3.IntegrityError, match="put 'Books/Old' in that table's `exclude`"):
        books.rows("SELECT drop_table('classic')")
    books.rows("""SELECT alter_table('book', '{"exclude": "Books/Old"}')""")
    books.rows("SELECT drop_table('classic')")
    assert books.rows("SELECT sql_name, row_count FROM list_tables") == [("book", 4)]


def test_table_made_over_a_folder_takes_its_notes_as_they_are(books):
    books.rows("""SELECT create_table('book', 'title TEXT NOT NULL', '{"folder": "Books"}')""")
    assert books.value("SELECT count(*) FROM check_table('book') WHERE code = 'required'") == 5


@pytest.mark.parametrize(
    ("folder", "reason"),
    [
        ("Films", "there are no notes in the folder 'Films'"),
        ("../Books", "outside the vault"),
        ("Books", "have the same folder"),
        ("Books/Old", "belongs to the table main.public.book"),
    ],
)
def test_folder_that_cannot_be_a_table_is_refused(vault, books, folder, reason):
    books.rows("SELECT adopt_rows('Books', 'book')")
    before = vault.files()
    with pytest.raises(sqlite3.Error, match=reason):
        books.rows("SELECT adopt_rows(?, 'other')", folder)
    assert vault.files() == before
