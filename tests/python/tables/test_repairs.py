"""Bringing generated and inverse columns back in step after hand edits."""

import sqlite3

import pytest

METASTORE = """
catalogs:
  main:
    schemas:
      public:
        tables:
          shelf:
            options: {folder: Shelves}
            columns:
              - {name: books, type: list, items: link, ref: book, inverse: shelf}
          book:
            options: {folder: Books}
            columns:
              - {name: title, type: string}
              - {name: label, type: string, generated: "{title}!"}
              - {name: shelf, type: link, ref: shelf}
"""
BROKEN = "---\ntitle: [Torn\nlabel: Torn!\n---\n"


@pytest.fixture
def library(vault):
    """Dune has been moved to the attic on its own side only, and Emma has a new title."""
    vault.write_metastore(METASTORE)
    vault.write("Shelves/Hall.md", '---\nbooks: ["[[Dune]]", "[[Emma]]"] # Dusty\n---\n')
    vault.write("Shelves/Attic.md", "Cold.\n")
    vault.write("Books/Dune.md", '---\ntitle: Dune\nlabel: Dune!\nshelf: "[[Attic]]"\n---\n')
    vault.write("Books/Emma.md", "---\r\ntitle: Emma\r\nlabel: Ema! # Mine\r\n---\r\nText")
    vault.write("Books/Torn.md", BROKEN)
    return vault.connect()


def troubled(db, code):
    return db.column("SELECT path FROM check_table WHERE code = ?", code)


def test_problems_name_their_repairs(library):
    messages = dict(library.rows("SELECT code, message FROM check_table"))
    assert "repair_generated()" in messages["generated"]
    assert "repair_inverse(table, column)" in messages["inverse"]


def test_only_stale_generated_values_are_written(vault, library):
    expected = vault.files()
    expected["Books/Emma.md"] = b"---\r\ntitle: Emma\r\nlabel: Emma! # Mine\r\n---\r\nText"
    library.rows("SELECT repair_generated()")
    assert vault.files() == expected


def test_missing_links_back_are_added_and_none_is_removed(vault, library):
    library.rows("SELECT repair_inverse()")
    assert library.column("SELECT shelf FROM book") == ["[[Attic]]", "[[Hall]]", None]
    assert library.column("SELECT books FROM shelf") == ['["[[Dune]]"]', '["[[Dune]]","[[Emma]]"]']
    assert troubled(library, "inverse") == ["Shelves/Hall.md"]
    assert vault.read("Books/Torn.md") == BROKEN


@pytest.mark.parametrize(
    ("side", "shelves", "books"),
    [
        (("book", "shelf"), ["[[Attic]]", None, None], ['["[[Dune]]"]', None]),
        (("shelf", "books"), ["[[Hall]]", "[[Hall]]", None], [None, '["[[Dune]]","[[Emma]]"]']),
    ],
)
def test_named_side_is_right_and_the_repair_can_be_undone(vault, library, side, shelves, books):
    before = vault.files()
    migration = library.value("SELECT repair_inverse(?, ?) ->> 'migration_id'", *side)
    assert library.column("SELECT shelf FROM book") == shelves
    assert library.column("SELECT books FROM shelf") == books
    assert troubled(library, "inverse") == []
    library.rows("SELECT undo_migration(?)", migration)
    assert vault.files() == before


def test_column_without_an_inverse_is_refused(library):
    with pytest.raises(sqlite3.OperationalError, match="book.title has no inverse"):
        library.rows("SELECT repair_inverse('book', 'title')")
