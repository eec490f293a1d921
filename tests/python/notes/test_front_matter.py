"""Front matter as other tools and hurried people write it: read, or named as a problem."""

import json
import sqlite3

import pytest
import yaml

UNUSABLE = {
    "toml": ('+++\ntitle = "Kiln"\n+++\nText\n', "is TOML"),
    "toml_crlf_bom": ('\ufeff+++\r\ntitle = "Kiln"\r\n+++\r\n', "is TOML"),
    "toml_in_dashes": ('---toml\ntitle = "Kiln"\n---\n', "is TOML"),
    "json": ('{\n  "title": "Kiln"\n}\nText\n', "is JSON"),
    "json_on_one_line": ('{"title": "Kiln"}\nText\n', "is JSON"),
    "json_in_semicolons": (';;;\n"title": "Kiln"\n;;;\n', "is JSON"),
    "below_a_field": ("title:: St. Elm\n---\nrank: 1\n---\nText\n", "does not start the note"),
    "below_a_heading": ("# Kiln\n\n---\ntags:\n  - a\n---\n", "does not start the note"),
    "below_a_script": ("<%* tp.file.move('x') %>\n---\nrank: 1\n---\n", "does not start the note"),
    "below_text_with_a_comment": ("Hi\n---\n# mine\nrank: 1\n---\n", "does not start the note"),
    "below_text_and_broken": ("Hi\n---\nrank: @1\nb: c: d\n---\n", "does not start the note"),
    "toml_below_a_comment": ("<!-- c -->\n+++\nrank = 1\n+++\u00a0\n", "is TOML"),
    "json_packed": ('{"a": 1,\n "b": 2}\nText\n', "is JSON"),
    "more_on_the_first_line": ("--- # c\nrank: 1\n---\n", "holds more than '---'"),
    "named_yaml": ("---yaml\nrank: 1\n---\n", "holds more than '---'"),
    "below_a_blank": ("\n---\nrank: 1\n---\n", "remove the blank space"),
    "no_break_space": ("---\u00a0\nrank: 1\n---\nText\n", "invisible character U+00A0"),
    "zero_width_space": ("\u200b---\nrank: 1\n---\nText\n", "invisible character U+200B"),
    "two_boms": ("\ufeff\ufeff---\nrank: 1\n---\n", "invisible character U+FEFF"),
    "on_the_closing_line": ("---\nrank: 1\n---\u200e\nText\n\n---\n", "invisible character U+200E"),
    "conflict_inside": (
        "---\n<<<<<<< HEAD\nrank: 1\n=======\nrank: 2\n>>>>>>> b (fix: rank)\n---\n",
        "merge conflict",
    ),
    "conflict_around": (
        "<<<<<<< HEAD\n---\nrank: 1\n---\n=======\n---\nrank: 2\n---\n>>>>>>> b\n",
        "merge conflict",
    ),
}


@pytest.mark.parametrize(("text", "cause"), UNUSABLE.values(), ids=UNUSABLE)
def test_front_matter_that_cannot_be_used_is_named_and_gains_no_second_block(vault, text, cause):
    vault.write("n/a.md", text)
    db = vault.connect()
    db.rows("""SELECT create_table('t', 'rank INT', '{"folder": "n"}')""")
    assert any(cause in message for message in db.column("SELECT message FROM check_table('t')"))
    for write in (
        "UPDATE t SET rank = 3",
        "UPDATE list_notes SET properties = json_set(properties, '$.rank', 3)",
    ):
        with pytest.raises(sqlite3.IntegrityError, match="'n/a.md': .*OR IGNORE"):
            db.rows(write)
    db.rows("UPDATE t SET path = 'n/b.md', body = body || 'More'")
    assert vault.read("n/b.md") == text + "More"


@pytest.mark.parametrize(
    "text",
    [
        "Intro\n\n---\n\nNote: a thought\n\n---\n",
        "Intro\n---\nA sentence, no entry.\n---\n",
        "Write this:\n```yaml\n---\nrank: 1\n---\n```\n",
        "Write this:\n\n    ---\n    rank: 1\n    ---\n",
        "Text\n\n---\nSource: https://example.org\n\n---\n",
        "# Day\n---\nmood:: good\n---\n",
        "+++ b/file.c\n",
        "{{date}}\n",
        "{ not: json }\n",
    ],
)
def test_prose_that_resembles_front_matter_is_a_body(vault, text):
    vault.write("a.md", text)
    db = vault.connect()
    assert db.rows("SELECT * FROM check_table") == []
    db.rows("UPDATE list_notes SET properties = '{\"k\":1}'")
    assert vault.read("a.md") == "---\nk: 1\n---\n" + text


