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


@pytest.mark.parametrize("by_hand", [False, True], ids=["by_sql", "by_hand"])
@pytest.mark.parametrize("days", [[30], [30, 31, 33]], ids=["one_commit", "three_commits"])
def test_one_clock_that_is_behind_loses_no_time_or_event(vault, db, control, by_hand, days):
    def rate_on(day, rating):
        control.shift_clock(days=day)
        vault.write(path("Faust"), note("Faust", rating)) if by_hand else rate_by_sql(vault, rating)
        return times(db), films.events(db)

    for day in days:
        dated, events = rate_on(day, day)
    rate_on(1, 99)
    vault.close()
    for day in (34, 36, 38):
        control.shift_clock(days=day)
        db = vault.connect()
        assert times(db) == [*dated, dated[-1] + timedelta(milliseconds=1)]
        assert [rating_at(db, time) for time in times(db)] == [1, *days, 99]
        assert films.events(db)[:-1] == events
        vault.close()


def test_nor_does_one_that_is_behind_now_and_then(vault, db, control):
    db.rows("SELECT * FROM film")
    for day in (30, 31, 1, 34, 2, 35):
        control.shift_clock(days=day)
        rate_by_sql(vault, day)
    first, *later = times(db)
    assert [(time - first).days for time in later] == [30, 31, 31, 34, 34, 35]


def test_a_time_that_was_ahead_does_not_come_back_when_the_clock_reaches_it(vault, db, control):
    control.shift_clock(days=2)
    rate_by_sql(vault, 2)
    control.shift_clock()
    for rating in (3, 4):
        rate_by_sql(vault, rating)
    dated = times(db)
    control.shift_clock(days=3)
    rate_by_sql(vault, 5)
    assert times(db)[:-1] == dated


def test_a_true_time_survives_a_clock_that_is_ahead_before_and_after_it(vault, db, control):
    for rating in (2, 4):
        control.shift_clock(days=400 + rating)
        rate_by_sql(vault, rating)
        control.shift_clock()
        rate_by_sql(vault, rating + 1)
        if rating == 2:
            dated = times(db)
    assert times(db)[:3] == dated
