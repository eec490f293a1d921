"""CHECKs in SQL and keys refuse exactly what those of a plain table do."""

import json
import random
import sqlite3

import pytest

COLUMNS = "a INTEGER, b REAL, c TEXT, d TEXT"
VALUES = {
    "a": [None, -3, 0, 1, 2, 7, "4", 2**62],
    "b": [None, -0.5, 0, 1, 2.5, "7", 1e100],
    "c": [None, "x", "X", "10", "9", "é", "it's", "[1]", "2031-04-09"],
    "d": [None, "x", "abc", "0", "2031-02-30", "2031-12-01"],
}
FORMS = [
    *(
        f"({{}} {op} {{}})"
        for op in [
            "<",
            "<=",
            "=",
            "!=",
            "IS",
            "+",
            "-",
            "*",
            "/",
            "%",
            "||",
            "AND",
            "OR",
            "LIKE",
            "GLOB",
            "&",
        ]
    ),
    *(
        f"{name}({{}})"
        for name in [
            "length",
            "lower",
            "typeof",
            "abs",
            "round",
            "date",
            "json_valid",
            "json",
            "NOT",
        ]
    ),
    "({} BETWEEN {} AND {})",
    "({} IN ({}, {}))",
    "({} = {} COLLATE NOCASE)",
    "CAST({} AS INTEGER)",
    "CASE WHEN {} THEN {} ELSE {} END",
    "coalesce({}, {})",
    "substr({}, {})",
]


def expression(rng, depth):
    if depth == 0:
        return rng.choice([*VALUES, *VALUES, "0", "2", "2.5", "'x'", "'9'", "'%x%'", "NULL"])
    form = rng.choice(FORMS)
    parts = [expression(rng, rng.randrange(depth)) for _ in range(form.count("{}"))]
    return f"({form.format(*parts)})"


def accepts(db, sql, parameters):
    try:
        db.execute(sql, parameters)
    except (sqlite3.IntegrityError, sqlite3.OperationalError):
        return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_a_check_refuses_what_a_plain_tables_does(db, seed):
    rng = random.Random(seed)
    outcomes = set()
    for _ in range(25):
        rule = (
            f"{rng.choice(list(VALUES))} {rng.choice(['<', '!=', 'OR', '-'])} {expression(rng, 3)}"
        )
        plain = sqlite3.connect(":memory:")
        plain.execute(f"CREATE TABLE t({COLUMNS}, CHECK ({rule}))")
        db.execute("BEGIN")
        db.rows("SELECT create_table('t', ?)", f"{COLUMNS}, CHECK ({rule})")
        for _ in range(12):
            column = rng.choice(list(VALUES))
            for write in (
                ("INSERT INTO t VALUES (?, ?, ?, ?)", [rng.choice(v) for v in VALUES.values()]),
                (f"UPDATE t SET {column} = ? WHERE a > 0", [rng.choice(VALUES[column])]),
            ):
                expected = accepts(plain, *write)
                assert accepts(db, *write) == expected, (rule, write)
                outcomes.add(expected)
        rows = "SELECT * FROM t ORDER BY 1, 2, 3, 4"
        assert db.rows(rows) == plain.execute(rows).fetchall(), rule
        db.execute("ROLLBACK")
    assert outcomes == {True, False}


def random_filter(rng, depth):
    if depth > 0 and rng.random() < 0.6:
        parts = [random_filter(rng, depth - 1) for _ in range(2)]
        return rng.choice([{"not": parts[0]}, {"and": parts}, {"or": parts}, parts[0] | parts[1]])
    column = rng.choice(list(VALUES))
    one, other = (rng.choice(VALUES[column][1:]) for _ in range(2))
    tests = [one, None, {"ne": one}, {"in": [one, other, None]}, {"exists": rng.randrange(2)}]
    return {column: rng.choice([*tests, {"lt": one}, {"gte": one, "lte": other}, {"gt": one}])}


