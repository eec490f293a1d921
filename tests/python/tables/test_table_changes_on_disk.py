"""Changing a table or a column: the bytes that change, and those that must not."""

import json
import re
import sqlite3

import pytest
from support import METASTORE

BOOKS = "datanotes/main/public/book"
ORWELL = "datanotes/main/public/author/Orwell.md"
NOVEL = f"{BOOKS}/1984.md"
HAND_MADE = f"{BOOKS}/Burmese Days.md"
LOST = f"{BOOKS}/_archive/Lost.md"


class Library:
    """tests/vaults/library, and what has changed in it."""

    def __init__(self, vault):
        vault.copy_fixture("library")
        self.vault = vault
        self.db = vault.connect()
        self.mark()

    def mark(self):
        self.start = self.vault.files()

    def edit(self, path, old, new):
        text = self.vault.read(path)
        assert old in text
        self.vault.write(path, text.replace(old, new))
        self.mark()

    def call(self, function, *arguments):
        values = [each if isinstance(each, str) else json.dumps(each) for each in arguments]
        marks = ", ".join("?" * len(values))
        return json.loads(self.db.value(f"SELECT {function}({marks})", *values))

    def refuses(self, reason, function, *arguments):
        with pytest.raises(sqlite3.Error, match=re.escape(reason)):
            self.call(function, *arguments)
        assert self.vault.files() == self.start

    def changed_only(self, replacements, moves=None):
        """Asserts that each (old, new) pair was replaced, each move made, and nothing else."""
        expected = {path: text.decode() for path, text in self.start.items()}
        for path, pairs in replacements.items():
            for old, new in pairs:
                assert old in expected[path]
                expected[path] = expected[path].replace(old, new)
        expected = {(moves or {}).get(path, path): text for path, text in expected.items()}
        assert {path: text.decode() for path, text in self.vault.files().items()} == expected
        assert self.db.rows("SELECT path, message FROM check_table") == []


@pytest.fixture
def library(vault):
    return Library(vault)


CHANGES = [
    ("create_table", "shelf", "name TEXT"),
    ("add_column", "book", "seen BOOLEAN DEFAULT true"),
    ("alter_column", "book", "pages", {"type": "integer"}),
    ("rename_column", "book", "rating", "stars"),
    ("rename_column", "book", "title", "heading"),
    ("drop_column", "book", "pages"),
    ("add_constraint", "book", "modern", {"year": {"gt": 1900}}),
    ("drop_constraint", "book", "rated"),
    ("alter_table", "book", {"name": "diary.shelf.volume"}),
    ("alter_table", "book", {"folder": "Books", "partition": "{year}"}),
    ("drop_table", "paper"),
]
each_change = pytest.mark.parametrize("change", CHANGES, ids=lambda change: str(change[:3]))


@each_change
def test_undo_gives_the_same_bytes_back(library, change):
    rows = library.db.rows("SELECT *, path FROM book")
    migration = library.call(*change)["migration_id"]
    assert library.vault.files() != library.start
    library.call("undo_migration", migration)
    assert library.vault.files() == library.start
    assert library.db.rows("SELECT *, path FROM book") == rows


@each_change
def test_dry_run_plans_the_change_and_writes_nothing(library, change):
    has_options = change[0].startswith("alter")
    dry = (*change[:-1], {**change[-1], "dry_run": True}) if has_options else None
    planned = library.call(*(dry or (*change, {"dry_run": True})))
    assert library.vault.files() == library.start
    done = library.call(*change)
    keys = [key for key in done if key.startswith("planned_")]
    assert keys
    assert [planned[key] for key in keys] == [done[key] for key in keys]


@each_change
@pytest.mark.parametrize("ending", [["ROLLBACK"], ["ROLLBACK TO s", "COMMIT"]])
def test_rollback_takes_the_change_back(library, change, ending):
    rows = library.db.rows("SELECT *, path FROM book")
    library.db.execute("BEGIN")
    library.db.execute("SAVEPOINT s")
    library.call(*change)
    assert METASTORE in library.db.column("SELECT path FROM pending_changes")
    for statement in ending:
        library.db.execute(statement)
    assert library.vault.files() == library.start
    assert library.db.rows("SELECT *, path FROM book") == rows
    assert library.db.column("SELECT topic FROM paper") == ["language"]


