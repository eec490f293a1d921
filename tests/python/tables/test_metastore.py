"""The metastore's format: what it declares, what makes it broken, and which notes are rows."""

import re
import sqlite3

import pytest
import yaml
from support.cinema import ID, column, metastore, note

HEAD = "catalogs:\n  main:\n    schemas:\n      public:\n        tables:\n          item:\n"
COLUMN = HEAD + "            columns:\n              - {name: a, type: string}\n              - "
OPTION = (
    HEAD + "            columns: [{name: a, type: string}]\n            options:\n              "
)

# The last line of each is the one at fault.
BROKEN = [
    ("- a list", "must be a map"),
    ("id: a\nid: b", "the key 'id' is repeated"),
    ("config:\n  timezone: Mars/Olympus", "unknown timezone"),
    ("config:\n  history: perhaps", "'perhaps' is not a boolean"),
    ("config:\n  archive_folder: a/b", "one folder name"),
    ("catalogs:\n  system: {}", "'system' is reserved"),
    ("catalogs:\n  Main: {}", "not a valid name"),
    ("bases:\n  a: {bases: [nobody]}", "unknown base 'nobody'"),
    ("bases:\n  a: {bases: [b]}\n  b: {bases: [a]}", "the bases form a cycle"),
    (HEAD + "            extends: [a]", "use 'bases'"),
    (HEAD + "            columns: {a: string}", "must be a list"),
    (COLUMN + "{name: b, type: text}", "unknown type 'text'"),
    (COLUMN + "{name: b}", "needs a 'type'"),
    (COLUMN + "{type: string}", "needs a 'name'"),
    (COLUMN + '{name: "b\\n", type: string}', "control characters"),
    (COLUMN + "{name: A, type: string}", "duplicate column 'A'"),
    (COLUMN + "{name: b, type: string, nullable: true}", "use 'required'"),
    (COLUMN + "{name: b, type: enum}", "needs a list of 'values'"),
    (COLUMN + "{name: b, type: string, min: 1}", "cannot have 'min'"),
    (COLUMN + "{name: b, type: integer, min: 2, max: 1}", "above its max"),
    (COLUMN + "{name: b, type: number, step: 0}", "above zero"),
    (COLUMN + "{name: b, type: list, unique: true}", "cannot have 'unique'"),
    (COLUMN + "{name: b, type: integer, default: many}", "'many' is not an integer"),
    (COLUMN + "{name: b, type: integer, max: 5, default: 6}", "between its min and max"),
    (COLUMN + "{name: b, type: string, default: '{now}'}", "dates and datetimes"),
    (COLUMN + "{name: b, type: string, generated: a, default: x}", "cannot have a default"),
    (COLUMN + "{name: b, type: integer, identity: uuid}", "cannot have 'identity'"),
    (OPTION + "filename: {a}", "put it in quotes"),
    (OPTION + "filename: '{b}'", "names 'b'"),
    (OPTION + "filename: '../{a}'", "outside the vault"),
    (OPTION + "folder: /etc", "outside the vault"),
    (OPTION + "archive: ../gone", "outside the vault"),
    (OPTION + "archive: datanotes/main", "would hold all of its rows"),
    (OPTION + "folder: .obsidian", "'.obsidian' is hidden"),
]


@pytest.mark.parametrize(("text", "reason"), BROKEN)
def test_a_broken_metastore_names_its_line_and_the_reason(vault, text, reason):
    vault.write_metastore(text + "\n")
    place = f"datanotes/metastore.yaml:{len(text.splitlines())}: "
    with pytest.raises(sqlite3.Error, match=f"{place}.*{re.escape(reason)}"):
        vault.connect()


BASES = {
    "stamped": {"columns": [column("added", "date"), column("see", "link", ref="self")]},
    "left": {"bases": ["stamped"], "columns": [column("l")]},
    "right": {"bases": ["stamped"], "columns": [column("r")]},
}


def test_inherited_columns_come_first_and_once(vault):
    own = [column("title"), {"name": "added", "dense": True}, ID]
    item = {"bases": ["left", "right"], "options": {"filename": "{title}"}, "columns": own}
    vault.write_metastore(metastore({"item": item}, bases=BASES))
    db = vault.connect()
    db.execute("INSERT INTO item(title) VALUES ('a')")
    names = [name for name, *_ in db.execute("SELECT * FROM item").description]
    assert names == ["added", "see", "l", "r", "title"]
    assert "\nadded: null\n" in vault.read("datanotes/main/public/item/a.md")


def test_an_inherited_column_keeps_its_type(vault):
    item = {"bases": ["left"], "columns": [column("added", "string")]}
    vault.write_metastore(metastore({"item": item}, bases=BASES))
    with pytest.raises(sqlite3.Error, match="inherited from the base 'stamped'"):
        vault.connect()


