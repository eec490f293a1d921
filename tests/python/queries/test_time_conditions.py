"""However a condition on `version` is written, the answer is right or is the error that shows the
form to use. Set $SQLITE_SHELL to try another shell."""

import os
import random
import re
import sqlite3

import pytest

SHELL = os.environ.get("SQLITE_SHELL", "sqlite3")
SETUP = """
SELECT create_table('film', 'title TEXT, rating INT') IS NULL;
INSERT INTO film VALUES ('a', 1);
INSERT INTO film VALUES ('b', 2);
UPDATE film SET rating = 3 WHERE title = 'a';
INSERT INTO film VALUES ('c', 1);
CREATE TABLE every AS SELECT title, rating, version FROM film WHERE version >= 0;
CREATE TABLE present AS SELECT title, rating, version FROM film;
CREATE TABLE wanted(n);
INSERT INTO wanted VALUES (1), (2);
"""

# @ is the column, and # a version that exists.
ON_TIME = [
    *("@ = #", "# = @", "@ IS #", "@ < #", "# <= @", "@ != #", "(@) = #", "@ = # + 0"),
    *("@ IN (1, #)", "@ BETWEEN 1 AND #", "@ IN (SELECT n FROM wanted)", "@ = (SELECT #)"),
    *("@ + 0 = #", "+@ = #", "abs(@) = #", "@ % 2", "@ NOT IN (#)", "@ NOT BETWEEN # AND 4"),
    *("@ IS NOT #", "@ = # = 1", "@ = rating", "@ > length(title)", "# IN (@, 0)"),
    *("(@, 1) = (#, 1)", "CASE @ WHEN # THEN 1 END", "iif(@ = #, 1, 0)", "@ || '' = '#'"),
    *("EXISTS (SELECT 1 FROM wanted WHERE n = @)", "(SELECT @) = #", "@ = # COLLATE nocase"),
    *("@ < '#'", "@ >= #.5", "@ IN ('#', NULL)", "@ - # AND 1", "NOT (@ - #)", "@ LIKE '#'"),
]
ON_OTHERS = ["rating = 1", "title = 'a'", "rating > 1", "title IN ('b', 'c')", "title LIKE 'a%'"]
# {t} is the table whose time is tested, and {p} one that is only listed. {c} is a condition on
# `version`, {f} one on `f.version` and {v} one on `v`.
QUERIES = [
    "SELECT title, rating, version FROM {t} WHERE {c}",
    "SELECT title, rating FROM {t} f WHERE {f}",
    "SELECT title, version AS v FROM {t} WHERE {v}",
    "SELECT * FROM (SELECT title, rating, version v FROM {t}) WHERE {v}",
    "SELECT * FROM (SELECT title, rating, version FROM {t} LIMIT 99) WHERE {c}",
    "WITH c(title, rating, v) AS (SELECT title, rating, version FROM {t}) SELECT * FROM c WHERE {v}",
    "SELECT title, version FROM {t} GROUP BY title, rating, version HAVING {c}",
    "SELECT count(*) FILTER (WHERE {c}) FROM {t}",
    "SELECT w.n, title FROM wanted w JOIN {t} f ON {f}",
    "SELECT w.n, title FROM wanted w LEFT JOIN {t} f ON {f}",
    "SELECT w.n, title FROM {t} f LEFT JOIN wanted w ON {f}",
    "SELECT w.n, title FROM wanted w LEFT JOIN {t} f ON f.rating = w.n WHERE {f}",
    "SELECT w.n, title FROM wanted w RIGHT JOIN {t} f ON {f}",
    "SELECT w.n, title FROM {t} f FULL JOIN wanted w ON f.rating = w.n WHERE {f}",
    "SELECT n FROM wanted w WHERE EXISTS (SELECT 1 FROM {t} WHERE rating = w.n AND ({c}))",
    "SELECT title, version FROM {p} WHERE title IN (SELECT title FROM {t} WHERE {c})",
    "SELECT sum(k) FROM (SELECT ({c}) IS TRUE k FROM {t})",
    "WITH c AS (SELECT title, ({c}) IS TRUE AS k FROM {t}) SELECT title, max(k) FROM c GROUP BY title",
    "SELECT count(*) FROM {t} GROUP BY ({c}) IS TRUE",
    "SELECT ({c}) IS TRUE, count(*) FROM {t} GROUP BY 1",
    "SELECT ({c}) IS TRUE AS k, count(*) FROM {t} GROUP BY k",
    "SELECT title, version FROM {t} ORDER BY ({c}) IS TRUE DESC, version, title LIMIT 1",
    "SELECT title, count(*) OVER (PARTITION BY ({c}) IS TRUE) FROM {t}",
    "SELECT title, count(*) OVER w FROM {t} WINDOW w AS (ORDER BY ({c}) IS TRUE)",
    "SELECT (SELECT max(({c}) IS TRUE) FROM {t})",
]
# A harmless scan beside the one in question must not vouch for it.
BESIDE = ["{}", "SELECT *, (SELECT max(version) FROM {{p}}) FROM ({})"]


