"""Tables whose rows are the notes with a tag, or that pass a filter, wherever they lie."""

import json
import random
import shutil
import sqlite3
from contextlib import suppress

import pytest
from support import METASTORE

BY_LINK = {"where": {"categories": {"contains": "[[Books]]"}}}


def adopt(db, table, options, folder=""):
    return json.loads(db.value("SELECT adopt_rows(?, ?, ?)", folder, table, json.dumps(options)))


def notes(vault):
    return {path: text for path, text in vault.files().items() if path != METASTORE}


def paths(db, table="book"):
    return db.column(f"SELECT path FROM {table} ORDER BY path")


def events(db, since):
    return db.rows("SELECT kind, path, source FROM list_changes(?)", since)


@pytest.fixture
def tagged(vault):
    """`book` takes the tag #book."""
    vault.write("Dune.md", "---\ntags: [sf, Book]\nrating: 5\n---\nSand.\n")
    vault.write("Old/Emma.md", "\ufeff---\r\nrating: 4\r\n---\r\nA #book/novel to keep")
    vault.write("Old/Shops.md", "---\ntags: bookshop\ncity: Rome\n---\n`#book`\n")
    vault.write("Diary.md", "Read [[Dune]].\n")
    db = vault.connect()
    before = vault.files()
    assert adopt(db, "book", {"tag": "#book"})["rows"] == 2
    assert notes(vault) == before
    return db


@pytest.fixture
def categorised(vault):
    """`book` takes the notes whose `categories` link to Books."""
    vault.write("Categories/Books.md", "All of them.\n")
    vault.write("Dune.md", '---\ncategories:\n  - "[[Books]]"\nauthor: "[[Herbert]]"\n---\n')
    vault.write("Old/Emma.md", '---\ncategories: "[[Categories/books|novels]]"\n---\n')
    vault.write("Heat.md", '---\ncategories: ["[[Films]]"]\n---\n')
    db = vault.connect()
    adopt(db, "book", BY_LINK)
    return db


def test_rows_are_the_notes_with_the_tag_and_only_they_give_columns(tagged):
    assert tagged.rows("SELECT * FROM book") == [("Dune", 5, '["sf","Book"]'), ("Emma", 4, None)]
    assert tagged.rows("""SELECT name, notes FROM infer_table('', '{"tag": "book"}')""") == [
        ("rating", 2),
        ("tags", 1),
    ]
    assert tagged.rows("SELECT * FROM check_table") == []


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"type": "book"}, "a b"),
        ({"type": {"ne": "book"}}, "c d e"),
        ({"type": ["book", "gift"]}, "b"),
        ({"type": {"in": ["gift", "notebook"]}}, "b c"),
        ({"type": {"contains": "book"}}, "a b c"),
        ({"type": {"exists": False}}, "d e"),
        ({"year": 1965}, "a b"),
        ({"year": {"gt": 999}}, "a b"),
        ({"read": {"gte": "2020-02-01"}}, "b"),
        ({"done": True}, "a c"),
        ({"by": "Ada"}, "a b c"),
        ({"by": "[[Ada]]"}, "a b"),
        ({"by": {"icontains": "ÁD"}}, "a b c"),
        ({"or": [{"year": 99}, {"done": False}], "not": {"type": "notebook"}}, "b"),
    ],
)
def test_filter_compares_a_property_as_the_type_of_its_operand(vault, where, expected):
    vault.write("a.md", "---\nType: book\nyear: 1965\ndone: true\nby: [[ada]]\nread: someday\n---")
    vault.write(
        "b.md",
        "---\ntype: [book, gift]\nyear: '1965'\ndone: no\nby: ['[[p/Ada|her]]']\nread: 2020/3/1\n---",
    )
    vault.write("c.md", "---\ntype: notebook\nyear: 99\ndone: yes\nby: Ada\nread: 2020-01-05\n---")
    vault.write("d.md", "---\ntype: []\n---\ntype: book\n")
    vault.write("e.md", "")
    db = vault.connect()
    adopt(db, "t", {"where": where})
    assert " ".join(db.column("SELECT name FROM t")) == expected