@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        (column("b", pattern="^x"), "declares 'pattern'"),
        (column("b", "link", ref="dropped"), "unknown table 'dropped'"),
        (column("b", "link", ref="self", inverse="a"), "the inverse of column 'b'"),
        (column("b", generated="a + 1"), "cannot be computed"),
    ],
)
def test_a_table_that_declares_what_is_not_enforced_reads_but_refuses_writes(vault, odd, reason):
    plain = {"options": {"filename": "{a}"}, "columns": [column("a")]}
    vault.write_metastore(metastore({"item": {"columns": [column("a"), odd]}, "other": plain}))
    vault.write("a.md", note(table="item", a="x"))
    db = vault.connect()
    assert db.column("SELECT a FROM item") == ["x"]
    with pytest.raises(sqlite3.Error, match=reason):
        db.execute("UPDATE item SET a = 'y'")
    db.execute("INSERT INTO other VALUES ('fine')")


def test_a_packed_table_refuses_reads(vault):
    item = {"options": {"pack": "month"}, "columns": [column("a")]}
    vault.write_metastore(metastore({"item": item}))
    with pytest.raises(sqlite3.Error, match="'item' has packed rows"):
        vault.connect().rows("SELECT * FROM item")


def test_a_note_is_a_row_by_its_table_key_or_else_its_deepest_folder(vault):
    def table(folder, **options):
        return {"options": {"folder": folder, **options}, "columns": [column("a")]}

    tables = {"book": table("Books", exclude="Books/drafts"), "poem": table("Books/Poems")}
    document = yaml.safe_load(metastore(tables))
    document["catalogs"]["work"] = {
        "schemas": {
            "one": {"tables": {"book": table("One"), "task": table("Tasks")}},
            "two": {"tables": {"task": table("More")}},
        }
    }
    vault.write_metastore(yaml.safe_dump(document))
    notes = {
        "Books/plain.md": ("no front matter", "main.public.book"),
        "Books/deep/er/a.md": (note(table=None), "main.public.book"),
        "Books/Poems/a.md": ("", "main.public.poem"),
        "Books/Poems/_archive/a.md": ("", None),
        "Books/_archive/a.md": (note(table="book"), None),
        "Books/drafts/a.md": (note(table="book"), None),
        "Books/guest.md": (note(table="poem"), "main.public.poem"),
        "Books/unknown.md": (note(table="novel"), None),
        "Bookshelf/a.md": ("", None),
        "bare.md": (note(Table=" book "), "main.public.book"),
        "two parts.md": (note(table="one.book"), "work.one.book"),
        "full.md": (note(table="work.two.task"), "work.two.task"),
        "ambiguous.md": (note(table="task"), None),
        "list.md": (note(table=["book"]), None),
    }
    for path, (text, _) in notes.items():
        vault.write(path, text)
    db = vault.connect()
    assert dict(db.rows("SELECT path, table_name FROM list_notes")) == {
        path: owner for path, (_, owner) in notes.items()
    }
    unknown = db.column("SELECT path FROM check_table() WHERE code = 'unknown_table' ORDER BY 1")
    assert unknown == ["Books/unknown.md", "ambiguous.md", "list.md"]


def test_columns_may_have_spaces_and_accents_and_a_filename_needs_no_key(vault):
    columns = [column("name", identity="filename"), column("Année de sortie", "integer")]
    vault.write_metastore(metastore({"item": {"options": {"folder": "."}, "columns": columns}}))
    vault.write("One.md", "---\nANNE\u0301E DE SORTIE: 1922\nname: Other\n---\n")
    assert vault.connect().rows("SELECT * FROM item") == [("One", 1922)]


INPUTS = {
    "title": (column("title"), "Up:  down"),
    "none": (column("none"), None),
    "at": (column("at", "datetime"), "2026-01-31T23:30:00-05:00"),
    "due": (column("due", "date"), "2026-01-05"),
    "who": (column("who", "list", items="link"), '["[[day/Ada|her]]"]'),
    "laps": (column("laps", "json"), '[{"s": 0.1, "k": "a"}, {"s": 0.2, "k": "b"}, {"k": "b"}]'),
}


def insert_inputs(vault, *columns, **options):
    inputs = [entry for entry, _ in INPUTS.values()]
    item = {"options": {"filename": "x", **options}, "columns": inputs + list(columns)}
    day = {"options": {"folder": "day"}, "columns": [column("a")]}
    vault.write_metastore(metastore({"item": item, "day": day}))
    vault.write("day/Ada.md", "")
    db = vault.connect()
    names = ", ".join(f'"{name}"' for name in INPUTS)
    values = [value for _, value in INPUTS.values()]
    db.execute(f"INSERT INTO item({names}) VALUES (?, ?, ?, ?, ?, ?)", values)
    return db


