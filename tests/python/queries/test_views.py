"""The metastore's views, as read-only tables."""

import json
import sqlite3

import pytest
from support.cinema import note, open_cinema

FILMS = "datanotes/main/public/film"
TITLES = {"table": "film", "columns": ["title"]}


def read(vault, query, sql="SELECT * FROM v", **others):
    return open_cinema(vault, {"v": query, **others}).rows(sql)


def test_without_columns_a_view_has_those_of_its_table(vault):
    db = open_cinema(vault, {"v": {"table": "film"}})
    for columns in ("*", "id, path"):
        assert db.rows(f"SELECT {columns} FROM v") == db.rows(f"SELECT {columns} FROM film")
    assert db.rows('SELECT * FROM "main.public.v"') == db.rows("SELECT * FROM v")


def test_its_columns_compare_as_those_of_its_table(vault):
    db = open_cinema(vault, {"v": {"table": "film"}})
    for rest in ("ORDER BY mood", "ORDER BY added", "WHERE mood > 'low'", "WHERE year = '1950'"):
        assert db.rows(f"SELECT title FROM v {rest}") == db.rows(f"SELECT title FROM film {rest}")


@pytest.mark.parametrize(
    ("order", "titles"),
    [
        ("title", ["apple", "Blank", "Été", "Zodiac"]),
        ("mood", ["Été", "apple", "Zodiac", "Blank"]),
        ("-mood", ["Blank", "Zodiac", "apple", "Été"]),
        ("added", ["Été", "Zodiac", "apple", "Blank"]),
        (["-year", "title"], ["Blank", "apple", "Été", "Zodiac"]),
        ("genre.parent.name", ["Été", "Zodiac", "apple", "Blank"]),
    ],
)
def test_it_sorts_by_type_with_empty_values_last(vault, order, titles):
    assert read(vault, {**TITLES, "order_by": order}) == [(title,) for title in titles]


def test_an_sql_condition_applies_after_its_limit(vault):
    query = {**TITLES, "order_by": "title", "limit": 2}
    assert read(vault, query, "SELECT * FROM v WHERE title <> 'apple'") == [("Blank",)]


def test_it_reads_link_paths_aliases_and_file_keys(vault):
    columns = ["name", "genre.kind", "cast.born", "file_name", "file_link", "file_backlink_count"]
    db = open_cinema(vault, {"v": {"table": "film", "columns": columns}})
    assert db.rows('SELECT title, "genre.kind", "cast.born" FROM v') == [
        ("Zodiac", "genre", "[1890]"),
        ("Été", "era", "[1890,1930]"),
        ("apple", None, None),
        ("Blank", None, None),
    ]
    assert db.rows("SELECT * FROM v LIMIT 1")[0][3:] == ("A", f"[[{FILMS}/A|A]]", 2)


def test_expand_puts_the_linked_notes_in_place_of_their_links(vault):
    query = {"table": "film", "columns": ["genre", "cast"], "expand": ["genre", "cast"]}
    sql = "SELECT coalesce(genre ->> 'kind', genre), \"cast\" ->> '$[1].born' FROM v"
    assert read(vault, query, sql) == [
        ("genre", None),
        ("era", 1930),
        ('"[[Lost]]"', None),
        (None, None),
    ]


def test_it_groups_and_aggregates(vault):
    aggregates = {
        "films": "count",
        "priced": "count:price",
        "total": "sum:price",
        "feel": "avg:mood",
        "best": "max:mood",
    }
    assert read(vault, {"table": "film", "group_by": "year", "aggregates": aggregates}) == [
        (1922, 1, 1, 2.5, 3.0, "high"),
        (1950, 2, 1, 4.0, 1.5, "fair"),
        (None, 1, 0, None, None, None),
    ]


@pytest.mark.parametrize(
    ("table", "key", "groups"),
    [
        ("film", "tags", [("dark", 1), ("old", 2), (None, 2)]),
        ("watch", "film", [("[[A]]", 2), ("[[B]]", 1)]),
        ("watch", "date(at)+1", [("2020-03-02", 2), ("2020-03-03", 1)]),
    ],
)
def test_it_groups_by_item_by_linked_note_and_by_day(vault, table, key, groups):
    assert read(vault, {"table": table, "group_by": key, "aggregates": {"n": "count"}}) == groups


def test_the_latest_datetime_is_the_latest_instant(vault):
    query = {"table": "film", "aggregates": {"last": "max:added"}}
    assert read(vault, query) == [("2020-03-01T23:30:00-02:00",)]


def test_a_join_attaches_the_matching_rows(vault):
    join = {"table": "watch", "on": {"file_link": "film"}, "as": "shows", "columns": ["guests"]}
    db = open_cinema(
        vault,
        {
            "watched": {**TITLES, "join": join},
            "every": {**TITLES, "join": {**join, "type": "left", "where": {"guests": 3}}},
        },
    )
    shows = {title: json.loads(rows) for title, rows in db.rows("SELECT * FROM watched")}
    assert [row["guests"] for row in shows["Zodiac"]] == [2, 3]
    assert shows["Été"] == [{"path": "datanotes/main/public/watch/3.md", "guests": None}]
    assert len(shows) == 2
    assert db.column("SELECT json_array_length(shows) FROM every") == [1, 0, 0, 0]


def test_a_joined_row_counts_once_in_its_group(vault):
    query = {
        "table": "watch",
        "join": {"table": "film", "on": {"date(at)": "seen"}},
        "group_by": "date(at)",
        "aggregates": {"shows": "count", "spent": "sum:film.price"},
    }
    assert read(vault, query) == [("2020-03-01", 2, 2.5)]