def test_changes_in_one_transaction_see_each_other_and_make_one_version(library):
    library.db.execute("BEGIN")
    library.call("rename_column", "book", "rating", "stars")
    library.call("add_column", "book", "rating TEXT DEFAULT 'PG'")
    library.call("alter_table", "book", {"name": "volume"})
    library.db.execute("UPDATE volume SET stars = 4 WHERE title = '1984'")
    library.db.execute("COMMIT")
    assert library.db.rows("SELECT version, stars, rating FROM volume WHERE version >= 0") == [
        (0, 5, None),
        (0, 3, None),
        (1, 4, "PG"),
        (1, 3, "PG"),
    ]


def test_renamed_key_keeps_its_value_and_rules_and_views_follow(library):
    views = ["SELECT * FROM best", "SELECT * FROM top", "SELECT * FROM output"]
    before = [library.db.rows(view) for view in views]
    library.call("rename_column", "book", "RATING", "stars")
    library.changed_only(
        {
            NOVEL: [("Rating:   5", "stars:   5")],
            HAND_MADE: [("rating: +3", "stars: +3")],
            METASTORE: [
                ("{name: rating,", "{name: stars,"),
                ("{rating: {", "{stars: {"),
                ("Give {rating}", "Give {stars}"),
                ("[title, rating, by.name]", "[title, stars, by.name]"),
                ("order_by: -rating}", "order_by: -stars}"),
                ("{rating: Stars}", "{stars: Stars}"),
                ("[-rating, title]", "[-stars, title]"),
                ("max:book.rating", "max:book.stars"),
            ],
        }
    )
    assert [library.db.rows(view) for view in views] == before
    assert library.db.column("SELECT stars FROM book(0)") == [5, 3]


def test_patterns_and_generated_columns_follow_a_rename(library):
    library.call("rename_column", "book", "title", "heading")
    library.db.execute("INSERT INTO book(heading, year) VALUES ('Emma', 1815)")
    assert library.db.rows("SELECT path, label, body FROM book WHERE year = 1815") == [
        (f"{BOOKS}/Emma.md", "Emma (1815)", "# Emma\n")
    ]


def test_rules_of_other_tables_follow_a_rename_through_links(library):
    library.call("rename_column", "author", "kind", "role")
    library.changed_only(
        {
            ORWELL: [("kind:", "role:")],
            "datanotes/main/public/author/Warburg.md": [("kind:", "role:")],
            METASTORE: [
                ("{name: kind, type: enum, values: [nov", "{name: role, type: enum, values: [nov"),
                ("ref_where: {kind:", "ref_where: {role:"),
                ("novel: null}}", "novel: null}, target_column: role}"),
                ("by.kind", "by.role"),
            ],
        }
    )


def test_inverse_follows_a_rename(library):
    library.call("rename_column", "book", "editor", "edited by")
    library.db.execute("UPDATE book SET \"edited by\" = '[[Warburg]]' WHERE year = 1934")
    assert library.db.value("SELECT edited FROM author WHERE name = 'Warburg'") == (
        '["[[1984]]","[[Burmese Days]]"]'
    )


def test_old_problems_do_not_stop_a_rename(library):
    library.edit(NOVEL, "Rating:   5", "Rating: 9")
    library.edit(HAND_MADE, "rating: +3", "rating: great")
    library.call("rename_column", "book", "rating", "stars")
    assert library.db.rows("SELECT code, name FROM check_table") == [
        ("max", "stars"),
        ("type", "stars"),
    ]