@pytest.mark.parametrize(
    ("kind", "expression", "value"),
    [
        ("string", "title", "Up:  down"),
        ("string", "path", "datanotes/main/public/item/x.md"),
        ("date", "date(at)", "2026-01-31"),
        ("date", "date(at) + 1", "2026-02-01"),
        ("string", "{title} ({none}) [{who}] {at:DD/MM}", "Up: down [her] 31/01"),
        ("string", "{none}", None),
        ("string", "{min(at, due):YYYY-MM-DD} {coalesce(none, due)}", "2026-01-05 2026-01-05"),
        ("link", "link({at:YYYY-MM-DD})", "[[day/2026-01-31|2026-01-31]]"),
        ("link", "link({at:YYYY}-{none})", None),
        ("integer", "count(laps)", 3),
        ("integer", 'count(laps.s, k = "b")', 1),
        ("number", "sum(laps.s)", 0.3),
        ("number", "sum(laps.s, s > 1)", 0),
        ("number", "avg(laps.s, s > 1)", None),
        ("number", "max(laps.s, k != 'b')", 0.1),
    ],
)
def test_a_generated_column_is_computed_on_write(vault, kind, expression, value):
    ref = {"ref": "day"} if kind == "link" else {}
    db = insert_inputs(vault, column("made", kind, generated=expression, **ref))
    assert db.value("SELECT made FROM item") == value


def test_patterns_place_a_new_note(vault):
    db = insert_inputs(vault, partition="{at:YYYY/MM}", filename="{at:DD[T]HH:mm} {title} {who}")
    expected = "datanotes/main/public/item/2026/01/31T23-30 Up- down Ada.md"
    assert db.value("SELECT path FROM item") == expected


def test_tables_that_share_a_folder_are_told_apart_by_the_table_key(vault):
    shared = {"options": {"folder": "Media"}, "columns": [column("a")]}
    vault.write_metastore(metastore({"book": shared, "film": shared}))
    vault.write("Media/Dune.md", "---\ntable: book\n---\n")
    vault.write("Media/Faust.md", "---\ntable: film\n---\n")
    vault.write("Media/Emma.md", "")
    vault.write("Media/_archive/Old.md", "")
    db = vault.connect()
    assert db.column("SELECT path FROM book") == ["Media/Dune.md"]
    assert db.column("SELECT path FROM film") == ["Media/Faust.md"]
    [(path, message)] = db.rows("SELECT path, message FROM check_table() WHERE path LIKE '%.md'")
    assert path == "Media/Emma.md" and "several tables share its folder" in message
    with pytest.raises(sqlite3.IntegrityError, match="have the same folder"):
        db.rows("UPDATE film SET a = 'x'")


def test_a_bare_date_in_a_datetime_column_is_its_first_instant(vault):
    table = {"options": {"folder": "Log"}, "columns": [column("at", "datetime")]}
    vault.write_metastore(metastore({"log": table}))
    vault.write("Log/typed.md", "---\nat: 2031-04-09\n---\n")
    db = vault.connect()
    assert db.column("SELECT at FROM log WHERE at < '2031-04-09 00:01'") == ["2031-04-09T00:00:00"]
    assert db.rows("SELECT * FROM check_table()") == []
    db.rows("UPDATE log SET at = '2031-04-09'")
    assert vault.read("Log/typed.md") == "---\nat: 2031-04-09\n---\n"
    db.rows("INSERT INTO log(path, at) VALUES ('Log/new', date('2031-04-10'))")
    assert "\nat: 2031-04-10T00:00:00\n" in vault.read("Log/new.md")


def test_an_excluded_dot_folder_harms_nothing(vault):
    options = {"folder": "Log", "exclude": [".trash", "Log/.old/", "./Log/drafts"]}
    vault.write_metastore(metastore({"log": {"options": options, "columns": [column("a")]}}))
    vault.write("Log/a.md", "")
    vault.write("Log/drafts/b.md", "")
    assert vault.connect().column("SELECT path FROM log") == ["Log/a.md"]


def test_a_pack_without_its_option_is_a_problem(vault):
    vault.write_metastore(metastore({"log": {"columns": [column("a")]}}))
    pack = "---\npack: main.public.log\nkey: 2031-04\n---\n## one\na:: x\n"
    vault.write("datanotes/main/public/log/2031-04.md", pack)
    assert "unpack_rows" in vault.connect().value("SELECT message FROM check_table('log')")


def test_an_average_with_other_last_digits_is_right(vault):
    columns = [
        column("a"),
        column("laps", "json"),
        column("mean", "number", generated="avg(laps.s)"),
    ]
    vault.write_metastore(metastore({"log": {"options": {"folder": "Log"}, "columns": columns}}))
    front = "---\nlaps: [{s: 1}, {s: 1}, {s: 8}]\nmean: 3.3333333333333335\n"
    vault.write("Log/a.md", front + "---\n")
    db = vault.connect()
    assert db.rows("SELECT * FROM check_table()") == []
    db.rows("UPDATE log SET a = 'x'")
    assert vault.read("Log/a.md") == front + "a: x\n---\n"