def test_gaining_and_losing_the_tag_are_an_insert_and_a_delete(vault, tagged):
    since = tagged.value("SELECT datanotes_feed_head()")
    vault.write("Diary.md", "Now a #book.\n")
    assert "Diary.md" in paths(tagged)
    vault.write("Old/Emma.md", "No more.\n")
    assert paths(tagged) == ["Diary.md", "Dune.md"]
    tagged.execute("""UPDATE book SET tags = '["sf"]' WHERE name = 'Dune'""")
    assert vault.read("Dune.md") == "---\ntags: [sf]\nrating: 5\n---\nSand.\n"
    tagged.execute("UPDATE list_notes SET body = '#book' WHERE name = 'Emma'")
    assert events(tagged, since) == [
        ("insert", "Diary.md", "external"),
        ("delete", "Old/Emma.md", "external"),
        ("delete", "Dune.md", "engine"),
        ("insert", "Old/Emma.md", "engine"),
    ]
    assert [tagged.value("SELECT count(*) FROM book(?)", n) for n in range(5)] == [2, 3, 2, 1, 2]
    vault.close()
    assert vault.shell("SELECT name FROM book;") == ["Diary", "Emma"]


def test_row_that_left_comes_back_by_rollback_undo_and_restore(vault, tagged):
    before = vault.files()
    leave = "UPDATE book SET tags = NULL, name = 'Arrakis' WHERE name = 'Dune'"
    tagged.execute("BEGIN")
    tagged.execute(leave)
    assert paths(tagged) == ["Old/Emma.md"]
    tagged.execute("ROLLBACK")
    assert paths(tagged) == ["Dune.md", "Old/Emma.md"]
    tagged.execute(leave)
    assert vault.read("Diary.md") == "Read [[Arrakis]].\n"
    tagged.rows("SELECT undo_migration(datanotes_last_commit() ->> 'migration_id')")
    assert vault.files() == before
    tagged.execute(leave)
    tagged.rows("SELECT restore_table('book', 0)")
    assert vault.files() == before


def test_update_can_pass_a_row_to_another_table(vault):
    vault.write("Dune.md", "---\ntype: book\n---\n")
    vault.write("Heat.md", "---\ntype: film\nminutes: 170\n---\n")
    db = vault.connect()
    adopt(db, "book", {"where": {"type": "book"}})
    adopt(db, "film", {"where": {"type": "film"}})
    db.execute("UPDATE book SET type = 'film'")
    assert (paths(db), paths(db, "film")) == ([], ["Dune.md", "Heat.md"])


def test_insert_gains_the_tag_and_no_other_key(vault, tagged):
    tagged.execute("INSERT INTO book(name, rating) VALUES ('Kim', 3)")
    tagged.execute("""INSERT INTO book(path, tags) VALUES ('Old/Ada', '["long"]')""")
    tagged.execute("INSERT INTO book(name, body) VALUES ('Ubik', 'A #book/odd')")
    assert vault.read("Kim.md") == "---\nrating: 3\ntags:\n  - book\n---\n\n"
    assert vault.read("Old/Ada.md") == "---\ntags:\n  - long\n  - book\n---\n\n"
    assert vault.read("Ubik.md") == "A #book/odd"
    tagged.execute("""INSERT OR REPLACE INTO book(path, tags) VALUES ('Kim.md', '["spy"]')""")
    assert tagged.value("SELECT tags FROM book WHERE name = 'Kim'") == '["spy","book"]'


def test_tag_goes_in_the_body_if_no_row_has_it_as_a_property(vault):
    vault.write("Dune.md", "#book\n")
    db = vault.connect()
    adopt(db, "book", {"tag": "book"})
    db.execute("INSERT INTO book(name, body) VALUES ('Kim', 'Spies.')")
    assert vault.read("Kim.md") == "Spies.\n\n#book\n"


