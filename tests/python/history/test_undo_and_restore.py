"""Undo, restore and clone, judged by the bytes on disk."""

import json
import sqlite3

import pytest
from support import METASTORE

FILM = "datanotes/main/public/film/"
PEOPLE = """\
# Kept by hand.
config:
  history: true
catalogs:
  main:
    schemas:
      public:
        tables:
          person:
            options: {filename: "{name}"}
            columns:
              - {name: id, type: string, identity: uuid, unique: true, dense: true}
              - {name: name, type: string, unique: true}
              - {name: boss, type: link, ref: main.public.person, hierarchy: true}
              - {name: films, type: list, items: link, ref: main.public.film}
          film:
            # What I watch.
            options:
              filename: "{title}"
            columns:
              - {name: id, type: string, identity: uuid, unique: true, dense: true}
              - {name: title, type: string, unique: true}   # As on the poster.
              - {name: rating, type: integer, max: 5}
              - {name: seen, type: boolean}
              - {name: director, type: link, ref: main.public.person}
              - {name: cast, type: list, items: link, ref: main.public.person, inverse: films}
            constraints:
              rated: {rating: {gte: 1}}
"""
FAUST = "\ufeff---\r\ntitle: 'Faust'  # 1926\r\nrating: 9\r\nseen: no\r\nmine: [a,  b]\r\n---\r\nA deal.\r\n"


@pytest.fixture
def films(vault):
    vault.write_metastore(PEOPLE)
    vault.write(FILM + "Faust.md", FAUST)
    vault.write(
        FILM + "M.md", '---\ntitle: M\nrating: 4\ndirector: "[[Lang]]"\n---\nSee [[Faust]].\n'
    )
    vault.write("datanotes/main/public/person/Lang.md", "---\nname: Lang\n---\n")
    vault.write("Diary.md", "Saw [[M|it]], not [[Sunrise]].\n")
    return vault.connect()


def last_migration(db):
    return db.value("SELECT migration_id FROM list_migrations LIMIT 1")


def do(db, *statements):
    """Runs the statements as one commit, and gives its migration."""
    db.executescript(f"BEGIN; {'; '.join(statements)}; COMMIT")
    return last_migration(db)


def undo(db, migration, **options):
    return json.loads(db.value("SELECT undo_migration(?, ?)", migration, json.dumps(options)))


def live_files(vault):
    return {path: text for path, text in vault.files().items() if "/_archive/" not in path}


CHANGES = [
    ["INSERT INTO film(title) VALUES ('Sunrise')"],
    ["UPDATE film SET rating = 3, seen = 1, body = 'New.'"],
    ["UPDATE film SET title = 'Sunrise' WHERE title = 'M'"],
    ["""UPDATE film SET "cast" = '["[[Lang]]"]' WHERE title = 'M'"""],
    ["DELETE FROM film WHERE title = 'Faust'"],
    ["DELETE FROM film WHERE title = 'M'", "INSERT INTO film(title) VALUES ('M')"],
    [
        "UPDATE film SET path = 'aside.md' WHERE title = 'M'",
        f"UPDATE film SET path = '{FILM}M.md' WHERE title = 'Faust'",
        f"UPDATE film SET path = '{FILM}Faust.md' WHERE title = 'M'",
    ],
    ["SELECT add_column('film', 'year INT DEFAULT 1930')"],
    ["SELECT rename_column('film', 'rating', 'stars')"],
    ["SELECT drop_column('film', 'seen')"],
    ["""SELECT alter_column('film', 'rating', '{"max": 10}')"""],
    ["SELECT drop_constraint('film', 'rated')"],
]
ONLY_UNDONE = [
    ["""SELECT alter_table('film', '{"name": "movie"}')"""],
    ["""UPDATE list_notes SET properties = '{"mood": "good"}' WHERE path = 'Diary.md'"""],
    ["SELECT clone_table('film', 'copy')"],
    ["SELECT create_table('other', 'name TEXT')"],
]


@pytest.mark.parametrize("history", ["true", "false"])
@pytest.mark.parametrize("statements", CHANGES + ONLY_UNDONE, ids=lambda sql: sql[0][:40])
def test_undo_gives_the_same_bytes_back_and_so_does_redo(vault, films, statements, history):
    films.rows("SELECT configure_database(?)", f'{{"history": {history}}}')
    before = vault.files()
    migration = do(films, *statements)
    after = vault.files()
    assert after != before

    undone = undo(films, migration)["migration_id"]
    assert vault.files() == before
    with pytest.raises(sqlite3.IntegrityError, match="is already undone; to redo it"):
        undo(films, migration)
    undo(films, undone)
    assert vault.files() == after
    assert films.rows("SELECT undone, undoes FROM list_migrations LIMIT 3") == [
        (0, undone),
        (1, migration),
        (0, None),
    ]