def test_a_new_body_mends_a_front_matter_that_had_slipped(vault):
    vault.write("a.md", "\n---\nn: 1\n---\nhi\n")
    db = vault.connect()
    db.rows("UPDATE list_notes SET body = ltrim(body, char(10))")
    assert vault.read("a.md") == "---\nn: 1\n---\nhi\n"
    assert db.rows("SELECT properties, body FROM list_notes") == [('{"n":1}', "hi\n")]


def test_a_broken_entry_blocks_only_other_writes_to_the_front_matter(vault):
    front = "---\naliases:\n- @bob\nsee: a: b\nrank: 1\n---\n"
    db = vault.connect()
    db.rows("SELECT create_table('t', 'aliases LIST, see TEXT, rank INT')")
    vault.write("datanotes/main/public/t/Bob.md", front + "hi\n")
    with pytest.raises(sqlite3.IntegrityError, match="the entry 'aliases' cannot be read"):
        db.rows("UPDATE t SET rank = 2")
    db.rows("UPDATE t SET body = 'ho', path = 'datanotes/main/public/t/Rob.md'")
    assert vault.read("datanotes/main/public/t/Rob.md") == front + "ho"
    db.rows("UPDATE t SET see = 'a: b'")
    assert db.column("SELECT name FROM check_table") == ["aliases"]
    db.rows("UPDATE t SET aliases = '@bob'")
    assert db.rows("SELECT *, (SELECT count(*) FROM check_table) FROM t") == [
        ('["@bob"]', "a: b", 1, 0)
    ]


def test_a_refusal_of_many_notes_is_short_and_names_the_way_round(vault):
    for number in range(40):
        vault.write(
            f"n/{number}.md", "---\nn: 1\n---\n" if number % 2 else "---\na: @x\nn: 1\n---\n"
        )
    db = vault.connect()
    db.rows("SELECT adopt_rows('n', 't')")
    with pytest.raises(sqlite3.IntegrityError, match="the first 5 of 20 problems") as refusal:
        db.rows("SELECT rename_column('t', 'n', 'm')")
    assert len(str(refusal.value)) < 500
    with pytest.raises(sqlite3.IntegrityError, match="'n/0.md': line 2: .* write OR IGNORE"):
        db.rows("UPDATE t SET n = 2")
    db.rows("UPDATE OR IGNORE t SET n = 2")
    assert db.value("SELECT sum(n = 2) FROM t") == 20


SHARED = "created: &id001 2031-04-09\nupdated: *id001\nseen: *id001\na: &id002\n- x\nb: *id002\n"


@pytest.mark.parametrize(
    ("key", "value", "old", "new"),
    [
        ("seen", "2032-01-01", "seen: *id001", "seen: 2032-01-01"),
        (
            "created",
            "2032-01-01",
            "&id001 2031-04-09\nupdated: *id001\nseen: *id001",
            "2032-01-01\nupdated: 2031-04-09\nseen: 2031-04-09",
        ),
        ("a", ["x", "y"], "a: &id002\n- x\nb: *id002", "a:\n- x\n- y\nb: [x]"),
        ("b", ["z"], "a: &id002\n- x\nb: *id002", "a:\n- x\nb: [z]"),
        ("c", 1, "b: *id002\n", "b: *id002\nc: 1\n"),
    ],
)
def test_a_write_to_a_shared_value_changes_one_entry(vault, key, value, old, new):
    vault.write("a.md", f"---\n{SHARED}---\n")
    db = vault.connect()
    before = json.loads(json.dumps(yaml.safe_load(SHARED), default=str))
    assert json.loads(db.value("SELECT properties FROM list_notes")) == before
    db.rows(
        "UPDATE list_notes SET properties = json_set(properties, ?, json(?))",
        f"$.{key}",
        json.dumps(value),
    )
    assert json.loads(db.value("SELECT properties FROM list_notes")) == before | {key: value}
    assert vault.read("a.md").replace('"y"', "y") == f"---\n{SHARED.replace(old, new)}---\n"


def test_a_broken_entry_costs_no_shared_value(vault):
    vault.write("a.md", "---\na: &id001 [é]\nc: bäd: x\nb: *id001\n---\n")
    db = vault.connect()
    assert db.value("SELECT properties FROM list_notes") == '{"a":["é"],"b":["é"]}'
    db.rows("UPDATE list_notes SET properties = json_set(properties, '$.c', 'good')")
    assert vault.read("a.md") == "---\na: &id001 [é]\nc: good\nb: *id001\n---\n"


