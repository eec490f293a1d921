"""A connection follows the changes that another makes to the tables, and no statement goes wrong."""

import sqlite3

import pytest


@pytest.fixture(params=["memory", "file", "published"])
def ours(request, vault, db):
    db.rows("SELECT create_table('film', 'title TEXT, year TEXT')")
    db.execute("INSERT INTO film VALUES ('Faust', 1926), ('Tabu', 1931)")
    ours = vault.connect(":memory:" if request.param == "memory" else "own.db")
    if request.param == "published":
        ours.rows("SELECT datanotes_publish()")
    ours.execute("CREATE TABLE own AS SELECT 'Faust' AS title")
    ours.rows("SELECT * FROM film")
    return ours


@pytest.mark.parametrize(
    "touch",
    [
        "SELECT count(*) FROM film",
        "SELECT * FROM own WHERE title IN (SELECT title FROM film) UNION SELECT * FROM own",
        "SELECT count(*) FROM list_notes",
        "SELECT datanotes_feed_head()",
        "UPDATE film SET year = 1927",
        "INSERT INTO film(title) VALUES ('Sunrise')",
    ],
)
@pytest.mark.parametrize("begin", ["SELECT 1", "BEGIN"])
def test_new_columns_and_tables_appear_after_any_statement(db, ours, touch, begin):
    db.rows("SELECT add_column('film', 'stars INT DEFAULT 3')")
    db.rows("SELECT create_table('actor', 'name TEXT')")
    ours.rows(begin)
    ours.rows(touch)
    assert ours.value("SELECT min(stars) FROM film") == 3
    assert ours.rows("SELECT name FROM actor") == []
    ours.rollback()
    ours.rows("SELECT * FROM list_tables")
    listed = "SELECT name FROM sqlite_master UNION ALL SELECT name FROM sqlite_temp_master"
    assert "actor" in ours.column(listed)


def test_a_prepared_statement_is_prepared_again(db, ours):
    query = "SELECT * FROM film WHERE year > 200 ORDER BY title"
    assert ours.rows(query) == []  # As texts.
    db.rows("""SELECT alter_column('film', 'year', '{"type": "integer"}')""")
    db.rows("SELECT rename_column('film', 'title', 'name')")
    with pytest.raises(sqlite3.OperationalError, match="no such column: title"):
        ours.rows(query)
    assert [row[:2] for row in ours.rows(query.replace("title", "name"))] == [
        ("Faust", 1926),
        ("Tabu", 1931),
    ]
    db.rows("SELECT drop_table('film')")
    with pytest.raises(sqlite3.OperationalError, match="the open vault has no table"):
        ours.rows(query.replace("title", "name"))


def test_a_statement_with_a_subquery_is_prepared_again(db, ours):
    query = "SELECT * FROM film WHERE title IN (SELECT title FROM own)"
    before = ours.rows(query)
    db.rows("SELECT drop_column('film', 'year')")
    assert ours.rows(query) == [("Faust", *before[0][2:])]


def test_a_statement_that_has_given_rows_is_not_started_again(db, ours):
    query = "SELECT title FROM own UNION ALL SELECT year FROM film"
    db.rows("""SELECT alter_column('film', 'year', '{"type": "integer"}')""")
    with pytest.raises(sqlite3.OperationalError, match="the schema has changed: .* column 'year'"):
        ours.rows(query)
    assert ours.column(query) == ["Faust", 1926, 1931]


def test_an_unfinished_statement_and_a_reading_transaction_keep_their_tables(db, ours):
    unfinished = ours.execute("VALUES (1), (2), (3) UNION ALL SELECT title FROM own")
    db.rows("SELECT add_column('film', 'stars INT')")
    assert ours.column("SELECT title FROM film") == ["Faust", "Tabu"]
    assert len(unfinished.fetchall()) == 4

    ours.execute("BEGIN")
    before = ours.rows("SELECT * FROM film")
    db.rows("SELECT drop_column('film', 'year')")
    assert ours.rows("SELECT * FROM film") == before
    assert ours.rows("SELECT * FROM film") == before
    ours.execute("COMMIT")
    assert len(ours.rows("SELECT * FROM film")[0]) == len(before[0]) - 1
