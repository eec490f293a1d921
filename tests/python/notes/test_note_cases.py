"""Notes as people really save them read rightly, and a write changes only what it must."""

import sqlite3

import pytest
from support.item_table import DATA, FOLDER, item_note, open_items


@pytest.mark.parametrize("case", DATA["cases"], ids=lambda case: case["name"])
def test_note_reads_and_is_written_as_the_case_says(vault, case):
    whole = item_note if "front" in case else str
    note = whole(case.get("front", case.get("note")))
    db = open_items(vault, {"a.md": note})

    read = case.get("read", {})
    assert db.value("SELECT path FROM item") == "a.md"
    assert {column: db.value(f'SELECT "{column}" FROM item') for column in read} == read
    problems = db.column("SELECT message FROM check_table('item')")
    assert len(problems) == case["problems"], problems
    assert case.get("says", "") in "\n".join(problems)
    assert vault.read("a.md") == note
    if "set" not in case:
        return

    update = "UPDATE item SET " + ", ".join(f'"{column}" = ?' for column in case["set"])
    if case.get("refused"):
        with pytest.raises(
            sqlite3.IntegrityError, match=r"nothing was written: 'a\.md': line \d+: "
        ):
            db.rows(update, *case["set"].values())
        assert vault.read("a.md") == note
    else:
        db.rows(update, *case["set"].values())
        assert vault.read("a.md") == whole(case["after"])


# For each column, what is written and what it reads as. None is a problem.
FORMS = {
    "title": {"0052": "0052", "true": "true", "1.10": "1.10", "'null'": "null", "[a, b]": None},
    "rank": {
        **{'"4"': 4, "3.0": 3, "+4": 4, "007": 7, "-0": 0, "1e3": 1000, "0x1F": 31},
        **{"9223372036854775807": 2**63 - 1, "-9223372036854775808.0": -(2**63)},
        **dict.fromkeys(["9223372036854775808", "3.5", "1,000", "1_000", "1 000", "true", "+-4"]),
        **dict.fromkeys(["9007199254740992.5", "1e30", "4 stars", "12:30", ".inf"]),
    },
    "weight": {
        **{"4": 4.0, "'.5'": 0.5, "+1.": 1.0, "-1.5E-3": -0.0015, "007": 7.0},
        **dict.fromkeys([".inf", "-.inf", ".nan", "inf", "NaN", "1e999", "1,5", "1.234,5", "5%"]),
    },
    "owned": {"TRUE": 1, "yEs": 1, "On": 1, "'no'": 0, "OFF": 0, "0": 0, "y": None, "2": None},
    "state": {"Open": "open", "'DONE'": "done", "maybe": None},
    "day": {
        **dict.fromkeys(["2031.4.9", "2031/04/09", "April 9, 2031", "9 apr 2031"], "2031-04-09"),
        **dict.fromkeys(["Wed, 9th of Apr. 2031", "09-Apr-2031", "2031 April 9"], "2031-04-09"),
        **dict.fromkeys(["2031-04-09T23:30-08:00", "2031-04-09 00:10"], "2031-04-09"),
        **{"2032-02-29": "2032-02-29", "Sept 1 2031": "2031-09-01"},
        **dict.fromkeys(["2031-02-29", "2031-13-01", "2031-04/09", "09.04.2031", "31-04-09"]),
        **dict.fromkeys(["April 2031", "2031-04-09 soon", "2031-04-091", "9 April 31", "2031"]),
    },
    "at": {
        "2031-04-09 10:30": "2031-04-09T10:30:00",
        "2031-04-09t10:30:05z": "2031-04-09T10:30:05Z",
        "2031-04-09 10:30:05.123456 +0200": "2031-04-09T10:30:05.123+02:00",
        "April 9, 2031 12:05 AM": "2031-04-09T00:05:00",
        "2031-04-09": "2031-04-09T00:00:00",
        **dict.fromkeys(["2031-04-09T24:00", "2031-04-09T10:30+25:00", "10:30"]),
    },
    "see": {"'[[a#h|b]]'": "[[a#h|b]]", "a": None, "'[[a]] and [[a]]'": None},
    "tags": {"7": '["7"]', "[a, ~, b]": '["a","b"]', "a, b": '["a","b"]', "[a, [b, c]]": None},
    "scores": {"['1', 2.0]": "[1,2]", "3": "[3]", "[1, x]": None},
    "data": {"{a: [1, no, ~]}": '{"a":[1,"no",null]}', "word": '"word"', "2.50": "2.5"},
}