def test_names_swap_through_a_third_and_the_past_follows(library):
    for old, new in [("rating", "spare"), ("pages", "rating"), ("spare", "pages")]:
        library.call("rename_column", "book", old, new)
    rows = library.db.rows("SELECT pages, rating FROM book WHERE version >= 0 AND year = 1949")
    assert rows == [(5, "328")] * 4


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (("rename_column", "book", "rating", "Shelf"), "1984.md': it has a key 'shelf' already"),
        (("rename_column", "book", "rating", "PAGES"), "already has a column 'pages'"),
        (("rename_column", "book", "rating", "table"), "cannot name a column"),
        (("rename_column", "book", "year", "date"), "from the base 'work'"),
        (("rename_column", "book", "id", "key"), "is the identity of the rows"),
        (("rename_column", "book", "nothing", "x"), "unknown column 'nothing'"),
        (("drop_column", "book", "rating"), "the CHECK rated of main.public.book"),
        (("drop_column", "book", "title"), "the filename of main.public.book"),
        (("drop_column", "book", "kind"), "the `ref_by` of main.public.book.mentor"),
        (("drop_column", "book", "editor"), "the `inverse` of main.public.author.edited"),
        (("drop_column", "author", "kind"), "the CHECK by_a_novelist of main.public.book"),
        (("drop_column", "author", "name"), "the view main.public.best"),
        (("drop_column", "paper", "year"), "from the base 'work'"),
        (("add_column", "book", "Year INT"), "already has a column 'year'"),
        (("add_column", "book", "isbn TEXT NOT NULL"), "Burmese Days.md"),
        (("add_column", "book", "shelf INT"), "1984.md"),
        (("add_column", "book", "code TEXT UNIQUE DEFAULT 'x'"), "unique"),
        (("alter_column", "book", "rating", {"max": 4}), "1984.md"),
        (("alter_column", "book", "title", {"type": "integer"}), "Burmese Days.md"),
        (("alter_column", "book", "year", {"min": 0}), "inherited from the base 'work'"),
        (("alter_column", "book", "by", {"ref": None}), "from the base 'work'"),
        (("alter_column", "book", "rating", {"pattern": "x"}), "pattern"),
        (("alter_column", "author", "kind", {"values": ["novelist"]}), "editor"),
        (("alter_column", "book", "rating", {}), "nothing to alter"),
        (("alter_table", "book", {"name": "author"}), "already exists"),
        (("alter_table", "book", {"name": "best"}), "a view named"),
        (("alter_table", "book", {"filename": "{kind}"}), "column 'kind' is empty"),
        (("alter_table", "book", {"folder": "datanotes/main/public/author/x"}), "belongs to"),
        (("alter_table", "author", {"exclude": "datanotes/main/public/author"}), "1984.md"),
        (("drop_table", "author"), "the `ref` of main.public.paper.by"),
    ],
)
def test_refusal_names_the_cause_and_changes_nothing(library, call, reason):
    library.refuses(reason, *call)


def test_note_with_a_broken_entry_stops_only_a_change_that_must_write_to_it(library):
    library.edit(NOVEL, "shelf: hall", "shelf: [hall")
    library.refuses("1984.md': line 11", "drop_column", "book", "pages")
    assert library.call("drop_column", "book", "mentor")["ok"]


def test_column_that_a_union_shares_is_not_split_by_a_rename(library):
    library.call("add_column", "paper", "pages TEXT")
    union = "          all:\n            query: {union: [{table: book}, {table: paper}], "
    library.edit(METASTORE, "        views:\n", f"        views:\n{union}columns: [pages]}}\n")
    library.refuses("the view main.public.all", "rename_column", "book", "pages", "size")


def test_dropped_key_leaves_the_notes_and_stays_in_history(library):
    library.call("drop_column", "book", "pages")
    library.changed_only(
        {
            NOVEL: [('pages: "328"\n', "")],
            HAND_MADE: [("pages: 300\n", "")],
            METASTORE: [("              - {name: pages, type: string}\n", "")],
        }
    )
    assert library.db.column("SELECT properties ->> 'pages' FROM book(0)") == ["328", 300]


def test_default_fills_only_the_rows_without_a_value(library):
    library.edit(HAND_MADE, "\n", "\r\n")
    library.call("add_column", "book", "shelf TEXT NOT NULL DEFAULT 'no'")
    assert library.vault.files()[NOVEL] == library.start[NOVEL]
    assert library.vault.read(HAND_MADE).endswith('(1934)\r\nshelf: "no"\r\n---\r\n')
    assert library.db.column("SELECT shelf FROM book(0)") == ["hall", None]


def test_plain_column_changes_no_note(library):
    answer = library.call("add_column", "book", {"name": "isbn", "type": "string"})
    assert answer["commits"][0]["operation"] == "ADD COLUMNS"
    assert "planned_edits" not in answer
    library.db.execute("UPDATE book SET isbn = '0052' WHERE year = 1949")
    assert library.db.column("SELECT isbn FROM book") == ["0052", None]