def test_insert_gains_what_the_filter_asks_or_is_refused(vault):
    vault.write("Dune.md", '---\ntype: book\nshelf: ["[[Hall]]"]\nyear: 1965\n---\n')
    db = vault.connect()
    where = {"type": {"in": ["book", "zine"]}, "shelf": {"contains": "Hall"}, "year": {"gt": 1900}}
    adopt(db, "book", {"where": where})
    db.execute("INSERT INTO book(name, year) VALUES ('Kim', 1901)")
    assert vault.read("Kim.md") == '---\nyear: 1901\ntype: book\nshelf:\n  - "[[Hall]]"\n---\n\n'
    for values in ("'film', 1995", "'zine', 1815"):
        with pytest.raises(sqlite3.IntegrityError, match="would be no row of book, which takes"):
            db.execute(f"INSERT INTO book(name, type, year) VALUES ('Other', {values})")


def test_deleted_row_is_archived_unchanged_and_is_no_row_of_any_table(vault, tagged):
    text = vault.read("Dune.md")
    tagged.execute("DELETE FROM book WHERE name = 'Dune'")
    assert (vault.read("_archive/Dune.md"), paths(tagged)) == (text, ["Old/Emma.md"])
    tagged.rows("SELECT drop_table('book')")
    assert adopt(tagged, "novel", {"tag": "book"})["rows"] == 1


def test_renaming_dropping_and_restoring_the_table_change_no_note(vault, tagged):
    before = notes(vault)
    tagged.rows("""SELECT alter_table('book', '{"name": "novel"}')""")
    tagged.rows("SELECT drop_table('novel')")
    assert (notes(vault), tagged.rows("SELECT * FROM check_table")) == (before, [])
    tagged.rows("SELECT restore_table('novel', 0)")
    assert (notes(vault), paths(tagged, "novel")) == (before, ["Dune.md", "Old/Emma.md"])
    tagged.rows("""SELECT alter_table('novel', '{"tag": "bookshop"}')""")
    assert (notes(vault), paths(tagged, "novel")) == (before, ["Old/Shops.md"])


def test_copies_of_a_clone_are_its_own_though_they_have_the_tag(tagged):
    tagged.rows("SELECT clone_table('book', 'copy')")
    folder = "datanotes/main/public/copy"
    assert paths(tagged, "copy") == [f"{folder}/Dune.md", f"{folder}/Old/Emma.md"]
    assert paths(tagged) == ["Dune.md", "Old/Emma.md"]
    assert tagged.rows("SELECT * FROM check_table") == []


def test_filter_follows_its_column_to_a_new_name_and_back(vault, categorised):
    before = vault.files()
    answer = json.loads(categorised.value("SELECT rename_column('book', 'categories', 'kinds')"))
    assert paths(categorised) == ["Dune.md", "Old/Emma.md"]
    assert vault.read("Heat.md").startswith("---\ncategories:")
    assert categorised.value("SELECT count(kinds) FROM book(0)") == 2
    categorised.rows("SELECT undo_migration(?)", answer["migration_id"])
    assert (vault.files(), paths(categorised)) == (before, ["Dune.md", "Old/Emma.md"])


def test_filter_follows_the_note_that_it_links_to(vault, categorised):
    adopt(categorised, "category", {}, "Categories")
    before = vault.files()
    since = categorised.value("SELECT datanotes_feed_head()")
    categorised.execute("UPDATE category SET name = 'Novels'")
    assert "[[Novels]]" in vault.read("Dune.md")
    assert paths(categorised) == ["Dune.md", "Old/Emma.md"]
    assert {kind for kind, _, _ in events(categorised, since)} == {"metastore", "move", "update"}
    categorised.rows("SELECT undo_migration(datanotes_last_commit() ->> 'migration_id')")
    assert vault.files() == before


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("rename_column('book', 'tags', 'labels')", "'Dune.md': it would leave main.public.book"),
        ("drop_column('book', 'tags')", "'Dune.md': it would leave main.public.book"),
        ("""alter_table('book', '{"folder": "Old"}')""", "only says where to look for its rows"),
        ("""alter_table('book', '{"tag": "two words"}')""", "'two words' is not a tag"),
        ("""adopt_rows('', 't', '{"tag": "film"}')""", "no note in the vault matches"),
        ("""adopt_rows('', 't', '{"where": "rating > 3"}')""", "a filter is a map of conditions"),
        ("""adopt_rows('', 't', '{"where": {"n": {"like": 1}}}')""", "unknown operator 'like'"),
        ("""adopt_rows('', 't', '{"where": {"n": "{today}"}}')""", "cannot depend on {today}"),
    ],
)
def test_what_would_lose_rows_or_cannot_select_is_refused(vault, tagged, call, reason):
    before = vault.files()
    with pytest.raises(sqlite3.Error) as refusal:
        tagged.rows(f"SELECT {call}")
    assert (reason in str(refusal.value), vault.files()) == (True, before), refusal.value


