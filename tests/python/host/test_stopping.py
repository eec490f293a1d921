"""Long work stops when the host says so, and leaves the connection as it was."""

import itertools
import sqlite3
from contextlib import suppress

import pytest
from support import films
from support.films import note, path

pytestmark = pytest.mark.heavy

RENAME = "SELECT rename_column(late('film'), 'rating', 'stars')"


@pytest.fixture
def db(vault):
    return films.fill(vault, [f"Reel {number}" for number in range(3000)]).connect()


def stop_by_handler(db, steps):
    """Has the progress handler say no once the function has its arguments."""
    begun = []
    db.create_function("late", 1, lambda value: begun.append(1) or value)
    db.set_progress_handler(lambda: bool(begun), steps)


@pytest.mark.parametrize("begin", ["", "BEGIN; INSERT INTO film(title) VALUES ('Faust')"])
def test_a_progress_handler_stops_a_long_function(vault, db, begin):
    db.executescript(begin)
    stop_by_handler(db, 300)
    with pytest.raises(sqlite3.OperationalError, match="rename_column: interrupted"):
        db.rows(RENAME)
    db.set_progress_handler(None, 0)
    assert db.in_transaction == bool(begin)
    db.execute("INSERT INTO film(title, rating) VALUES ('Tabu', 2)")
    db.commit()
    assert "rating: 2" in vault.read(path("Tabu"))
    assert (vault / path("Faust")).exists() == bool(begin)
    assert vault.read(path("Reel 1")) == note("Reel 1", 1)


@pytest.mark.parametrize(
    "wait",
    [
        "SELECT datanotes_watch(30)",
        """SELECT * FROM list_changes(datanotes_feed_head(), '{"wait_ms": 30000}')""",
        "UPDATE film SET rating = 2",
    ],
)
def test_a_progress_handler_stops_a_wait(vault, wait):
    films.fill(vault).connect().executescript("BEGIN; UPDATE film SET rating = 3")
    db = vault.connect(timeout=30)
    db.set_progress_handler(lambda: 1, 1000)
    with pytest.raises(sqlite3.OperationalError, match=r"^(\w+: )?interrupted$"):
        db.rows(wait)


def test_a_write_after_an_interrupted_function_is_on_disk(vault):
    db = films.fill(vault).connect()
    for moment in itertools.count():
        calls = itertools.count(-moment)
        db.set_authorizer(lambda *_, calls=calls: (next(calls) == 0 and db.interrupt()) or 0)
        with suppress(sqlite3.OperationalError):
            db.rows("SELECT add_column('film', ?)", f"c{moment} INT")
        db.set_authorizer(None)
        db.rows("INSERT INTO film(title, rating) VALUES (?, 2)", f"Reel {moment}")
        assert "rating: 2" in vault.read(path(f"Reel {moment}"))
        if next(calls) <= 0:
            break
    assert moment > 10
