"""The filter language, as a view's `where` and as a CHECK."""

import json
import sqlite3

import pytest
from support.cinema import open_cinema

# A filter, and the films that it selects.
QUERIES = [
    ({}, "ABCD"),
    ({"year": 1950}, "BC"),
    ({"year": 1950, "mood": "low"}, "B"),
    ({"year": {"ne": 1950}}, "AD"),
    ({"year": {"gt": 1922, "lte": 1950.5}}, "BC"),
    ({"year": {"lt": 3000}}, "ABC"),
    ({"year": {"in": [1922, None]}}, "AD"),
    ({"year": None}, "D"),
    ({"price": 4}, "B"),
    ({"owned": False}, "B"),
    ({"owned": {"exists": True}}, "AB"),
    ({"owned": {"exists": False}}, "CD"),
    ({"title": "zodiac"}, ""),
    ({"name": "Zodiac"}, "A"),
    ({"title": {"gte": "a"}}, "BC"),
    ({"title": {"contains": "l"}}, "CD"),
    ({"title": {"contains": "Z"}}, "A"),
    ({"title": {"icontains": "ETE"}}, "B"),
    ({"mood": {"gte": "fair"}}, "AC"),
    ({"mood": {"ne": "unheard of"}}, "ABCD"),
    ({"seen": "2020-03-01T23:59"}, "A"),
    ({"seen": {"lt": "{today}"}}, "A"),
    ({"seen": {"gt": "{today+2w}"}}, "B"),
    ({"added": {"gt": "2020-03-02T01:15:00Z"}}, "A"),
    ({"added": {"gte": "2020-03-02"}}, "AB"),
    ({"added": {"lt": "{now-24h}"}}, "AB"),
    ({"genre": "Horror"}, "A"),
    ({"genre": "[[Horror]]"}, "A"),
    ({"genre": "horror"}, ""),
    ({"cast": {"contains": "[[Bo]]"}}, "B"),
    ({"cast": {"icontains": "ad"}}, "AB"),
    ({"tags": {"contains": "old"}}, "AB"),
    ({"tags": {"contains": "ol"}}, ""),
    ({"tags": ["old", "dark"]}, "A"),
    ({"tags": ["dark", "old"]}, ""),
    ({"tags": {"in": ["old", "dark"]}}, ""),
    ({"tags": {"in": [["old"]]}}, "B"),
    ({"extra": {"b": [2], "a": 1}}, "A"),
    ({"extra": {"contains": 2}}, "B"),
    ({"genre.kind": "era"}, "B"),
    ({"genre.parent.parent.kind": "cinema"}, "A"),
    ({"genre.kind": {"ne": "era"}}, "A"),
    ({"cast.born": {"lt": 1900}}, "AB"),
    ({"genre": {"within": "Silent"}}, "A"),
    ({"genre": {"within": "[[Cinema]]"}}, "AB"),
    ({"file_name": "C"}, "C"),
    ({"file_link": "[[D]]"}, "D"),
    ({"path": "datanotes/main/public/film/B.md"}, "B"),
    ({"table": "main.public.film"}, "ABCD"),
    ({"file_backlink_count": {"gte": 2}}, "A"),
    ({"file_modified": {"gt": "{now-1d}"}}, "ABCD"),
    ({"or": [{"year": 1922}, {"not": {"year": {"exists": True}}}]}, "AD"),
    ({"and": [{"year": 1950}, {"not": {"genre.kind": "era"}}]}, "C"),
]

# A CHECK, and the films that break it.
CHECKS = [
    ({"year": {"gte": 1930}}, "A"),
    ({"price": {"exists": True}}, ""),
    ({"and": [{"price": {"exists": True}}]}, "CD"),
    ({"or": [{"year": {"gte": 1930}}]}, "AD"),
    ({"not": {"year": 1950}}, "BC"),
    ({"genre.kind": {"in": ["era", "genre"]}}, "C"),
    ({"and": [{"genre.kind": {"in": ["era", "genre"]}}]}, "CD"),
    ({"not": {"genre.kind": "era"}}, "B"),
    ({"genre.parent.parent.kind": "cinema"}, "BC"),
    ({"cast.born": {"lt": 1900}}, "B"),
    ({"nonsense": 1}, "ABCD"),
]


def nested(levels):
    return {"year": 1922} if levels == 1 else {"not": nested(levels - 1)}


MALFORMED = [
    ({"yeer": 1}, "unknown column 'yeer'"),
    ({"name": "an alias"}, "unknown column 'name'"),
    ({"genre.kinds": "era"}, "unknown column 'kinds' in table 'genre'"),
    ({"title.kind": "era"}, "not a link column"),
    ({"year": {"between": [1, 2]}}, "unknown operator 'between'"),
    ({"year": {"lt": "soon"}}, "bad operand for column 'year'"),
    ({"year": {"in": 1950}}, "takes a list"),
    ({"year": {}}, "give it an operator"),
    ({"mood": {"gt": "grim"}}, "not one of low, fair, high"),
    ({"tags": {"lt": "x"}}, "single values"),
    ({"seen": {"lt": "{today}"}}, "bad operand for column 'seen'"),
    ({"genre": {"within": "Cinema"}}, "not usable in a CHECK"),
    ({"file_modified": {"gt": "2020-01-01"}}, "changes while the row does not"),
    ({"or": []}, "one or more filters"),
    ({"not": [{"year": 1}]}, "a filter is a map"),
    ({}, "with a condition"),
    (nested(70), "deeper than 64"),
    ({"genre" + ".parent" * 70 + ".kind": "era"}, "deeper than 64"),
]


def test_a_query_selects_the_rows_that_its_filter_describes(vault):
    views = {
        f"v{i}": {"table": "film", "columns": ["file_name"], "where": where}
        for i, (where, _) in enumerate(QUERIES)
    }
    db = open_cinema(vault, views)
    selected = ["".join(db.column(f"SELECT * FROM {view}")) for view in views]
    assert [(where, films) for (where, _), films in zip(QUERIES, selected, strict=True)] == QUERIES


def test_a_check_skips_only_top_level_empty_values_and_needs_every_linked_row(vault):
    db = open_cinema(vault, checks={f"c{i}": check for i, (check, _) in enumerate(CHECKS)})
    sql = "SELECT link_name(path) FROM check_table('film') WHERE code = 'check' AND name = ?"
    broken = ["".join(sorted(db.column(sql, f"c{i}"))) for i in range(len(CHECKS))]
    assert [(check, films) for (check, _), films in zip(CHECKS, broken, strict=True)] == CHECKS


@pytest.mark.parametrize(("check", "reason"), MALFORMED)
def test_a_malformed_check_is_refused_with_its_reason(vault, check, reason):
    db = open_cinema(vault)
    before = vault.files()
    with pytest.raises(sqlite3.Error, match=reason):
        db.rows("SELECT add_constraint('film', 'rule', ?)", json.dumps(check))
    assert vault.files() == before