def test_computed_columns_are_filled(library):
    library.call(
        "add_column",
        "paper",
        [
            {"name": "cite", "type": "string", "generated": "{by}, {year}"},
            {"name": "doi", "type": "string", "dense": True},
            {"name": "file", "type": "string", "identity": "filename"},
            {"name": "made", "type": "date", "identity": "created"},
        ],
    )
    made = library.db.value("SELECT made FROM paper")
    assert library.vault.read("datanotes/main/public/paper/Politics.md").endswith(
        f"made: {made}\ncite: Orwell, 1946\ndoi: null\nfile: Politics\n---\n"
    )


def test_new_inverse_links_back_from_the_rows_that_exist(library):
    column = {"name": "wrote", "type": "list", "items": "link", "ref": "book", "inverse": "by"}
    library.call("add_column", "author", column)
    assert library.db.column("SELECT wrote FROM author") == [
        '["[[1984]]","[[Burmese Days]]"]',
        None,
    ]


def test_new_type_rewrites_only_the_values_that_need_it(library):
    library.call("alter_column", "book", "pages", {"type": "integer", "min": 1})
    library.changed_only(
        {
            NOVEL: [('pages: "328"', "pages: 328")],
            METASTORE: [("pages, type: string}", "pages, type: integer, min: 1}")],
        }
    )
    assert library.db.column("SELECT pages FROM book(0)") == [328, 300]


@pytest.mark.parametrize(
    ("declared", "written", "keys", "expected"),
    [
        ("INT", "4", {"type": "string"}, '"4"'),
        ("TEXT", "yes", {"type": "boolean"}, "true"),
        ("BOOLEAN", "true", {"type": "integer"}, "1"),
        ("TEXT", "3 October 2026", {"type": "date"}, "2026-10-03"),
        ("DATE", "2026-10-03", {"type": "datetime"}, "2026-10-03T00:00:00"),
        ("TEXT", "Orwell", {"type": "link", "ref": "author"}, '"[[Orwell]]"'),
        ("LIST", "[Orwell]", {"items": "link"}, '["[[Orwell]]"]'),
        ("LIST", "[one]", {"type": "string"}, "one"),
        ("INT", "4", {"type": "list"}, "\n  - 4"),
        ("TEXT", "Low", {"type": "enum", "values": ["low"]}, "low"),
        ("ENUM('a')", "a", {"type": "string"}, "a"),
    ],
)
def test_values_are_converted(library, declared, written, keys, expected):
    library.call("create_table", "t", f"v {declared}", {"folder": "T"})
    library.vault.write("T/a.md", f"---\nv: {written}\n---\n")
    library.call("alter_column", "t", "v", keys)
    assert library.vault.read("T/a.md") == f"---\nv: {expected}\n---\n".replace(" \n", "\n")


def test_notes_are_renamed_when_the_values_in_their_names_change(library):
    library.call("alter_table", "book", {"filename": "{label}"})
    library.call("alter_column", "book", "label", {"generated": "{year} {title}"})
    paths = [f"{BOOKS}/1934 Burmese Days.md", f"{BOOKS}/1949 1984.md"]
    assert library.db.column("SELECT path FROM book") == paths
    assert library.db.value("SELECT edited FROM author WHERE kind = 'editor'") == (
        '["[[1949 1984]]"]'
    )


def test_block_rule_keeps_its_comments_and_order_through_a_rename(library):
    lines = ["rated:", "# why", "rating:  # first", "  gte: 2", "year: {gt: 0}  # last"]
    rule = ("\n" + " " * 16).join(lines)
    old = "rated: {or: [{rating: {exists: false}}, {rating: {gte: 2}}]}"
    library.edit(METASTORE, old, rule)
    library.call("rename_column", "book", "rating", "stars")
    assert rule.replace("rating", "stars") in library.vault.read(METASTORE)


def test_inherited_column_takes_a_description_of_its_own(library):
    library.call("alter_column", "book", "year", {"description": "First printed"})
    query = "SELECT description FROM describe_table(?) WHERE name = 'year'"
    assert [library.db.value(query, table) for table in ("book", "paper")] == [
        "First printed",
        None,
    ]