@pytest.mark.parametrize(
    "text",
    [
        "---\ntags: [sf, book\nrating: 5\n---\n",
        "---\ntags:\n  - book\nrating: 5\n",
        "---\ntags: sf\ntags: book\n---\n",
        "---\ntags: book\nrating: [5\n---\n",
    ],
)
def test_row_whose_front_matter_breaks_stays_a_row_with_a_problem(vault, tagged, text):
    vault.write("Dune.md", text)
    assert paths(tagged) == ["Dune.md", "Old/Emma.md"]
    assert tagged.rows("SELECT path, code FROM check_table('book')") == [("Dune.md", "unreadable")]


def test_broken_link_list_and_wrong_encoding_are_problems_of_the_table(vault, categorised):
    vault.write("Dune.md", '---\ncategories: ["[[Books]]", "[[Old]]\n---\n')
    vault.write("Old/Emma.md", b'---\ncategories: "[[Books]]"\n---\nCaf\xe9\n')
    assert paths(categorised) == ["Dune.md"]
    assert categorised.column("SELECT path FROM check_table('book')") == ["Dune.md", "Old/Emma.md"]


def test_note_that_two_tables_match_stays_in_the_first_and_is_a_problem_of_both(vault, tagged):
    vault.write("Alien.md", "#sf\n")
    answer = adopt(tagged, "sf", {"tag": "sf"})
    assert (answer["rows"], answer["in_other_tables"]) == (1, 1)
    for table in ("book", "sf"):
        problems = tagged.rows("SELECT path, code FROM check_table(?)", table)
        assert problems == [("Dune.md", "two_tables")]
    for table in ("book", "sf"):
        with pytest.raises(sqlite3.IntegrityError, match="matches both main.public.book and main"):
            tagged.execute(f"UPDATE {table} SET body = '#book #sf' WHERE name <> 'Dune'")
    tagged.rows("SELECT drop_table('book')")
    assert paths(tagged, "sf") == ["Alien.md", "Dune.md"]
    assert tagged.rows("SELECT * FROM check_table") == []


def test_note_that_three_tables_match_is_a_problem_of_each(vault, tagged):
    vault.write("Alien.md", "#sf #book #film\n")
    adopt(tagged, "sf", {"tag": "sf"})
    assert adopt(tagged, "film", {"tag": "film"})["in_other_tables"] == 1
    [(path, message)] = tagged.rows("SELECT path, message FROM check_table('film')")
    assert path == "Alien.md"
    assert "main.public.book and main.public.sf and main.public.film," in message
    tagged.rows("SELECT drop_table('book')")
    assert paths(tagged, "sf") == ["Alien.md", "Dune.md"]
    assert tagged.column("SELECT path FROM check_table('film')") == ["Alien.md"]


def test_note_that_a_stray_table_key_keeps_out_is_a_problem_of_the_table(vault, tagged):
    vault.write("Joinery.md", "---\ntable: oak\n---\n#book\n")
    vault.write("Kitchen.md", "---\ntable: pine\n---\n")
    problems = tagged.rows("SELECT path, code FROM check_table('book')")
    assert problems == [("Joinery.md", "unknown_table")]


@pytest.mark.parametrize("call", ["adopt_rows('Books', 'book')", "create_table('book', 'a TEXT')"])
def test_stray_table_key_does_not_block_the_first_table(vault, call):
    vault.write("Books/Dune.md", "Sand.\n")
    vault.write("Kitchen.md", "---\ntable: oak\n---\n")
    db = vault.connect()
    db.rows(f"SELECT {call}")
    assert db.rows("SELECT path, code FROM check_table") == [("Kitchen.md", "unknown_table")]


