"""Any title gives a visible file name that Linux, macOS, Windows and links can all use."""

import sqlite3

import pytest

NAMES = {
    "Kiln: day #2": "Kiln- day -2",
    'a/b\\c*d?e"f<g>h|i^j[k]': "a-b-c-d-e-f-g-h-i-j-k-",
    "  two\n\tlines\u00a0 here ": "two lines here",
    "bell\x07": "bell-",
    ".hidden": "hidden",
    "../../up": "-..-up",
    "...": "Untitled",
    "The end. ": "The end",
    "CON": "CON_",
    "nul.txt": "nul_.txt",
    "com1": "com1_",
    "Console": "Console",
    "README.md": "README-md",
    "my conflicted copy": "my conflicted-copy",
    "a.sync-conflict-1": "a-sync-conflict-1",
    "Crème 木 🎬": "Crème 木 🎬",
    "木" * 300: "木" * 66,
}


@pytest.fixture
def films(db):
    db.rows("SELECT create_table('film', 'title TEXT')")
    return db


def file_names(db):
    return [path.rpartition("/")[2] for path in db.column("SELECT path FROM film ORDER BY rowid")]


def test_any_title_gives_a_usable_name_and_is_kept_whole(vault, films):
    films.executemany("INSERT INTO film(title) VALUES (?)", [(title,) for title in NAMES])
    paths = {title: f"datanotes/main/public/film/{name}.md" for title, name in NAMES.items()}
    assert dict(vault.connect().rows("SELECT title, path FROM film")) == paths
    assert set(vault.files()) == {"datanotes/metastore.yaml", *paths.values()}
    assert films.rows("SELECT * FROM check_table()") == []


def test_name_taken_in_any_case_or_unicode_form_gets_a_number(films):
    for title in ["Caf\u00e9", "CAF\u00c9", "Cafe\u0301"]:
        films.rows("INSERT INTO film(title) VALUES (?)", title)
    assert file_names(films) == ["Caf\u00e9.md", "CAF\u00c9-2.md", "Cafe\u0301-3.md"]


def test_numbers_run_on_past_a_hundred(films):
    films.rows(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 130)"
        " INSERT INTO film(title) SELECT 'a' FROM n"
    )
    assert file_names(films) == ["a.md", *(f"a-{i}.md" for i in range(2, 131))]


def test_a_name_that_no_file_system_takes_is_refused_and_harms_no_later_write(films):
    films.rows("INSERT INTO film(title) VALUES ('a')")
    for path in ["x" * 253, "木" * 86 + "/a.md"]:
        with pytest.raises(sqlite3.IntegrityError, match="longer than 255 bytes"):
            films.rows("UPDATE film SET path = ?", path)
    films.rows("UPDATE film SET title = 'b'")
    assert file_names(films) == ["b.md"]


def test_the_longest_name_is_cut_to_take_a_number(films):
    for _ in range(2):
        films.rows("INSERT INTO film(path) VALUES (?)", "木" * 84)
        films.rows("DELETE FROM film")
    assert sorted(films.column("SELECT name FROM list_notes")) == ["木" * 83 + "-2", "木" * 84]


def test_one_commit_cannot_make_a_note_and_a_folder_of_one_name(vault, films):
    before = vault.files()
    with pytest.raises(sqlite3.IntegrityError, match="both a note and a folder"):
        films.execute("INSERT INTO film(title, path) VALUES ('a', 'sub.md/a'), ('b', 'sub')")
    assert vault.files() == before