def test_an_exported_filter_refuses_what_the_vault_does(db, tmp_path):
    rng = random.Random(0)
    db.execute("BEGIN")
    rules = [json.dumps(random_filter(rng, 2)) for _ in range(25)]
    for number, rule in enumerate(rules):
        db.rows("SELECT create_table(?, ?)", f"t{number}", COLUMNS)
        db.rows("SELECT add_constraint(?, 'rule', ?)", f"t{number}", rule)
    db.execute("COMMIT")
    db.rows("SELECT datanotes_export(?)", str(tmp_path / "copy.db"))
    copy = sqlite3.connect(tmp_path / "copy.db")
    db.execute("BEGIN")
    outcomes = set()
    for number, rule in enumerate(rules):
        for key in range(12):
            row = [rng.choice(values) for values in VALUES.values()]
            expected = accepts(db, f"INSERT INTO t{number} VALUES (?, ?, ?, ?)", row)
            insert = f"INSERT INTO t{number}(id, a, b, c, d) VALUES ({key}, ?, ?, ?, ?)"
            assert accepts(copy, insert, row) == expected, (rule, row)
            outcomes.add(expected)
    db.execute("ROLLBACK")
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", range(2))
def test_keys_and_reads_between_writes_agree_with_a_plain_table(db, seed):
    rng = random.Random(seed)
    columns = "id INTEGER PRIMARY KEY AUTOINCREMENT, a INTEGER, b TEXT, c INTEGER, UNIQUE (a, b)"
    plain = sqlite3.connect(":memory:", isolation_level=None)
    plain.execute(f"CREATE TABLE t({columns})")
    db.rows("SELECT create_table('t', ?)", columns)

    def both(sql, *parameters):
        assert accepts(db, sql, parameters) == accepts(plain, sql, parameters), (sql, parameters)

    def row():
        return rng.choice([None, *range(60)]), rng.choice("pqrstuvw"), rng.choice([None, 1, 2, 3])

    both("BEGIN")
    for _ in range(400):  # Enough to be folded into columns.
        both("INSERT INTO t(a, b, c) VALUES (?, ?, ?)", *row())
    both("COMMIT")
    both("BEGIN")
    both("SAVEPOINT s")
    for _ in range(150):
        number = rng.randrange(60)
        both(
            *rng.choice(
                [
                    ("INSERT INTO t(a, b, c) VALUES (?, ?, ?)", *row()),
                    ("UPDATE t SET a = ?, b = ?, c = ? WHERE rowid = ?", *row(), number * 5),
                    ("UPDATE OR REPLACE t SET a = ? WHERE id = ?", number, rng.randrange(300)),
                    ("DELETE FROM t WHERE id = (SELECT max(id) FROM t)",),
                    (rng.choice(["SAVEPOINT s", "ROLLBACK TO s"]),),
                ]
            )
        )
        query = rng.choice(
            [
                "SELECT max(id) FROM t",
                "SELECT min(a) FROM t",
                f"SELECT max(a) FROM t WHERE c = 2 AND a < {number}",
                f"SELECT rowid, * FROM t WHERE a = {number} ORDER BY b, id",
                f"SELECT id FROM t WHERE a > {number} AND a <= {number + 2} ORDER BY a DESC",
                f"SELECT id FROM t WHERE b > 'q' ORDER BY a DESC, c LIMIT {number}",
                f"SELECT rowid FROM t ORDER BY rowid DESC LIMIT {number}",
                "SELECT id FROM t ORDER BY id",
            ]
        )
        # A plain table's ties would come in the order of its index.
        expected = plain.execute(query.replace("FROM t", "FROM t NOT INDEXED")).fetchall()
        assert db.rows(query) == expected, query


def test_no_number_is_given_twice_whatever_became_of_its_note(vault, monkeypatch, tmp_path):
    def insert():
        db = vault.connect()
        number = db.execute("INSERT INTO t DEFAULT VALUES").lastrowid
        return db, number

    vault.connect().rows("SELECT create_table('t', 'id INTEGER PRIMARY KEY')")
    insert()
    (vault / "datanotes/main/public/t/1.md").unlink()
    db, number = insert()
    assert number == 2
    db.execute("DELETE FROM t")
    vault.close()

    monkeypatch.setenv("DATANOTES_HOME", str(tmp_path / "another_computer"))
    assert insert()[1] == 3
    vault.write("datanotes/main/public/t/_archive/Pulled.md", "---\r\nID: '40'\r\n---\r\n")
    assert insert()[1] == 41


@pytest.mark.heavy
def test_many_threads_check_the_notes_of_a_first_look(vault):
    vault.connect().rows("SELECT create_table('t', 'n INT CHECK (n % 1000)')")
    vault.close()
    for n in range(4500):
        vault.write(f"datanotes/main/public/t/{n}.md", f"---\nn: {n}\n---\n")
    assert vault.connect().value("SELECT problems FROM list_tables") == 5
