"""A look at more text than it may hold stores it as it goes, and is still whole or absent."""

import json
import random
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import connect, put_in_git
from support.store import closed_store, holds, inside, let_expire
from support.system import needs

pytestmark = pytest.mark.heavy

MB = 1 << 20
NOTES = 48  # Of 200 KB each, which makes three rounds.
TEXTS = "SELECT path, properties ->> 'rank', body FROM list_notes"
PEAK = ".shell grep VmHWM /proc/$PPID/status\n"


def fill(vault, word, notes=NOTES):
    """Writes the notes, and gives them as TEXTS does."""
    rows = []
    for n in range(notes):
        body = f"{word} #tag{n}\n\n" + random.Random(n).randbytes(1000).hex() * 100
        vault.write(f"Long/{n:03}.md", f"---\nrank: {n}\n---\n{body}")
        rows.append((f"Long/{n:03}.md", n, body))
    return rows


def revisions(db):
    return db.value("SELECT datanotes_revision()")


def packed_bytes(store):
    return inside(store, "SELECT sum(length(bytes)) FROM packs")[0][0]


def kill_halfway(vault, control):
    with control.hold("texts_stored") as reached, vault.start_shell("SELECT 1") as shell:
        reached()
        shell.kill()


def test_a_first_look_and_a_sweep_keep_every_text_in_one_revision_each(vault):
    first = fill(vault, "first")
    vault.write("Long/000 latin.md", b"caf\xe9")
    vault.write("Long/000 empty.md", "")
    first[:0] = [("Long/000 empty.md", None, ""), ("Long/000 latin.md", None, None)]
    assert vault.connect().rows(TEXTS) == first
    vault.close()
    second = fill(vault, "second")
    db = vault.connect()
    assert db.rows(TEXTS) == first[:2] + second
    assert db.rows(TEXTS + "(1)") == first
    kinds = db.column("SELECT kind FROM list_changes(0, ?)", '{"notes": true}')
    assert kinds == ["update"] * NOTES
    assert revisions(db) == 2


def test_notes_that_were_edited_or_moved_are_stored_against_their_old_texts(vault):
    fill(vault, "first")
    size = packed_bytes(closed_store(vault))
    fill(vault, "second")
    edited = packed_bytes(closed_store(vault))
    assert edited < size * 1.2
    (vault / "Long").rename(vault / "Moved")
    assert packed_bytes(closed_store(vault)) == edited
    assert vault.connect().value("SELECT count(*) FROM note_history('Moved/000.md')") == 3


@pytest.mark.parametrize("known", [False, True], ids=["first_look", "sweep"])
def test_a_killed_look_records_nothing_and_the_next_frees_its_texts(vault, control, known):
    if known:
        fill(vault, "known")
        closed_store(vault)
    fill(vault, "fleeting")
    kill_halfway(vault, control)
    rows = fill(vault, "lasting")
    db = vault.connect()
    assert (db.rows(TEXTS), revisions(db)) == (rows, 1 + known)
    assert not holds(closed_store(vault), "fleeting")


def test_the_collector_frees_the_texts_of_a_killed_look(vault, control):
    store = closed_store(vault)
    fill(vault, "fleeting")
    kill_halfway(vault, control)
    assert holds(store, "fleeting")
    for path in (vault / "Long").iterdir():
        path.unlink()
    let_expire(vault, 1)
    assert not holds(store, "fleeting")


def test_an_interrupted_first_look_can_be_made_again(vault, control):
    rows = fill(vault, "first")
    db = connect()
    with ThreadPoolExecutor(1) as pool, control.hold("texts_stored") as reached:
        opening = pool.submit(db.rows, "SELECT datanotes_open(?)", str(vault.path))
        reached()
        db.interrupt()
        time.sleep(0.006)  # The library asks the host at most once in 5 ms.
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        opening.result()
    db.rows("SELECT datanotes_open(?)", str(vault.path))
    assert (db.rows(TEXTS), revisions(db)) == (rows, 1)
    db.close()


def test_a_note_that_is_saved_during_a_large_look_is_read_as_saved(vault, control):
    rows = fill(vault, "first")
    with ThreadPoolExecutor(1) as pool, control.hold("texts_stored") as reached:
        opening = pool.submit(vault.connect)
        reached()
        vault.write("Long/000.md", "saved")
    assert opening.result().rows(TEXTS) == [("Long/000.md", None, "saved"), *rows[1:]]


def test_a_reader_beside_a_large_look_gets_all_of_it(vault, control):
    closed_store(vault)
    fill(vault, "first")
    count = "SELECT count(*) FROM list_notes WHERE body LIKE 'first%'"
    with ThreadPoolExecutor(2) as pool, control.hold("texts_stored") as reached:
        looking = pool.submit(vault.shell, count)
        reached()
        beside = pool.submit(vault.shell, count)
    assert looking.result() == beside.result() == [str(NOTES)]
    assert revisions(vault.connect()) == 2


def test_a_column_is_followed_through_a_rename_in_a_large_look(vault):
    fill(vault, "first")
    vault.shell("SELECT adopt_rows('Long', 'long');")
    for path in [*(vault / "Long").iterdir(), vault / "datanotes/metastore.yaml"]:
        path.write_bytes(path.read_bytes().replace(b"rank", b"place"))
    assert vault.connect().column("SELECT place FROM long(0)") == list(range(NOTES))


def peak_of(vault, script):
    """The lines that the script prints, and the most memory that its process took."""
    *lines, peak = vault.shell(f"{script};\n{PEAK}")
    return lines, int(peak.split()[1]) * 1024


@needs("linux")
@pytest.mark.no_sanitizers
def test_memory_does_not_follow_the_size_of_bodies(vault):
    notes = 800
    most = notes * 200_000 * 3 // 4

    def check(script):
        lines, peak = peak_of(vault, script)
        assert lines == [str(notes)] and peak < most

    fill(vault, "first", notes)
    check("SELECT count(*) FROM list_tags")
    fill(vault, "second", notes)
    check("SELECT count(*) FROM list_notes WHERE body LIKE 'second%'")
    closed_store(vault).with_name("cache").unlink()
    check("SELECT count(*) FROM list_notes")


@needs("linux")
@pytest.mark.no_sanitizers
def test_sparse_columns_cost_what_they_hold(vault):
    notes, keys = 4000, 500
    for n in range(notes):
        entries = "".join(f"k{(n * 5 + i) % keys}: {n}\n" for i in range(5))
        vault.write(f"Wide/{n}.md", f"---\n{entries}---\n")
    [answer], peak = peak_of(vault, "SELECT adopt_rows('Wide', 'wide')")
    assert json.loads(answer)["rows"] == notes
    assert peak < 60 * MB
    assert closed_store(vault).with_name("cache").stat().st_size < notes * keys


@needs("git")
def test_erase_note_finds_what_a_killed_look_left_in_a_store_that_was_set_aside(vault, control):
    vault.write("A secret.md", "zyxwvut")
    put_in_git(vault)
    fill(vault, "first")
    kill_halfway(vault, control)
    shutil.rmtree(vault / "Long")
    (vault / "A secret.md").unlink()
    db = vault.connect()
    aside = db.value("""SELECT import_git_history('{"replace": true}') ->> 'old_store'""")
    assert holds(aside, "zyxwvut")
    db.rows("SELECT erase_note('A secret.md')")
    assert not holds(aside, "zyxwvut")
