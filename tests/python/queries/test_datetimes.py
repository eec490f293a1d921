"""Datetimes read in one shape, however they are written, and compare as instants."""

import pytest

SHAPES = {
    "2031-07-02 22:39:39 +0200": "2031-07-02T22:39:39+02:00",
    "2031-07-02T22:39-0330": "2031-07-02T22:39:00-03:30",
    "2031-07-02 22:39 +02": "2031-07-02T22:39:00+02:00",
    "2031-07-02T22:39:39.5 UTC": "2031-07-02T22:39:39.5Z",
    "2031-07-02T22:39": "2031-07-02T22:39:00",
    "2031-07-02": "2031-07-02T00:00:00",
}


@pytest.fixture
def events(db):
    db.rows("""SELECT create_table('ev', 'at DATETIME, n INT', '{"folder": "n"}')""")
    return db


@pytest.fixture
def written(vault, events):
    for i, text in enumerate(SHAPES):
        vault.write(f"n/{i}.md", f"---\nat: {text}\n---\n")
    return events


def test_every_datetime_has_seconds_and_a_colon_in_its_offset(written):
    assert written.column("SELECT at FROM ev") == list(SHAPES.values())
    assert written.column("SELECT datetime(at) FROM ev LIMIT 2") == [
        "2031-07-02 20:39:39",
        "2031-07-03 02:09:00",
    ]


@pytest.mark.parametrize("zone", [None, "Europe/Rome"])
def test_saving_a_datetime_back_changes_nothing(vault, written, zone):
    if zone:
        written.rows("SELECT configure_database(json_object('timezone', ?))", zone)
    before = vault.files()
    for i, texts in enumerate(SHAPES.items()):
        for text in texts:
            written.rows("UPDATE ev SET at = ? WHERE path = ?", text, f"n/{i}.md")
    assert vault.files() == before
    written.execute("UPDATE ev SET at = at, n = 1")
    for i, text in enumerate(SHAPES):
        assert vault.read(f"n/{i}.md").startswith(f"---\nat: {text}\n")


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("2031-03-30 02:30", "2031-03-30T02:30:00+01:00"),  # The clocks skip it,
        ("2031-10-26 02:30", "2031-10-26T02:30:00+02:00"),  # repeat it,
        ("1880-01-01 12:00", "1880-01-01T12:00:00+00:49"),  # or are off by seconds.
    ],
)
def test_a_local_time_is_found_by_its_own_text(vault, events, text, stored):
    events.rows("""SELECT configure_database('{"timezone": "Europe/Rome"}')""")
    events.rows("INSERT INTO ev VALUES (?, 1), (?, 3)", text, text[:-1] + "5")
    vault.write("n/typed.md", f"---\nat: {text}\nn: 2\n---\n")
    assert events.value("SELECT at FROM ev WHERE n = 1") == stored
    for wanted in (text, stored):
        assert events.column("SELECT n FROM ev WHERE at = ? ORDER BY n", wanted) == [1, 2]


def test_a_join_finds_equal_instants_of_different_lengths(vault, events):
    for i in range(300):  # So many that SQLite makes an index for the join.
        vault.write(f"n/empty/{i}.md", "")
    events.executescript("""
        INSERT INTO ev VALUES ('2031-07-02T10:00:00+02:00', 1), ('2031-07-02T11:00:00Z', 2);
        CREATE TABLE csv(at TEXT, n);
        INSERT INTO csv VALUES ('2031-07-02 08:00', 1), ('2031-07-02T11:00:00.000Z', 2);
    """)
    join = "SELECT ev.n, csv.n FROM ev LEFT JOIN csv ON ev.at = csv.at"
    assert "AUTOMATIC" in str(events.rows(f"EXPLAIN QUERY PLAN {join}"))
    assert sorted(row for row in events.rows(join) if row[0]) == [(1, 1), (2, 2)]