def test_aliases_that_stand_for_a_vast_tree_are_a_problem(vault):
    lines = [f"k{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    vault.write("a.md", "\n".join(["---", "k0: &a0 [x]", *lines, "last: *a12", "n: 1", "---"]))
    db = vault.connect()
    assert db.value("SELECT properties FROM list_notes") == '{"n":1}'
    assert db.value("SELECT count(*) FROM check_table") > 0


@pytest.mark.parametrize(
    ("front", "properties"),
    [
        ("state\u00a0: open", {"state": "open"}),
        ("\u200bstate\u200b: open", {"state": "open"}),
        ("ref: 18446744073709551615", {"ref": "18446744073709551615"}),
        ("ref: [9223372036854775807]", {"ref": [9223372036854775807]}),
        ("table: 7", {"table": 7}),
        ("table: kitchen", {"table": "kitchen"}),
        ("n: # none yet", {"n": None}),
    ],
)
def test_front_matter_reads_as_it_looks(vault, front, properties):
    vault.write("a.md", f"---\n{front}\n---\n")
    db = vault.connect()
    assert json.loads(db.value("SELECT properties FROM list_notes")) == properties
    assert db.rows("SELECT * FROM check_table") == []
    db.rows("UPDATE list_notes SET properties = json_set(properties, '$.k', 1)")
    assert vault.read("a.md") == f"---\n{front}\nk: 1\n---\n"


@pytest.mark.parametrize(
    ("front", "message"),
    [
        ("tags: #moss #fern", "'#moss #fern' under 'tags' is a comment"),
        ("color: #fa0", "'#fa0' under 'color' is a comment"),
        ("tags:\n  - #moss", "'#moss' under 'tags' is a comment"),
        ("k: {?a: 1}", "a leading '?'"),
        ("k: [?a]", "a leading '?'"),
        ("\u00a0\u00a0k: 1", "no-break space"),
    ],
)
def test_a_value_that_yaml_would_lose_is_a_problem(vault, front, message):
    vault.write("a.md", f"---\n{front}\n---\n")
    assert message in vault.connect().value("SELECT message FROM check_table")


@pytest.mark.parametrize(
    ("items", "tags", "after"),
    [
        (["#moss", "fern"], ["fern", "new"], ["#moss", "fern", "new"]),
        (["fern", "#moss", "oak"], ["oak"], ["#moss", "oak"]),
        (["fern", "#moss"], ["fern", "new"], ["fern", "#moss", "new"]),
        (["#moss", "#ivy"], ["new"], ["#moss", "#ivy", "new"]),
    ],
)
def test_a_write_to_a_list_keeps_its_hash_items(vault, items, tags, after):
    def note(items):
        return "---\ntags:\n" + "".join(f"  - {item}\n" for item in items) + "---\n"

    vault.write("n/a.md", note(items))
    db = vault.connect()
    db.rows("SELECT adopt_rows('n', 't')")
    db.rows("UPDATE t SET tags = ?", json.dumps(tags))
    assert vault.read("n/a.md") == note(after)


@pytest.mark.parametrize("front", ["tags: moss, fern", "Tags: moss fern", 'tags: "moss,fern,"'])
def test_tags_on_one_line_are_several(vault, front):
    vault.write("n/a.md", f"---\n{front}\naliases: Smith, Jo\n---\n")
    db = vault.connect()
    db.rows("SELECT adopt_rows('n', 't')")
    assert db.rows("SELECT tags, aliases FROM t") == [('["moss","fern"]', '["Smith, Jo"]')]


def test_a_boolean_stays_one_when_sql_says_true_or_false(vault):
    vault.write("a.md", "---\ndone: true\nn: 1\nin: {a: false}\n---\n")
    vault.connect().rows(
        "UPDATE list_notes SET properties = "
        "json_set(properties, '$.done', false, '$.n', false, '$.in.a', true)"
    )
    assert vault.read("a.md") == "---\ndone: false\nn: 0\nin: {a: true}\n---\n"


def test_a_table_key_that_could_name_no_table_is_a_property(vault):
    vault.write("guests/Ada.md", "---\ntable: 7\nseat: 2\n---\n")
    db = vault.connect()
    db.rows("SELECT adopt_rows('guests', 'guest')")
    assert db.rows("SELECT seat, properties ->> 'table' FROM guest") == [(2, 7)]
    with pytest.raises(sqlite3.IntegrityError, match="the key 'table', which holds something else"):
        db.rows("UPDATE guest SET path = 'Ada.md'")
    db.rows("SELECT clone_table('guest', 'copy')")
    assert db.rows("SELECT seat, properties ->> 'table' FROM copy") == [(2, 7)]
