"""Changes of tables that reach what no row shows: file names, unused bases and broken notes."""

import sqlite3

import pytest
import yaml
from support import METASTORE

UNUSED_BASE = """\
bases:
  planted:
    columns:
      - name: bed  # Where it grows.
        type: link
        ref: bed
        inverse: crops
        ref_where: {sunny: true}
      - {name: kind, type: string, vocabulary: bed}
catalogs:
  main:
    schemas:
      public:
        tables:
          bed:
            columns:
              - {name: name, type: string}
              - {name: sunny, type: boolean}
              - {name: crops, type: list, items: link}
"""


def test_renames_reach_a_base_that_no_table_inherits(vault):
    vault.write_metastore(UNUSED_BASE)
    db = vault.connect()
    db.rows("SELECT rename_column('bed', 'sunny', 'bright')")
    db.rows("SELECT rename_column('bed', 'crops', 'plants')")
    db.rows("""SELECT alter_table('bed', '{"name": "plot"}')""")
    text = vault.read(METASTORE)
    link, word = yaml.safe_load(text)["bases"]["planted"]["columns"]
    assert (link["ref"], word["vocabulary"]) == ("main.public.plot", "main.public.plot")
    assert (link["inverse"], link["ref_where"]) == ("plants", {"bright": True})
    assert "- name: bed  # Where it grows.\n" in text


def test_a_column_that_ceases_to_be_the_file_name_keeps_its_values(vault):
    vault.write("Recipes/Pie.md", "---\nserves: 4\n---\nBake.\n")
    vault.write("Recipes/Soup.md", "---\nname: Soup # as on the card\n---\n")
    db = vault.connect()
    db.rows("SELECT adopt_rows('Recipes', 'recipe')")
    db.rows("""SELECT alter_column('recipe', 'name', '{"identity": null}')""")
    assert db.rows("SELECT name, path FROM recipe") == [
        ("Pie", "Recipes/Pie.md"),
        ("Soup", "Recipes/Soup.md"),
    ]
    assert vault.read("Recipes/Pie.md") == "---\nserves: 4\nname: Pie\n---\nBake.\n"
    assert vault.read("Recipes/Soup.md") == "---\nname: Soup # as on the card\n---\n"


def test_an_adopted_folder_is_cloned_with_its_broken_notes(vault):
    broken = "---\nserves: 2\ntags: [open\n---\n"
    vault.write("Recipes/Pie.md", "---\nserves: 4\n---\n")
    vault.write("Recipes/Stew.md", broken)
    db = vault.connect()
    db.rows("SELECT adopt_rows('Recipes', 'recipe')")
    db.rows("SELECT clone_table('recipe', 'spare')")
    assert db.rows("SELECT name, serves FROM spare") == [("Pie", 4), ("Stew", 2)]
    assert vault.read("datanotes/main/public/spare/Stew.md") == broken


@pytest.mark.parametrize("archive", ["Old", "Trash/beds"])
def test_notes_in_a_dropped_tables_own_archive_are_no_problems(vault, archive):
    vault.write_metastore(
        "config: {history: true}\n"
        "catalogs:\n  main:\n    schemas:\n      public:\n        tables:\n          bed:\n"
        f"            options: {{filename: '{{name}}', archive: {archive}}}\n"
        "            columns: [{name: name, type: string}]\n"
    )
    db = vault.connect()
    db.rows("INSERT INTO bed VALUES ('North')")
    before = vault.files()
    db.rows("SELECT drop_table('bed')")
    assert db.rows("SELECT * FROM check_table") == []
    db.rows("SELECT restore_table('bed', 1)")
    assert vault.files() == before


def test_a_missing_integer_key_says_what_is_numbered(db):
    db.rows("SELECT create_table('ticket', 'id INTEGER NOT NULL UNIQUE, title TEXT')")
    with pytest.raises(sqlite3.IntegrityError, match="only an INTEGER PRIMARY KEY is numbered"):
        db.rows("INSERT INTO ticket(title) VALUES ('First')")