@pytest.mark.parametrize("statements", CHANGES, ids=lambda sql: sql[0][:40])
def test_restore_gives_the_same_bytes_back(vault, films, statements):
    before = live_files(vault)
    do(films, *statements)
    films.rows("SELECT restore_table('film', 0)")
    restored = live_files(vault)
    if "cast" in statements[0]:  # The other side is kept in step, which is a write like any other.
        assert films.value("SELECT films FROM person") is None
        del before["datanotes/main/public/person/Lang.md"]
        del restored["datanotes/main/public/person/Lang.md"]
    if "SET title = 'Sunrise'" in statements[0]:  # A link that named nothing has named it since.
        before["Diary.md"] = b"Saw [[M|it]], not [[M]].\n"
    assert restored == before
    assert films.rows("SELECT title, rating FROM film") == [("Faust", 9), ("M", 4)]


def test_undo_of_the_first_table_leaves_an_empty_folder(vault, db):
    created = do(db, "SELECT create_table('film', 'title TEXT')")
    inserted = do(db, "INSERT INTO film VALUES ('M')")
    with pytest.raises(sqlite3.IntegrityError, match="M.md.*left without its table"):
        undo(db, created)
    undo(db, inserted)
    undone = undo(db, created)["migration_id"]
    assert vault.files() == {}
    assert db.rows("SELECT * FROM list_tables") == []
    undo(db, undone)
    assert db.column("SELECT version FROM describe_history('film')") == [4, 3, 2, 1, 0]


def test_undo_keeps_later_edits_of_other_keys_and_the_old_spelling(vault, films):
    migration = do(films, "UPDATE film SET seen = 1, rating = 5 WHERE title = 'Faust'")
    vault.write(FILM + "Faust.md", vault.read(FILM + "Faust.md").replace("[a,", "[z,") + "More.")
    undo(films, migration)
    assert vault.read(FILM + "Faust.md") == FAUST.replace("[a,", "[z,") + "More."


@pytest.mark.parametrize(
    ("statement", "later", "reason"),
    [
        ("UPDATE film SET rating = 2", "UPDATE film SET rating = 3", "'rating' has changed"),
        ("UPDATE film SET body = 'a'", "UPDATE film SET body = 'b'", "the body has changed"),
        ("UPDATE film SET rating = 2", "DELETE FROM film", "has been deleted"),
        ("UPDATE film SET path = 'a.md'", "UPDATE film SET path = 'b.md'", "has been moved"),
        ("DELETE FROM film", "INSERT INTO film(title) SELECT 'M' AS title", "path is taken"),
        (
            "INSERT INTO film(title) SELECT 'N' FROM film",
            "UPDATE film SET seen = 1",
            "has changed since it was created",
        ),
    ],
)
def test_a_conflict_names_its_note_and_changes_nothing(vault, films, statement, later, reason):
    migration = do(films, statement + " WHERE title = 'M'")
    do(films, later + " WHERE title != 'Faust'")
    before = vault.files()
    with pytest.raises(sqlite3.IntegrityError, match=rf"\.md': [^;]*{reason}.*skip_conflicts"):
        undo(films, migration)
    assert vault.files() == before


def test_skip_conflicts_undoes_the_rest_and_lists_them(vault, films):
    migration = do(films, "UPDATE film SET rating = 2")
    do(films, "UPDATE film SET rating = 3 WHERE title = 'M'")
    answer = undo(films, migration, skip_conflicts=True)
    assert answer["conflicts"] == [{"path": FILM + "M.md", "message": "'rating' has changed since"}]
    assert vault.read(FILM + "Faust.md") == FAUST
    assert films.value("SELECT rating FROM film WHERE title = 'M'") == 3


def test_a_later_schema_change_blocks_undoing_an_earlier_one(films):
    migration = do(films, "SELECT rename_column('film', 'rating', 'stars')")
    do(films, "SELECT add_column('film', 'year INT')")
    with pytest.raises(sqlite3.IntegrityError, match="metastore.yaml': it has changed"):
        undo(films, migration, skip_conflicts=True)