def test_dropping_a_table_of_the_whole_vault_moves_no_note_though_it_has_ids(vault):
    vault.write("Dune.md", "Sand.\n")
    db = vault.connect()
    adopt(db, "note", {})
    db.rows(
        "SELECT add_column('note', ?)", '[{"name": "uid", "type": "string", "identity": "uuid"}]'
    )
    db.rows("SELECT drop_table('note')")
    assert list(notes(vault)) == ["Dune.md"]


def test_dropping_takes_back_the_key_that_a_row_got_outside_the_folder(vault):
    text = "---\nrating: 5\n---\nSand.\n"
    vault.write("Books/Dune.md", text)
    db = vault.connect()
    adopt(db, "book", {}, "Books")
    db.execute("UPDATE book SET path = 'Lent/Dune.md'")
    db.rows("SELECT drop_table('book')")
    assert vault.read("Lent/Dune.md") == text
    assert db.rows("SELECT * FROM check_table") == []
    db.rows("SELECT undo()")
    assert paths(db) == ["Lent/Dune.md"]
    db.rows("SELECT drop_table('book')")
    assert adopt(db, "lent", {}, "Lent")["rows"] == 1


@pytest.mark.parametrize("exclude", ["Old", ["old/"], ["Books/Old"], "books/old"])
def test_excluded_folder_is_named_from_the_top_or_from_the_adopted_one(vault, exclude):
    for path in ("Books/Dune.md", "Books/Old/Emma.md", "Old/Shops.md"):
        vault.write(path, "Text.\n")
    db = vault.connect()
    adopt(db, "book", {"exclude": exclude}, "Books")
    assert paths(db) == ["Books/Dune.md"]


def test_tag_comes_first_in_a_body_that_ends_in_code(vault):
    vault.write("Dune.md", "#book\n")
    db = vault.connect()
    adopt(db, "book", {"tag": "book"})
    db.execute("INSERT INTO book(name, body) VALUES ('Lisp', ?)", ("```\n(car x)\n",))
    assert vault.read("Lisp.md") == "#book\n\n```\n(car x)\n"


def test_exists_takes_a_boolean_as_sql_gives_it(vault):
    vault.write("Ada.md", "---\ncity: London\n---\n")
    vault.write("Bob.md", "---\nage: 3\n---\n")
    db = vault.connect()
    with pytest.raises(sqlite3.Error, match="'exists' on 'city' takes true or false, not 2"):
        adopt(db, "homeless", {"where": {"city": {"exists": 2}}})
    adopt(db, "homeless", {"where": {"city": {"exists": 0}}})
    assert db.column("SELECT path FROM homeless") == ["Bob.md"]


def test_table_key_settles_which_of_two_tables_has_a_note(vault, tagged):
    adopt(tagged, "old", {}, "Old")
    assert tagged.column("SELECT path FROM check_table") == ["Old/Emma.md"]
    vault.write("Old/Emma.md", "---\ntable: old\n---\n#book\n")
    assert paths(tagged, "old") == ["Old/Emma.md", "Old/Shops.md"]
    assert tagged.rows("SELECT * FROM check_table") == []


def test_metastore_selects_from_the_whole_vault_and_names_the_line_of_a_bad_filter(vault):
    entry = (
        "catalogs:\n  main:\n    schemas:\n      public:\n        tables:\n          book:\n"
        "            columns: [{name: year, type: integer}]\n"
        "            options: {tag: book, where: {year: %s}}\n"
    )
    vault.write("Old/Dune.md", "---\nyear: 1965\n---\n#book\n")
    vault.write("Emma.md", "---\nyear: 1815\n---\n#book\n")
    vault.write_metastore(entry % "{gt: 1900}")
    db = vault.connect()
    assert paths(db) == ["Old/Dune.md"]
    vault.write_metastore(entry % "{lt: 1900}")
    assert paths(db) == ["Emma.md"]
    vault.write_metastore(entry % "{under: 1900}")
    with pytest.raises(sqlite3.Error, match="metastore.yaml:8: in table 'book', unknown operator"):
        paths(db)


