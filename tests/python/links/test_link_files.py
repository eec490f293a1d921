"""Links in canvases, bases, and Markdown files that are no notes."""

import os
import sqlite3
import subprocess

import pytest

MOVE = "UPDATE list_notes SET path = 'trees/Ash.md' WHERE path = 'Elm.md'"
UNDO = "SELECT undo_migration(?)"
LAST = "SELECT datanotes_last_commit() ->> 'migration_id'"

# {0} is the note's name, and {1} its path.
FILES = {
    "b.canvas": (
        '{{"nodes":[\n\t{{"type":"file","file":"{1}","subpath":"#Elm"}},\n'
        '\t{{"type":"text","text" : "\\ud83c\\udf33 \\"[[{0}]]\\"\\n\\n    [[Elm]]\\n[a]({1})"}},\n'
        '\t{{"type":"link","url":"Elm.md"}}],"edges":[{{"label":"file"}}]}}'
    ),
    "b.base": (
        'filters:\n  and:\n    - a == link("{0}")  # link("Elm")\n    - "b == link(\\"{0}#h\\")"\n'
        "    - 'file.hasLink(''{0}'')'\n    - c == \"[[{0}]]\" && d == \"Elm\"\n"
        '    - link("Elm" + e) != unlink("Elm")\n'
    ),
    "broken.base": 'a: b: link("{0}")\n',
    "b.markdown": '---\nup: "[[{0}]]"\n---\n[tree]({1})\n\n    [[Elm]]\n',
    "b.mdx": '<Tabs>\n\n    <Card href="{1}" />\n    [tree]({1})\n\n</Tabs>\n',
}


def texts(name, path):
    return {file: text.format(name, path).encode() for file, text in FILES.items()}


BEFORE = {**texts("Elm", "Elm.md"), "Elm.md": b"x"}
AFTER = {**texts("Ash", "trees/Ash.md"), "trees/Ash.md": b"x"}


@pytest.fixture
def db(vault):
    for path, text in BEFORE.items():
        vault.write(path, text)
    return vault.connect()


def test_they_follow_a_move_and_its_undo(vault, db):
    db.rows(MOVE)
    assert vault.files() == AFTER
    assert db.column("SELECT path FROM list_notes") == ["trees/Ash.md"]
    assert db.rows("SELECT * FROM check_table") == []
    linking = "SELECT DISTINCT path FROM list_links WHERE target_path = 'trees/Ash.md'"
    assert db.column(linking) == sorted(FILES)
    db.rows(UNDO, db.value(LAST))
    assert vault.files() == BEFORE


def test_undo_keeps_what_was_done_to_them_since(vault, db):
    db.rows(MOVE)
    migration = db.value(LAST)
    vault.write("b.canvas", AFTER["b.canvas"] + b"\n")
    (vault / "b.base").unlink()
    db.rows(UNDO, migration)
    expected = {**BEFORE, "b.canvas": BEFORE["b.canvas"] + b"\n"}
    del expected["b.base"]
    assert vault.files() == expected


@pytest.mark.parametrize("reopen", [None, "with the cache", "without it"])
def test_a_hand_edit_is_seen(vault, db, store_home, reopen):
    if reopen:
        vault.close()
    if reopen == "without it":
        for cache in store_home.rglob("*cache*"):
            cache.unlink()
    vault.write("b.base", 'new: link("Elm")')
    (vault.connect() if reopen else db).rows(MOVE)
    assert vault.files() == {**AFTER, "b.base": b'new: link("Ash")'}


def test_one_that_changed_meanwhile_refuses_the_commit(vault, db):
    db.rows("BEGIN")
    db.rows(MOVE)
    vault.write("b.canvas", "{}")
    with pytest.raises(sqlite3.Error, match="'b.canvas' was edited outside"):
        db.rows("COMMIT")
    assert vault.files() == {**BEFORE, "b.canvas": b"{}"}


@pytest.mark.parametrize("point", ["prepared", "rewritten", "installed"])
def test_the_commit_survives_a_kill(vault, db, control, point):
    vault.close()
    with control.hold(point) as reached, vault.start_shell(MOVE, stdin=subprocess.DEVNULL) as shell:
        reached()
        shell.kill()
    db = vault.connect()
    assert db.column("SELECT path FROM list_notes") == ["trees/Ash.md"]
    assert vault.files() == AFTER
    db.rows(UNDO, db.value("SELECT migration_id FROM list_migrations"))
    assert vault.files() == BEFORE


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("b.markdown", "Café [[Elm]]".encode("latin-1")),
        ("b.canvas", '{"file":"Elm.md","text":"café"}'.encode("latin-1")),
        ("b.canvas", '{"file":"Elm.md"}'.encode("utf-16")),
        ("b.canvas", b'{"file":"Elm.md"}\0'),
        ("b.base", 'f: link("Elm") # é'.encode("latin-1")),
        ("b.base", 'f: link("Elm")'.encode("utf-16")),
    ],
)
def test_one_that_is_not_utf8_is_a_problem_and_refuses_the_move(vault, db, file, text):
    vault.write(file, text)
    assert db.rows("SELECT path, code FROM check_table") == [(file, "unreadable")]
    with pytest.raises(sqlite3.IntegrityError, match=f"'{file}': its links must follow.*UTF-8"):
        db.rows(MOVE)


def test_one_that_cannot_be_opened_or_is_too_large_is_a_problem(vault, unprivileged):
    vault.write("a.canvas", "{}")
    vault.write("b.base", "")
    vault.shell("SELECT count(*) FROM list_notes")
    (vault / "a.canvas").chmod(0)
    os.truncate(vault / "b.base", 1 << 30)
    result = unprivileged("SELECT path || ':' || code FROM check_table;")
    assert result.stdout.split() == ["a.canvas:unreadable", "b.base:unreadable"]


def test_conflict_copy_follows_a_move_and_its_undo(vault, store_home):
    copy, text = "h (Conflicted copy p 1).md", '---\nup: "[[{0}]]"\n---\n[[{0}]]'
    vault.write("Elm.md", "")
    vault.write(copy, text.format("Elm"))
    db = vault.connect()
    db.rows(MOVE)
    migration = db.value(LAST)
    assert vault.read(copy) == text.format("Ash")
    vault.close()
    for cache in store_home.rglob("*cache*"):
        cache.unlink()
    db = vault.connect()
    assert db.rows("SELECT path, code FROM check_table") == [(copy, "conflict_copy")]
    assert db.column("SELECT path FROM list_notes") == ["trees/Ash.md"]
    db.rows(UNDO, migration)
    assert vault.read(copy) == text.format("Elm")
    assert db.value("SELECT datanotes_verify() ->> 'ok'") == 1