def test_undo_follows_a_column_that_was_renamed_since(films):
    cleared = do(films, "UPDATE film SET rating = NULL WHERE title = 'M'")
    deleted = do(films, "DELETE FROM film WHERE title = 'Faust'")
    do(films, "SELECT rename_column('film', 'rating', 'stars')")
    do(films, f"SELECT undo_migration('{cleared}')", f"SELECT undo_migration('{deleted}')")
    assert films.rows("SELECT title, stars FROM film") == [("Faust", 9), ("M", 4)]
    assert films.rows("SELECT undone, undoes FROM list_migrations") == [
        (0, f"{cleared},{deleted}"),
        (0, None),
        (1, None),
        (1, None),
    ]


def test_a_deleted_row_does_not_return_to_a_dropped_table(db):
    do(db, "SELECT create_table('film', 'title TEXT')")
    do(db, "INSERT INTO film VALUES ('M')")
    deleted = do(db, "DELETE FROM film")
    do(db, "SELECT drop_table('film')")
    with pytest.raises(sqlite3.IntegrityError, match="M.md': its table has been dropped"):
        undo(db, deleted)


def test_undoing_a_column_rename_carries_later_rows_along(films):
    migration = do(films, "SELECT rename_column('film', 'rating', 'stars')")
    do(films, "INSERT INTO film(title, stars) VALUES ('Sunrise', 5)")
    do(films, "UPDATE film SET seen = 1 WHERE title = 'M'")
    undo(films, migration)
    assert films.rows("SELECT rating, seen FROM film") == [(9, 0), (4, 1), (5, None)]
    for version in range(2, 5):
        assert films.column("SELECT rating FROM film(?)", version) == [9, 4, 5]


@pytest.mark.parametrize(
    ("statement", "later", "reason"),
    [
        (
            "UPDATE film SET director = NULL WHERE title = 'M'",
            "DELETE FROM person",
            "Lang]], which is archived",
        ),
        (
            "UPDATE film SET rating = 5 WHERE title = 'M'",
            """SELECT add_constraint('film', 'best', '{"rating": {"gte": 5}}')""",
            "violates CHECK best",
        ),
        (
            "DELETE FROM film WHERE title = 'M'",
            "INSERT INTO film(title, path) VALUES ('M', 'elsewhere.md')",
            "'M' is also in 'elsewhere.md'",
        ),
    ],
)
def test_undo_breaks_no_rule_that_held_then(vault, films, statement, later, reason):
    migration = do(films, statement)
    do(films, later)
    before = vault.files()
    with pytest.raises(sqlite3.IntegrityError, match=reason):
        undo(films, migration)
    assert vault.files() == before


def test_links_made_since_follow_a_note_back(vault, films):
    migration = do(films, "UPDATE film SET title = 'Murder' WHERE title = 'M'")
    vault.write("Later.md", "[[Murder#End]]\n")
    undo(films, migration)
    assert vault.read("Later.md") == "[[M#End]]\n"


def test_a_restored_link_names_the_note_that_it_meant(films):
    do(films, "UPDATE person SET name = 'Fritz Lang'")
    do(films, "INSERT INTO person(name) VALUES ('Lang')")
    do(films, "UPDATE film SET rating = 1 WHERE title = 'M'")
    films.rows("SELECT restore_table('film', 0)")
    assert films.rows("SELECT rating, director FROM film WHERE title = 'M'") == [
        (4, "[[Fritz Lang]]")
    ]


def test_restore_archives_later_rows_unchanged_and_unlinks_their_partners(vault, films):
    do(films, """INSERT INTO film(title, "cast") VALUES ('Sunrise', '["[[Lang]]"]')""")
    text = vault.read(FILM + "Sunrise.md")
    films.rows("SELECT restore_table('film', 0)")
    assert vault.read(FILM + "_archive/Sunrise.md") == text
    assert films.value("SELECT films FROM person") is None


def test_restore_brings_back_a_note_that_was_erased_by_hand(vault, films):
    (vault / FILM / "Faust.md").unlink()
    films.rows("SELECT restore_table('film', 0)")
    assert vault.read(FILM + "Faust.md") == FAUST


def test_restore_overwrites_no_text_that_it_has_not_kept(vault, films):
    vault.write(FILM + "Faust.md", b"---\ntitle: F\xe4ust\n---\n")
    with pytest.raises(sqlite3.IntegrityError, match="Faust.md': it cannot be read"):
        films.rows("SELECT restore_table('film', 0)")
    assert (vault / FILM / "Faust.md").read_bytes() == b"---\ntitle: F\xe4ust\n---\n"