def test_templates_and_excluded_files_are_left_out_unless_adopted_themselves(vault):
    vault.write(".obsidian/templates.json", '{"folder": "Meta/Templates"}')
    vault.write(".obsidian/app.json", '{"userIgnoreFilters": ["private/", "/ draft\\\\.md$/"]}')
    vault.write(".obsidian/plugins/templater-obsidian/data.json", '{"templates_folder": "Forms/"}')
    vault.write("Forms/Book.md", "#book <% tp.file.title %>\n")
    for path in ("Dune", "Meta/Templates/Book", "Private/Mine", "Kim draft", "Attic/Emma"):
        vault.write(f"{path}.md", "#book\n")
    db = vault.connect()
    adopt(db, "book", {"tag": "book", "exclude": "attic"})
    vault.write("Ubik draft.md", "#book\n")
    assert paths(db) == ["Dune.md"]
    assert adopt(db, "template", {}, "Meta/Templates")["rows"] == 1


def test_whole_vault_is_a_table_that_gives_way_to_the_tables_in_it(vault):
    vault.write("Home.md", "Hello.\n")
    vault.write("Books/Dune.md", "Sand.\n")
    db = vault.connect()
    assert adopt(db, "note", {})["rows"] == 2
    adopt(db, "book", {}, "Books")
    db.rows("SELECT create_table('film', 'title TEXT')")
    db.execute("INSERT INTO film VALUES ('Heat')")
    db.execute("INSERT INTO note(name, body) VALUES ('Ideas', 'None.')")
    assert (paths(db, "note"), vault.read("Ideas.md")) == (["Home.md", "Ideas.md"], "None.")
    assert db.rows("SELECT * FROM check_table") == []


STEPS = [
    "INSERT INTO {table}(name) VALUES ('{name}')",
    "INSERT OR REPLACE INTO {table}(path, body) VALUES ('{path}', '#{tag}')",
    "UPDATE {table} SET tags = '{tag}' WHERE name = '{name}'",
    "UPDATE {table} SET body = '#{tag}', path = '{path}' WHERE name = '{name}'",
    "UPDATE list_notes SET properties = json_object('kind', '[[{name}]]') WHERE path = '{path}'",
    "UPDATE list_notes SET path = '{path}' WHERE name = '{name}'",
    "DELETE FROM {table} WHERE name = '{name}'",
    "SELECT alter_table('book', json_object('tag', '{tag}'))",
    "SELECT rename_column('{table}', 'kind', 'sort')",
    "SELECT drop_table('{table}')",
    "SELECT restore_table('{table}', {version})",
    "SELECT undo()",
]


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(3))
def test_tables_after_any_changes_are_those_of_a_first_look(vault, make_vault, seed):
    def state(db):
        return [
            db.rows("SELECT path, table_name FROM list_notes"),
            db.rows("SELECT path, code, message FROM check_table"),
            db.rows("SELECT sql_name, row_count, problems FROM list_tables"),
        ]

    pick = random.Random(seed).choice
    vault.write("a.md", "---\ntags: book\nkind: x\n---\n")
    vault.write("b.md", "---\ntags: x\nkind: [[a]]\n---\n")
    vault.write("In/c.md", "---\ntags: x\nkind: x\n---\n")
    db = vault.connect()
    adopt(db, "book", {"tag": "book"})
    adopt(db, "inside", {}, "In")
    adopt(db, "linked", {"where": {"kind": "[[a]]"}})
    for step in range(1, 61):
        path, tag, name = (
            pick(["", "In/"]) + pick("abcd") + ".md",
            pick(["book", "x"]),
            pick("abcd"),
        )
        if step % 4 == 0:
            vault.write(path, f"---\ntags: [{tag}{pick([']', ']', ''])}\nkind: '[[{name}]]'\n---\n")
        table, version = pick(["book", "inside", "linked"]), pick(range(3))
        sql = pick(STEPS).format(table=table, name=name, path=path, tag=tag, version=version)
        with suppress(
            sqlite3.IntegrityError, sqlite3.OperationalError
        ):  # The states must agree anyway.
            db.rows(sql)
        if step % 20 == 0:
            copy = make_vault(f"copy{step}")
            shutil.copytree(vault.path, copy.path, dirs_exist_ok=True)
            assert state(db) == state(copy.connect()), step