def condition(rng):
    timed = rng.choice(ON_TIME).replace("#", str(rng.randint(1, 4)))
    for _ in range(rng.randint(0, 2)):
        other = rng.choice(ON_OTHERS + ON_TIME[:4]).replace("#", str(rng.randint(1, 4)))
        timed = rng.choice(
            [f"{timed} AND {other}", f"{other} AND ({timed})", f"{timed} OR {other}"]
            + [f"({other} OR {rng.choice(ON_OTHERS)}) AND ({timed})", f"NOT ({timed})"]
        )
    return timed


def random_query(rng):
    """The query on the vault, and on plain tables of every version and of the present."""
    shape = rng.choice(BESIDE).format(rng.choice(QUERIES))
    timed = condition(rng)
    columns = {"c": "version", "f": "f.version", "v": "v"}
    conditions = {key: timed.replace("@", name) for key, name in columns.items()}
    return (
        shape.format(t="film", p="film", **conditions),
        shape.format(t="every", p="present", **conditions),
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_random_condition_gives_the_right_rows_or_the_form_to_use(vault, seed):
    rng = random.Random(seed)
    pairs = [random_query(rng) for _ in range(1000)]
    steps = "".join(f"{sql};\n.print #\n" for pair in pairs for sql in pair)
    result = vault.run_shell(f"{SETUP}.print #\n{steps}", program=SHELL)
    answers = [sorted(rows.splitlines()) for rows in result.stdout.split("#\n")[1:]]
    errors = {int(line): text for line, text in re.findall(r"line (\d+): (.*)", result.stderr)}
    wrong, answered = [], 0
    for i, (query, _) in enumerate(pairs):
        error = errors.pop(SETUP.count("\n") + 2 + 4 * i, None)
        answered += error is None
        if "WHERE version = " not in error if error else answers[2 * i] != answers[2 * i + 1]:
            wrong.append((query, error or answers[2 * i]))
    assert wrong == []
    assert errors == {}
    assert answered > len(pairs) / 10


@pytest.fixture
def films(db):
    db.executescript(SETUP)
    return db


@pytest.mark.parametrize("where", ["version = 2", "version = 1 OR version = 2"])
def test_an_unfinished_read_of_the_past_does_not_stop_other_statements(films, where):
    past = films.execute(f"SELECT title FROM film WHERE {where}")
    assert past.fetchone() == ("a",)
    assert films.column("SELECT DISTINCT version FROM film") == [4]
    films.execute("UPDATE film SET rating = 5 WHERE title IN (SELECT 'c' FROM wanted)")
    assert past.fetchall()[-1] == ("b",)


def test_an_unfinished_listing_does_not_vouch_for_another_statement(films):
    listing = films.execute("SELECT title, version FROM film")
    assert listing.fetchone() == ("a", 4)
    late = "SELECT n FROM wanted UNION ALL SELECT title FROM film WHERE version + 0 = 1"
    with pytest.raises(films.OperationalError, match="WHERE version = 5"):
        films.rows(late)


def test_a_column_of_the_users_named_version_is_ordinary(db):
    db.rows("SELECT create_table('app', 'name TEXT, version INT')")
    db.execute("INSERT INTO app VALUES ('a', 7)")
    assert db.rows("SELECT name, _version FROM app WHERE version + 0 = 7") == [("a", 1)]
    with pytest.raises(db.OperationalError, match="WHERE _version = 5"):
        db.rows("SELECT name FROM app WHERE _version + 0 = 0")


def test_right_join_to_a_version_is_right_or_refused(db):
    db.rows("SELECT create_table('plant', 'name TEXT, height INT')")
    db.rows("INSERT INTO plant VALUES ('Fern', 1)")
    db.rows("UPDATE plant SET height = 2")
    join = "SELECT a.height, b.height FROM plant a RIGHT JOIN {} b ON a.id = b.id"
    assert db.rows(join.format("(SELECT id, height FROM plant(1))")) == [(2, 1)]
    try:
        assert db.rows(join.format("plant(1)")) == [(2, 1)]
    except sqlite3.OperationalError as error:
        assert "FROM plant(5))" in str(error)


def shown_form(db, sql):
    with pytest.raises(db.OperationalError, match="This form reads") as refusal:
        db.rows(sql)
    return str(refusal.value).split("This form reads ")[1].split(": ", 1)[1]


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (
            "SELECT n.title, o.version FROM film n JOIN film o"
            " ON o.id = n.id AND o.version = n.version - 1",
            [("a", 3), ("b", 3)],
        ),
        (
            "SELECT f.title, h.version FROM film f LEFT JOIN describe_history('film') h"
            " ON h.version = f.version WHERE rating = 1 OR rating = 3 -- both\nORDER BY 1;",
            [("a", 4), ("c", 4)],
        ),
        (
            "SELECT count(*) FROM film a JOIN film [b b] ON [b b].version = a.version",
            [(9,)],
        ),
        (
            "SELECT c.title FROM film, table_changes('film', film.version) c WHERE c.id = film.id",
            [("c",)],
        ),
        ("SELECT sum(k) FROM (SELECT version = 1 k FROM film)", [(1,)]),
        ("SELECT count(*) FROM film GROUP BY version = 1", [(7,), (1,)]),
        ("SELECT title FROM film WHERE version + 0 = 1 OR title = 'c'", [("a",), ("c",)]),
    ],
)
def test_a_refusal_shows_a_working_form_of_the_statement(films, sql, rows):
    assert films.rows(shown_form(films, sql)) == rows


def test_the_form_for_every_version_works_too(films):
    join = "SELECT n.version, o.rating FROM film n JOIN film o ON o.version = n.version - 1"
    join += " AND o.id = n.id WHERE n.rating != o.rating"
    with pytest.raises(films.OperationalError, match=r"for every version, put n\.version >= 0\)"):
        films.rows(join)
    assert films.rows(f"{join} AND n.version >= 0") == [(3, 1)]


def test_a_revision_on_the_right_of_a_right_join_is_never_read_as_the_present(db):
    """Newer releases of SQLite pass the argument, and older ones keep it from us."""
    db.rows("INSERT INTO list_notes(path) VALUES ('a.md')")
    revision = db.value("SELECT datanotes_revision()")
    db.rows("INSERT INTO list_notes(path) VALUES ('b.md')")
    try:
        paths = db.column("SELECT path FROM (SELECT 1) RIGHT JOIN list_notes(?)", revision)
    except sqlite3.OperationalError as error:
        assert "cannot tell which revision to read" in str(error)
    else:
        assert paths == ["a.md"]