def test_a_union_stacks_its_branches_by_column_name(vault):
    query = {
        "union": [
            {"table": "actor", "columns": ["name", "born"]},
            {"table": "genre", "where": {"kind": "era"}},
        ],
        "columns": ["name"],
        "where": {"name": {"ne": "Sound"}},
        "order_by": "-name",
    }
    assert read(vault, query, "SELECT *, _source FROM v") == [
        ("Silent", None, "genre"),
        ("Bo", 1930, "actor"),
        ("Ada", 1890, "actor"),
    ]


def test_a_base_stands_for_every_table_that_inherits_it(vault):
    query = {"table": "base:named", "where": {"name": {"contains": "o"}}}
    assert read(vault, query) == [("Bo",), ("Horror",), ("Sound",)]


def test_a_view_narrows_another(vault):
    db = open_cinema(
        vault,
        {
            "sorted": {**TITLES, "order_by": "title", "limit": 3},
            "dated": {"table": "sorted", "where": {"year": 1950}},
            "years": {"table": "film", "group_by": "year", "aggregates": {"n": "count"}},
            "busy": {"table": "years", "columns": ["year"], "where": {"n": {"gt": 1}}},
        },
    )
    assert db.column("SELECT * FROM dated") == ["apple", "Été"]
    assert db.column("SELECT * FROM busy") == [1950]


def test_views_nest_eight_deep_and_no_deeper(vault):
    views = {f"v{i + 1}": {"table": f"v{i}", "order_by": "title"} for i in range(1, 9)}
    db = open_cinema(vault, {"v1": TITLES, **views})
    assert db.value("SELECT count(*) FROM v8") == 4
    with pytest.raises(sqlite3.Error, match="nested deeper than 8"):
        db.rows("SELECT * FROM v9")


def test_it_follows_hand_edits_and_the_open_transaction(vault):
    db = open_cinema(vault, {"v": {**TITLES, "where": {"year": 1922}}})
    vault.write(f"{FILMS}/E.md", note(title="Hand", year=1922))
    db.execute("BEGIN")
    db.execute("INSERT INTO film(title, year) VALUES ('Own', 1922)")
    assert db.column("SELECT * FROM v") == ["Zodiac", "Hand", "Own"]
    db.execute("ROLLBACK")
    assert db.column("SELECT * FROM v") == ["Zodiac", "Hand"]


@pytest.mark.parametrize(
    "sql", ["INSERT INTO v VALUES ('x')", "UPDATE v SET title = 'x'", "DELETE FROM v"]
)
def test_it_cannot_be_written(vault, sql):
    db = open_cinema(vault, {"v": TITLES})
    before = vault.files()
    with pytest.raises(sqlite3.Error, match="may not be modified"):
        db.execute(sql)
    assert vault.files() == before


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({**TITLES, "where": {"title": "{this.name}"}}, r"\{this.name\} stands for the note"),
        ({**TITLES, "where": {"genre": {"within": "Jazz"}}}, "'Jazz', which is no row"),
        ({"table": "films"}, "unknown table 'films'"),
        ({"table": "v"}, "form a cycle"),
        ({"table": "film", "columns": ["name of it"]}, "unknown column 'name of it'"),
        ({"table": "film", "columns": ["title", "name"]}, "two columns named 'title'"),
        ({**TITLES, "having": {}}, "unknown key 'having'"),
        ({**TITLES, "limit": -1}, "limit must be a whole number"),
        ({**TITLES, "aggregates": {"n": "sum:title"}}, "sum needs numbers"),
        ({**TITLES, "aggregates": {"n": "median:year"}}, "the aggregate 'n'"),
        ({**TITLES, "join": {"table": "watch"}}, "needs 'on'"),
        ({"union": [TITLES, TITLES], "group_by": "title"}, "a union cannot have"),
        ("film", "must be a map"),
    ],
)
def test_one_that_cannot_be_served_says_why_and_harms_nothing(vault, query, reason):
    db = open_cinema(vault, {"v": query, "good": TITLES})
    for sql in ("SELECT * FROM v", "SELECT title FROM v", "SELECT count(*) FROM v"):
        with pytest.raises(sqlite3.Error, match=reason):
            db.rows(sql)
    db.execute("INSERT INTO film(title) VALUES ('New')")
    assert db.value("SELECT count(*) FROM good") == 5


def test_it_joins_as_its_table_does(vault):
    db = open_cinema(vault, {"v": {"table": "film"}})
    db.execute("CREATE TABLE keys(k)")
    db.executemany("INSERT INTO keys VALUES (?)", [(1950,), ("1922",), (4,), ("apple",), (None,)])
    for column in ("year", "price", "title"):
        for sql in (
            f"SELECT k, title FROM keys LEFT JOIN {{}} ON {column} = k",
            f"SELECT k, (SELECT count(*) FROM {{}} WHERE {column} = k) FROM keys",
        ):
            assert db.rows(sql.format("v")) == db.rows(sql.format("film"))


def test_it_follows_a_change_to_the_metastore(vault):
    db = open_cinema(vault, {"v": TITLES})
    assert db.value("SELECT count(title) FROM v") == 4
    open_cinema(vault, {"v": {"table": "film", "columns": ["year"], "limit": 1}})
    with pytest.raises(sqlite3.Error, match="call datanotes_open"):
        db.rows("SELECT * FROM v")
    db.rows("SELECT datanotes_open()")
    assert db.rows("SELECT * FROM v") == [(1922,)]
    open_cinema(vault, {"v": {"table": "gone"}})
    db.rows("SELECT datanotes_open()")
    with pytest.raises(sqlite3.Error, match="unknown table 'gone'"):
        db.rows("SELECT year FROM v")
    open_cinema(vault)
    db.rows("SELECT datanotes_open()")
    with pytest.raises(sqlite3.Error, match="no such table: v$"):
        db.rows("SELECT * FROM v")
