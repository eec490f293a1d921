"""The files of the search index: shared among processes, and of no worth but the time they save."""

import os
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import put_in_git, run_python
from support.store import closed_store, make_newer
from support.system import has, needs

EVERYTHING = "SELECT path, score FROM search_notes('w* OR moss')"
COUNT = "SELECT count(*) FROM search_notes('moss');"


@pytest.fixture
def index(store_home):
    """Gives the index's files, as {Path: bytes}."""
    return lambda: {file: file.read_bytes() for file in store_home.glob("stores/*/search-*")}


@pytest.fixture
def notes(vault):
    for i in range(40):
        vault.write(f"n{i}.md", "moss " + " ".join(f"w{i * j}x{j}" for j in range(i + 20)))
    return vault


def answer(vault):
    """Of a connection that starts from the files."""
    vault.close()
    return vault.connect().rows(EVERYTHING)


def test_the_index_is_made_on_first_use_and_then_only_added_to(notes, index):
    db = notes.connect()
    assert db.value("SELECT count(*) FROM list_notes") == 40
    assert index() == {}
    assert db.value(COUNT) == 40
    first = index()
    [file] = first
    if has("permissions"):
        assert file.stat().st_mode & 0o777 == 0o600
    assert notes.shell(COUNT) == ["40"]
    assert index() == first
    for i in range(20):
        notes.write(f"new{i}.md", "moss")
        assert db.value(COUNT) == 41 + i
    assert first.items() < index().items() and len(index()) <= 5


def test_a_new_process_uses_an_index_whose_values_span_pages(vault, index):
    for i in range(600):
        vault.write(f"n{i}.md", "moss " + " ".join(f"w{i}x{j}" for j in range(20)))
    expected, first = answer(vault), index()
    assert answer(vault) == expected
    assert vault.shell(COUNT) == ["600"]
    assert first and index() == first


def test_words_that_no_note_has_any_more_do_not_pile_up(notes, index):
    answer(notes)
    for i in range(40):
        notes.write(f"n{i}.md", "moss")
    assert len(answer(notes)) == 40
    assert [b"x19" in content for content in index().values()] == [False]


def test_a_damaged_index_changes_no_answer(notes, index):
    expected = answer(notes)
    seeded = random.Random(1)
    [size] = map(len, index().values())

    def flip(at):
        return lambda good: good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]

    damages = [flip(at) for at in (16, 18, 20, 28)]
    damages += [flip(page + seeded.randrange(4096)) for page in range(0, size, 4096)]
    damages += [lambda good: b"", lambda good: good[:-4096], lambda good: bytes(len(good))]
    for damage in damages:
        notes.close()
        [(file, content)] = index().items()
        file.write_bytes(damage(content))
        assert answer(notes) == expected
    assert not file.exists() and len(index()) == 1


def test_another_vaults_index_changes_no_answer(notes, make_vault, index):
    other = make_vault("other")
    other.write("n1.md", "wolf moss")
    answer(other)
    [(file, content)] = index().items()
    expected = answer(notes)
    [ours] = index().keys() - {file}
    ours.write_bytes(content)
    ours.with_name(file.name).write_bytes(content)
    assert answer(notes) == expected


def test_an_uncommitted_word_reaches_no_file(notes, index):
    db = notes.connect()
    db.rows("BEGIN")
    db.rows("UPDATE list_notes SET body = 'zebra' WHERE name = 'n1'")
    assert db.column("SELECT name FROM search_notes('zebra')") == ["n1"]
    assert [b"zebra" in content for content in index().values()] == [False]


def test_a_transaction_searches_its_own_state_after_the_index_has_moved_on(notes):
    db = notes.connect()
    db.rows("BEGIN")
    before = db.rows("SELECT count(*) FROM list_notes")
    for i in range(40):
        notes.write(f"n{i}.md", "fern")
    assert notes.shell(COUNT) == ["0"]
    assert db.rows(COUNT) == before
    db.rows("COMMIT")
    assert db.value(COUNT) == 0


@pytest.mark.damages_store
def test_search_needs_no_store(notes):
    expected = answer(notes)
    make_newer(closed_store(notes))
    assert answer(notes) == expected


def test_search_needs_no_room_for_its_index(notes, unprivileged, index):
    home = closed_store(notes).parent
    home.chmod(0o500)
    try:
        result = unprivileged(COUNT)
    finally:
        home.chmod(0o700)
    assert (result.stdout, result.stderr, index()) == ("40\n", "", {})


@pytest.mark.waits
def test_a_stopped_or_killed_indexer_holds_nobody_up(notes, control, index):
    with control.hold("indexing") as reached, notes.start_shell(COUNT) as indexer:
        reached()
        assert notes.shell(COUNT) == ["40"]
        assert index() == {}
        indexer.kill()
    assert notes.shell(COUNT) == ["40"]
    assert len(index()) == 1


@pytest.mark.waits
@needs("fork")
def test_a_forked_child_searches_and_so_does_its_parent(notes):
    program = f"""
        import os, pathlib, sys, support
        db = support.connect(sys.argv[1])
        print(db.value("{COUNT}"))
        if os.fork() == 0:
            pathlib.Path(sys.argv[1], "child.md").write_text("moss")
            print(db.value("{COUNT}"))
            os._exit(0)
        os.wait()
        print(db.value("{COUNT}"))
    """
    assert run_python(program, os.fspath(notes)).split() == ["40", "41", "41"]


def test_an_interrupted_indexing_leaves_nothing_behind(notes, control, index):
    db = notes.connect()
    with ThreadPoolExecutor() as pool:
        with control.hold("indexing") as reached:
            search = pool.submit(db.rows, COUNT)
            reached()
            db.interrupt()
        with pytest.raises(sqlite3.OperationalError, match="interrupted"):
            search.result()
    assert b"" not in index().values()
    assert db.value(COUNT) == 40


def test_a_large_vault_is_indexed_in_parts_that_rank_as_one(vault, index):
    for i in range(30):
        vault.write(f"n{i:02}.md", "moss fern" + " " * 150_000)
    rows = answer(vault)
    assert len(index()) == 3
    assert rows == [(f"n{i:02}.md", rows[0][1]) for i in range(30)]


@pytest.mark.waits
@needs("git")
def test_the_index_outlasts_an_import(notes, index):
    put_in_git(notes.path)
    db = notes.connect()
    expected, files = db.rows(EVERYTHING), index()
    db.rows("SELECT import_git_history()")
    assert (db.rows(EVERYTHING), index()) == (expected, files)
    notes.write("n1.md", "fern")
    assert db.value(COUNT) == 39
