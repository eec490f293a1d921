"""On generated notes, each write changes its item alone and reads back, or is refused."""

import random
import sqlite3
from collections import Counter

import pytest

COLUMNS = {
    "list_tags": ["source", "tag"],
    "list_tasks": ["status", "text", "due", "priority"],
    "list_fields": ["source", "key", "value"],
    "list_headings": ["level", "heading"],
}
FRONTS = ["", "", "tags: [p, q]\nn: 1 # why\n", "tags:\n  - p # one\nl:\n- 1\n- x\n", "tags: p\n"]
# Each has items of one kind only, so that no write should show in another table.
BLOCKS = [
    "Some #a{0} words, and #b{0}/c.",
    "#d{0} #e{0}",
    "> quoted **#f{0}** text",
    "- [ ] buy {0}\n- [x] sell {0} 📅 2031-01-02\n\t- [/] under {0} ⏫\n- plain",
    "1. [ ] first {0} ^b{0}\n   more\n2. [-] second {0}",
    "> * [ ] quoted {0}",
    "# Title {0}",
    "### Deep {0} ###",
    "Ruled {0}\n---",
    "k{0}:: 1, 2",
    "Inline [m{0}:: one] and (o{0}:: [[Link]]) here.",
    "```\n- [ ] code #no\n# no\nno:: 1\n```",
    "<!-- #no -->",
    "| x | y |\n|---|---|\n| #g{0} z | [t{0}:: 3] |",
    "Prose with `code` and $math$.",
]
TEXTS = ["plain", "two words", "é漢", "yes", "007", "5", "a, b", "a: b", "'q'", '"q"', "2031-05-04"]
HOSTILE = ["a\nb", "a]", "(a", "`a", "a|b", "<!--", "a #", "a\\", "", "1, 2", "%%", "$$", "---"]


def make_note(rng):
    front = rng.choice(FRONTS)
    blocks = [rng.choice(BLOCKS).format(i) for i in range(rng.randint(3, 9))]
    text = (f"---\n{front}---\n" if front else "") + "\n\n".join(blocks) + rng.choice(["", "\n"])
    return rng.choice(["", "", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))


def items(db):
    """Each table's rows. The property `tags` counts only as tags."""
    return {
        table: Counter(
            row
            for row in db.rows(f"SELECT {', '.join(columns)} FROM {table}")
            if table != "list_fields" or row[1] != "tags"
        )
        for table, columns in COLUMNS.items()
    }


def choose_change(rng, table, text):
    return rng.choice(
        {
            "list_tags": [("tag", text)],
            "list_tasks": [
                ("status", rng.choice("x /-!é")),
                ("text", text),
                ("due", rng.choice(["2032-03-04", None])),
                ("priority", rng.choice(["lowest", "highest", None])),
            ],
            "list_fields": [("value", text), ("value", rng.choice([7, 2.5])), ("key", text)],
            "list_headings": [("heading", text)],
        }[table]
    )


def changed_lines(before, after):
    """How many lines of `before` lie between the start and the end that the two share."""
    old, new = (text.lstrip("\ufeff").splitlines() for text in (before, after))
    for end in (0, -1):
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    return len(old)


def write_at_random(rng, db, table, expected):
    """Makes one write, and changes `expected` to match. Gives the most lines that it may change."""
    columns = COLUMNS[table]
    text = rng.choice(rng.choice([TEXTS, TEXTS, HOSTILE]))
    rows = db.rows(f"SELECT rowid, {', '.join(columns)} FROM {table}")
    rows = [row for row in rows if row[1:] in expected]
    verb = rng.choice(["update", "update", "insert", "delete"])
    if table == "list_headings" and not rows:
        return 0
    if table != "list_headings" and (verb == "insert" or not rows):
        row = {
            "list_tags": ("properties", text),
            "list_tasks": (" ", text, None, None),
            "list_fields": (rng.choice(["properties", "body"]), f"new{len(rows)}", text),
        }[table]
        marks = ", ".join("?" * len(row))
        db.rows(f"INSERT INTO {table}(path, {', '.join(columns)}) VALUES ('n.md', {marks})", *row)
        expected[row] = 1 if table == "list_tags" else expected[row] + 1
        return 1
    rowid, *old = rng.choice(rows)
    expected[tuple(old)] -= 1
    if table != "list_headings" and verb == "delete":
        db.rows(f"DELETE FROM {table} WHERE rowid = ?", rowid)
        return 2
    column, value = choose_change(rng, table, text)
    db.rows(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", value, rowid)
    new = dict(zip(columns, old, strict=True)) | {column: value}
    if table == "list_tasks":  # The text holds the fields.
        [(text, due, priority)] = db.rows(
            "SELECT text, due, priority FROM list_tasks WHERE rowid = ?", rowid
        )
        if column == "text":
            new |= {"due": due, "priority": priority}
        elif column != "status":
            assert text.split()[:1] == old[1].split()[:1] or not old[1][:1].isalpha()
            new["text"] = text
    if column == "key":  # A list is renamed whole.
        for source, key, item in [row for row in +expected if list(row[:2]) == old[:2]]:
            expected[source, value, item] += expected.pop((source, key, item))
    row = tuple(new.values())
    expected[row] = 1 if table == "list_tags" and row[0] == "properties" else expected[row] + 1
    return 1


@pytest.mark.heavy
@pytest.mark.parametrize("table", COLUMNS)
def test_each_write_changes_its_item_alone_and_reads_back(vault, db, table):
    rng = random.Random(table)
    outcomes = Counter()
    for _ in range(20):
        before = make_note(rng)
        vault.write("n.md", before)
        for _ in range(8):
            db.execute("BEGIN")
            expected = items(db)
            try:
                most_lines = write_at_random(rng, db, table, expected[table])
            except sqlite3.IntegrityError as refusal:
                assert "refused, nothing was written: 'n.md': " in str(refusal)
                outcomes["refused"] += 1
                db.execute("COMMIT")
                assert vault.read("n.md") == before
                continue
            db.execute("COMMIT")
            outcomes["written"] += 1
            after = vault.read("n.md")
            assert items(db) == {name: +rows for name, rows in expected.items()}, (before, after)
            assert changed_lines(before, after) <= most_lines, (before, after)
            assert after.startswith("\ufeff") == before.startswith("\ufeff")
            if "\r\n" in before:
                assert after.count("\n") == after.count("\r\n"), (before, after)
            if after != before:
                db.execute("SELECT undo()")
                assert vault.read("n.md") == before
    assert outcomes["written"] > 50
    assert outcomes["refused"] > 0