def test_renamed_table_takes_its_notes_links_and_history_along(library):
    output = library.db.rows("SELECT * FROM output")
    library.call("alter_table", "book", {"name": "volume"})
    claim = [("table: main.public.book", "table: main.public.volume")]
    library.changed_only(
        {
            NOVEL: claim,
            LOST: claim,
            ORWELL: [("public/book/", "public/volume/")],
            METASTORE: [
                ("          book:", "          volume:"),
                ("ref: book", "ref: main.public.volume"),
                ("table: book", "table: main.public.volume"),
                ("on: {name: by}}", "on: {name: by}, as: book}"),
            ],
        },
        {path: path.replace("/book/", "/volume/") for path in (NOVEL, HAND_MADE, LOST)},
    )
    assert library.db.rows("SELECT * FROM output") == output
    assert library.db.column("SELECT path FROM volume(0)") == [NOVEL, HAND_MADE]
    assert library.db.rows("SELECT version, operation FROM describe_history('volume')")[0] == (
        1,
        "ALTER TABLE",
    )


def test_table_moves_to_another_schema_with_its_comments(library):
    library.call("alter_table", "author", {"name": "people.author"})
    assert library.vault.read(METASTORE).count("# no poets yet") == 1
    assert "ref: main.people.author}  # who wrote it" in library.vault.read(METASTORE)
    assert library.db.column("SELECT path FROM author")[0].endswith("main/people/author/Orwell.md")
    assert library.db.rows("SELECT * FROM check_table") == []


def test_chosen_folder_stays_when_its_table_is_renamed(library):
    library.call("alter_table", "book", {"folder": "Books"})
    library.call("alter_table", "book", {"name": "volume"})
    assert library.db.column("SELECT path FROM volume") == [
        "Books/1984.md",
        "Books/Burmese Days.md",
    ]
    assert "main.public.volume" in library.vault.read("Books/_archive/Lost.md")


def test_new_patterns_move_rows_and_links_follow(library):
    paths = "SELECT substr(path, 28) FROM book"
    library.call("alter_table", "book", {"filename": "{by}", "partition": "{year}"})
    assert library.db.column(paths) == ["1934/Orwell.md", "1949/Orwell.md"]
    library.call("alter_table", "book", {"partition": None})
    assert library.db.column(paths) == ["Orwell-2.md", "Orwell.md"]
    library.call("alter_table", "book", {"filename": None})
    assert library.db.column(paths) == ["1984.md", "Burmese Days.md"]
    targets = "SELECT target_path FROM list_links WHERE path = ?"
    assert library.db.column(targets, ORWELL) == [NOVEL, HAND_MADE]
    assert library.db.rows("SELECT * FROM check_table") == []


def test_tables_are_listed_without_a_version_when_there_is_no_store(vault, store_home):
    store_home.write_text("not a folder")
    assert Library(vault).db.rows("SELECT sql_name, row_count, version FROM list_tables") == [
        ("author", 2, None),
        ("book", 2, None),
        ("paper", 1, None),
    ]


def test_setting_an_option_to_what_it_is_writes_nothing(library):
    assert "migration_id" not in library.call("alter_table", "book", {"filename": "{title}"})
    assert library.vault.files() == library.start


def test_dropped_table_is_archived_and_can_be_restored(library):
    paper = "datanotes/main/public/paper/"
    library.call("drop_table", "paper")
    assert (
        library.vault.files()[paper + "_archive/Politics.md"]
        == (library.start[paper + "Politics.md"])
    )
    assert library.db.rows("SELECT * FROM check_table") == []
    assert library.db.column("SELECT sql_name FROM list_tables") == ["author", "book"]
    library.mark()
    library.refuses("history of a dropped table", "alter_table", "book", {"name": "paper"})
    library.call("restore_table", "paper", "0")
    assert library.db.rows("SELECT topic, path FROM paper") == [("language", paper + "Politics.md")]


def test_table_with_an_archive_elsewhere_can_be_dropped(library):
    library.edit(METASTORE, "paper:\n", "paper:\n            options: {archive: Old/papers}\n")
    library.vault.write("Old/papers/Draft.md", "---\ntable: paper\n---\n")
    library.call("drop_table", "paper")
    assert library.db.column("SELECT name FROM list_notes WHERE folder = 'Old/papers'") == [
        "Draft",
        "Politics",
    ]


def test_table_that_a_row_links_to_is_not_dropped(library):
    library.call("add_column", "book", "cites LINK DEFAULT '[[Politics]]'")
    library.mark()
    library.refuses("Politics", "drop_table", "paper")
