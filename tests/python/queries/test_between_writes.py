"""Reads that skip a scan give what a scan would: between writes, in joins, and in new UPDATEs."""

import random
import sqlite3

import pytest

COLUMNS = "k INTEGER, g INTEGER, s TEXT, at DATETIME"
QUERIES = [
    "SELECT count(*) FROM {t}",
    "SELECT max(rowid), count(k) FROM {t}",
    "SELECT rowid FROM {t} ORDER BY rowid DESC LIMIT 1",
    "SELECT path FROM {t} ORDER BY path DESC LIMIT 2",
    "SELECT path FROM {t} LIMIT 3 OFFSET :n",
    "SELECT path FROM {t} ORDER BY k DESC, path LIMIT :n * 3",
    "SELECT path FROM {t} WHERE k > 9 AND g < 2 ORDER BY k, path LIMIT :n * 2",
    "SELECT max(g) FROM {t}",
    "SELECT path FROM {t} WHERE g = :n % 3 LIMIT 40",
    "SELECT path FROM {t} WHERE g = 1 AND k < :n * 2",
    "SELECT path FROM {t} WHERE s LIKE '%' || :n",
    "SELECT path FROM {t} WHERE k IN (:n, 7, 7.0, NULL)",
    "SELECT path FROM {t} WHERE k IS NULL",
    "SELECT min(k) FROM {t} WHERE k IS NOT NULL",
    "SELECT path FROM {t} WHERE s = 'WORD ' || :n COLLATE NOCASE",
    "SELECT path FROM {t} WHERE path = 't/word ' || :n || '.MD' COLLATE NOCASE",
    "SELECT path FROM {t} WHERE at = printf('2031-01-01T10:%02d:00Z', :n)",
    "SELECT path FROM {t} WHERE at < printf('2031-01-01T11:%02d:00+01:00', :n)",
    "SELECT path FROM {t} ORDER BY at DESC, path LIMIT :n",
    "SELECT path FROM {t} WHERE body = 'Text ' || :n",
]


def test_reads_between_writes_agree_with_a_scan(vault):
    rng = random.Random(1)

    def row():
        n = rng.randrange(60)
        at = rng.choice([f"2031-01-01T10:{n:02}:00Z", f"2031-01-01T12:{n:02}:00+02:00"])
        k = rng.choice([None, *range(99)])
        return k, n % 3, rng.choice(["word", "Word", "Wörd"]) + f" {n}", at, f"Text {n}"

    db = vault.connect()
    db.rows("SELECT create_table('t', ?, ?)", COLUMNS, '{"folder": "T", "filename": "{s}"}')
    insert = "INSERT INTO t(k, g, s, at, body) VALUES (?, ?, ?, ?, ?)"
    for count, end in (300, "COMMIT"), (520, "SAVEPOINT s"):  # The first are folded into columns.
        db.rows("BEGIN")
        db.executemany(insert, [row() for _ in range(count)])
        db.rows(end)
    scanned = "(SELECT rowid, path, body, * FROM t LIMIT -1 OFFSET 0)"
    for query in QUERIES * 3:
        db.rows(
            *rng.choice(
                [
                    (insert, *row()),
                    ("UPDATE t SET k = ?, g = ?, s = ?, at = ?, body = ? WHERE k = 50", *row()),
                    ("DELETE FROM t WHERE k = (SELECT k FROM t WHERE k >= 0 ORDER BY k LIMIT 1)",),
                    ("DELETE FROM t WHERE k = (SELECT k FROM t WHERE k >= 0 ORDER BY k LIMIT 1)",),
                ]
                * 3
                + [("ROLLBACK TO s",)]
            )
        )
        db.rows(insert, *row())
        given = {"n": rng.randrange(60)}
        found = db.execute(query.format(t="t"), given).fetchall()
        assert found == db.execute(query.format(t=scanned), given).fetchall(), (query, given)


@pytest.fixture
def texts(db):
    """The table `t`, a plain copy of it, and a plain table of texts to join them with."""
    db.rows('SELECT create_table(\'t\', \'s TEXT\', \'{"folder": "T", "filename": "{s}"}\')')
    words = ["a", "A", "a ", "é", "É", "12", "12.0", "#tag", "#TAG", *map(str, range(20))]
    db.rows("BEGIN")
    db.executemany("INSERT INTO t(s, body) VALUES (?1, ?1)", [(word,) for word in words])
    db.rows("COMMIT")
    db.rows("CREATE TEMP TABLE given(x)")
    given = [*words, 12, 12.0, None, b"a", "a\0b", "t/A.md", "TAG"]
    db.executemany("INSERT INTO given VALUES (?)", [(value,) for value in given])
    return db


@pytest.mark.parametrize("collation", ["BINARY", "NOCASE", "RTRIM"])
def test_joins_on_any_text_agree_with_a_plain_table(texts, collation):
    for table, column in [
        ("t", "s"),
        ("t", "body"),
        ("t", "path"),
        ("list_notes", "body"),
        ("list_notes", "name"),
        ("list_files", "path"),
        ("list_tags", "tag"),
        ("list_tags", "path"),
    ]:
        texts.rows(f"CREATE TEMP TABLE copy AS SELECT path AS p, {column} AS c FROM {table}")
        for query in [
            "SELECT g.rowid, {p} FROM given g CROSS JOIN {t} ON {c} = x COLLATE {by} ORDER BY 1, 2",
            "SELECT (SELECT count(*) FROM {t} WHERE {c} = x COLLATE {by}) FROM given",
        ]:
            expected = texts.rows(query.format(t="copy", p="p", c="c", by=collation))
            found = texts.rows(query.format(t=table, p="path", c=column, by=collation))
            assert found == expected, (table, column, query)
        texts.rows("DROP TABLE copy")


def test_a_nocase_of_the_host_is_heeded(texts):
    query = "SELECT count(*) FROM t WHERE s = 'é' COLLATE NOCASE"
    assert texts.value(query) == 1
    texts.create_collation("NOCASE", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower()))
    assert texts.value(query) == 2


def test_a_new_update_does_not_vouch_for_a_statement_that_its_function_runs(texts):
    inner = "UPDATE t SET s = 'b' WHERE version + 0 = 1"
    refusals = []

    def run_inner(value):
        with pytest.raises(sqlite3.Error) as refusal:
            texts.rows(inner)
        refusals.append(str(refusal.value))
        return value

    texts.create_function("run_inner", 1, run_inner)
    run_inner(None)  # So that it is the older of the two.
    texts.rows("UPDATE t SET body = run_inner(body) WHERE s = 'É'")
    assert [text.count("cannot tell which version") for text in refusals] == [1, 1]


def test_the_calls_of_one_statement_read_one_state(vault, db):
    db.create_function("save", 1, lambda name: vault.write(f"{name}.md", "") and f"[[{name}]]")
    vault.write("a.md", "")
    query = "SELECT link_path(save(column1)) FROM (VALUES ('a'), ('b'))"
    assert db.column(query) == ["a.md", None]
    assert db.column(query) == ["a.md", "b.md"]


def test_an_unfinished_statement_of_calls_gives_no_old_state_to_a_transaction(vault, db):
    vault.write("a.md", "")
    calls = db.execute("SELECT link_path(column1) FROM (VALUES ('a'), ('a'), ('a'), ('a'))")
    vault.write("b.md", "")
    db.rows("BEGIN")
    assert calls.fetchall() == [("a.md",)] * 4
    assert db.column("SELECT path FROM list_notes") == ["a.md", "b.md"]