def test_restore_keeps_todays_table_names(vault, films):
    do(films, "INSERT INTO film(title, rating) VALUES ('Sunrise', 5)")
    do(films, """SELECT alter_table('film', '{"name": "movie"}')""")
    do(films, """SELECT alter_table('person', '{"name": "crew"}')""")
    do(films, "SELECT rename_column('crew', 'films', 'work')")
    before = vault.files()
    do(films, "SELECT rename_column('movie', 'rating', 'stars')")
    do(films, "UPDATE movie SET stars = 1")
    films.rows("SELECT restore_table('movie', 1)")
    assert vault.files() == before
    assert films.column("SELECT rating FROM movie WHERE version = 1") == [9, 4, 5]


def test_restore_brings_a_dropped_table_back(vault, db):
    do(db, "SELECT create_table('film', 'title TEXT')", "SELECT create_table('z', 'name TEXT')")
    do(db, "INSERT INTO film VALUES ('M')")
    before = vault.files()
    do(db, "SELECT drop_table('film')")
    with pytest.raises(sqlite3.OperationalError, match="dropped at version 2"):
        db.rows("SELECT restore_table('film', 2)")
    db.rows("SELECT restore_table('film', 1)")
    assert vault.files() == before
    assert db.rows("SELECT version, title FROM film") == [(3, "M")]


def test_restoring_the_present_or_a_dry_run_writes_nothing(vault, films):
    do(films, "UPDATE film SET rating = 2")
    before = vault.files()
    films.rows("SELECT restore_table('film', 1)")
    films.rows("""SELECT restore_table('film', 0, '{"dry_run": true}')""")
    assert vault.files() == before
    assert films.value("SELECT max(version) FROM describe_history('film')") == 1


def test_a_clone_keeps_each_notes_text_and_steals_no_link(vault, films):
    films.rows("SELECT clone_table('person', 'a_person')")
    films.rows("SELECT clone_table('film', 'a_film')")
    copy = vault.read("datanotes/main/public/a_film/Faust.md")
    new_id = films.value("SELECT id FROM a_film WHERE title = 'Faust'")
    assert copy.replace(f"table: main.public.a_film\r\nid: {new_id}\r\n", "") == FAUST
    assert set(films.column("SELECT target_path FROM list_links WHERE property = 'director'")) == {
        "datanotes/main/public/person/Lang.md"
    }
    assert vault.read(METASTORE).startswith(PEOPLE)
    with pytest.raises(sqlite3.IntegrityError, match="a_film already exists"):
        films.rows("SELECT clone_table('film', 'a_film')")


def test_a_cloned_hierarchy_stands_alone(films):
    do(films, "INSERT INTO person(name, boss) VALUES ('Thea', '[[public/person/Lang]]')")
    films.rows("SELECT clone_table('person', 'staff')")
    assert films.column("SELECT target_path FROM list_links WHERE path LIKE '%/staff/%'") == [
        "datanotes/main/public/staff/Lang.md"
    ]
    assert films.rows("SELECT * FROM check_table('staff')") == []


def test_a_clone_of_an_adopted_folder_has_its_own(vault, db):
    vault.write("Books/old/Emma.md", "---\nyear: 1815\n---\nText.\n")
    db.rows("SELECT adopt_rows('Books', 'book')")
    db.rows("SELECT clone_table('book', 'copy')")
    assert db.rows("SELECT path, name, year, body FROM copy") == [
        ("datanotes/main/public/copy/old/Emma.md", "Emma", 1815, "Text.\n")
    ]
    assert db.column("SELECT path FROM book") == ["Books/old/Emma.md"]


def test_list_migrations_says_what_each_one_touched(films):
    do(films, "UPDATE film SET seen = 1")
    do(films, "SELECT rename_column('person', 'name', 'called')")
    do(films, "UPDATE person SET called = 'Fritz'")
    assert films.rows(
        "SELECT op, table_name, json_array_length(tables), notes_changed, files_changed"
        " FROM list_migrations"
    ) == [
        ("update_row", None, 2, 2, 2),
        ("rename_column", "main.public.person", 1, 1, 2),
        ("update_row", "main.public.film", 1, 2, 2),
    ]
    with pytest.raises(sqlite3.OperationalError, match="no migration 'nope'"):
        undo(films, "nope")
