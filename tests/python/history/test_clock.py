"""A clock that is wrong for a while misdates no later version, hides none and expires nothing."""

from datetime import UTC, datetime, timedelta

import pytest
from support import films
from support.films import note, path

NOW = "strftime('%Y-%m-%dT%H:%M:%fZ')"


@pytest.fixture
def vault(vault):
    return films.fill(vault, ["Faust"])


def now():
    return datetime.now(UTC)


def times(db):
    stamps = db.column("SELECT timestamp FROM describe_history('film') ORDER BY version")
    return [datetime.fromisoformat(stamp) for stamp in stamps]


def rating_at(db, time):
    return db.value("SELECT rating FROM film WHERE timestamp = ?", time.isoformat())


def rate_by_sql(vault, rating):
    vault.shell(f"UPDATE film SET rating = {rating}")


def rate_by_hand(vault, rating):
    vault.write(path("Faust"), note("Faust", rating))
    vault.shell("SELECT * FROM film")


@pytest.mark.parametrize("rate", [rate_by_sql, rate_by_hand])
@pytest.mark.parametrize("error", [{"days": 400}, {"minutes": 5}], ids=["year", "minutes"])
@pytest.mark.parametrize("is_new", [False, True], ids=["old_store", "new_store"])
def test_versions_after_a_clock_that_was_ahead_have_true_times(vault, control, rate, error, is_new):
    start = now() - timedelta(seconds=1)
    if not is_new:
        vault.shell("SELECT * FROM film")
    control.shift_clock(**error)
    vault.shell("UPDATE film SET rating = 2; UPDATE film SET rating = 3")
    db = vault.connect()
    control.shift_clock()
    assert db.value(f"SELECT rating FROM film WHERE timestamp = {NOW}") == 3
    for rating in (4, 5):
        rate(vault, rating)
        assert rating_at(db, now() + timedelta(milliseconds=5)) == rating
    dated = times(db)
    assert start < dated[0] and dated[-1] < now() + timedelta(milliseconds=5)
    assert [rating_at(db, time) for time in dated] == [1, 2, 3, 4, 5]


def test_a_clock_that_is_behind_changes_no_earlier_time(vault, db, control):
    db.rows("UPDATE film SET rating = 2")
    dated = times(db)
    control.shift_clock(days=-400)
    db.rows("UPDATE film SET rating = 3")
    assert [rating_at(db, time) for time in dated] == [1, 2]
    control.shift_clock()
    db.rows("UPDATE film SET rating = 4")
    assert times(db)[:2] == dated
    assert [rating_at(db, time) for time in times(db)] == [1, 2, 3, 4]
    assert len(films.events(db)) == 3


def test_nor_does_one_that_falls_among_the_commits(vault, db, control):
    for day in range(1, 5):
        control.shift_clock(days=day)
        db.rows("UPDATE film SET rating = rating + 1")
    dated = times(db)
    control.shift_clock(days=1.5)
    db.rows("UPDATE film SET rating = 9")
    assert times(db)[:-1] == dated


def test_the_end_of_a_history_is_mended_with_its_commit(vault, db, control):
    control.shift_clock(days=400)
    db.rows("""SELECT alter_table('film', '{"history": false}')""")
    control.shift_clock()
    db.rows("UPDATE film SET rating = 2")
    answer = vault.run_shell("SELECT rating FROM film WHERE timestamp = datetime('now', '+1 day');")
    assert "when history was off" in answer.stderr


@pytest.mark.parametrize(
    "script",
    [
        "SELECT * FROM film",
        "UPDATE film SET title = 'Faust II'; UPDATE film SET title = 'Faust'",
        "SELECT vacuum_table('film', 0); SELECT vacuum_table('film', 0)",
    ],
    ids=["reading", "writing", "vacuum"],
)
def test_one_wrong_clock_expires_nothing(vault, db, control, script):
    db.rows("UPDATE film SET body = 'Changed.'")
    migration = db.value("SELECT migration_id FROM list_migrations")
    vault.close()
    control.shift_clock(days=400)
    vault.shell(script)
    control.shift_clock()
    db = vault.connect()
    assert db.value("SELECT min(seq) FROM list_changes") == 1
    db.rows("SELECT undo_migration(?)", migration)
    assert db.value("SELECT body FROM film") == "About Faust.\n"