@pytest.mark.parametrize("column", FORMS)
def test_each_form_reads_as_its_value_or_is_a_problem(vault, column):
    forms = FORMS[column]
    paths = {form: f"{FOLDER}/{i}.md" for i, form in enumerate(forms)}
    notes = {paths[form]: f"---\n{column}: {form}\n---\n" for form in forms}
    db = open_items(vault, {"a.md": "", **notes})
    values = dict(db.rows(f"SELECT path, {column} FROM item"))
    assert {form: values[paths[form]] for form in forms} == forms
    problems = db.rows("SELECT path, line FROM check_table('item') WHERE name = ?", column)
    assert sorted(problems) == sorted((paths[form], 2) for form in forms if forms[form] is None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Just prose\n",
        "---\n",
        "---\nA rule, then prose\n",
        "---\n\nProse between rules\n\n---\nMore\n",
        "----\nrank: 1\n----\n",
    ],
)
def test_note_without_front_matter_is_all_body_and_gains_one(vault, text):
    path = f"{FOLDER}/a.md"
    db = open_items(vault, {path: "\ufeff" + text})
    assert db.rows("SELECT body, properties FROM item") == [(text, "{}")]
    assert db.rows("SELECT * FROM check_table()") == []
    db.rows("UPDATE item SET rank = 2")
    assert db.rows("SELECT rank, body FROM item") == [(2, text)]
    assert vault.read(path).startswith("\ufeff---\n")
    assert vault.read(path).endswith("\n---\n" + text)


@pytest.mark.parametrize("front", ["", "\n", "# only a comment\n", "{}\n"])
def test_empty_front_matter_is_filled(vault, front):
    db = open_items(vault, {"a.md": f"---\n{front}---\nText\n"})
    db.rows("UPDATE list_notes SET properties = json_object('a', 1)")
    kept = front.replace("{}\n", "")
    assert vault.read("a.md") == f"---\n{kept}a: 1\n---\nText\n"


@pytest.mark.parametrize("body", ["---\na: 1\n---\n", "\ufeffText", "---\na: 1\n"])
def test_new_body_is_never_taken_for_front_matter(vault, body):
    db = open_items(vault, {"a.md": "Text\n"})
    db.rows("UPDATE list_notes SET body = ?", body)
    assert db.rows("SELECT body, properties FROM list_notes") == [(body, "{}")]
    assert db.rows("SELECT * FROM check_table()") == []


UNREADABLE = {
    "UTF-16": (item_note("").encode("utf-16"), 1, "not UTF-8"),
    "UTF-16 without a BOM": (item_note("").encode("utf-16-be"), 1, "not UTF-8"),
    "Latin-1": (item_note("title: Crème\n").encode("latin-1"), 4, "not UTF-8"),
    "Latin-1 in the body": (item_note("", "a\nCrème").encode("latin-1"), 6, "not UTF-8"),
    "NUL": (item_note("", "a\0b").encode(), 5, "holds a NUL byte"),
    "never closed": (b"---\ntable: item\nText\n", 1, "never closed"),
    "a list": (b"---\n- a\n- b\n---\n", 2, "not a map"),
    "a blank line first": (b"\n" + item_note("").encode(), 1, "does not start the note"),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_unreadable_note_is_a_problem_and_is_never_written(vault, kind):
    content, line, says = UNREADABLE[kind]
    db = open_items(vault, {"bad.md": content, "good.md": item_note("rank: 1\n")})
    assert db.rows("SELECT path, rank FROM item") == [("good.md", 1)]
    [problem] = db.rows("SELECT path, line, code, message FROM check_table()")
    assert problem[:3] == ("bad.md", line, "unreadable")
    assert says in problem[3]
    names_item = kind != "a list"
    assert db.column("SELECT path FROM check_table('item')") == ["bad.md"] * names_item
    with pytest.raises(sqlite3.IntegrityError, match=says):
        db.rows("UPDATE list_notes SET properties = '{\"a\":1}' WHERE path = 'bad.md'")
    assert (vault / "bad.md").read_bytes() == content
