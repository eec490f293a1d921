"""Random queries give the same rows on a vault's table as on a plain copy of it."""

import json
import random

import pytest

METASTORE = """\
config: {history: true}
catalogs:
  main:
    schemas:
      public:
        tables:
          item:
            options: {filename: "{id}"}
            columns:
              - {name: id, type: string, unique: true, identity: uuid}
              - {name: code, type: string, unique: true}
              - {name: serial, type: integer, unique: true}
              - {name: word, type: string}
              - {name: n, type: integer}
              - {name: x, type: number}
              - {name: flag, type: boolean}
              - {name: day, type: date}
              - {name: at, type: datetime}
              - {name: size, type: enum, values: [small, medium, large], ordered: true}
"""
WORDS = ["a", "A", "ab", "Ab ", "b", "é", "É", "5", "05", "5.0", "12", "-1", "!", "a%", "a_b", "zz"]
DAYS = ["2024-01-31", "2024-02-01", "2025-12-31"]
TIMES = ["2024-01-31T10:00:00Z", "2024-01-31T12:00:00+02:00", "2024-01-31T09:30:00-01:00"]
SIZES = ["small", "medium", "large"]
VALUES = {
    "word": WORDS,
    "n": [-1, 0, 1, 5, 12, 2**53 + 1, 2**63 - 1],
    "x": [-0.5, 0.0, 1.0, 5.0, 5.5, 2.0**53],
    "flag": [0, 1],
    "day": DAYS,
    "at": TIMES,
    "size": SIZES,
}
COLUMNS = ["code", "serial", *VALUES, "path"]
LITERALS = [
    *(f"'{text}'" for text in [*WORDS, *DAYS, *TIMES, *SIZES, "", "c1", "C1", "c12", "2024", " 5"]),
    *["NULL", "0", "1", "5", "5.0", "5.5", "12", "-1", "9007199254740993", "9007199254740992.0"],
    *["1e30", "x'35'", "CAST(5 AS TEXT)", "CAST('5' AS INTEGER)", "CAST('05' AS NUMERIC)"],
]
OPERATORS = ["=", "=", "=", "IS", "IS NOT", "!=", "<", "<=", ">", ">="]
OTHER = """
    CREATE TABLE other(t TEXT, i INTEGER, b BLOB, c TEXT COLLATE NOCASE);
    INSERT INTO other VALUES ('5', 5, 5, 'AB'), ('a', '!', '5', 'C1'), ('c2', 12, 'a', 'zz'),
        (NULL, NULL, NULL, NULL), ('large', 'small', 5.0, 'LARGE'), ('2024-02-01', 1, 1, 'É');
"""


def write_rows(vault, rng, numbers):
    for number in numbers:
        row = {"code": f"c{number}", "serial": number}
        row |= {key: rng.choice(values) for key, values in VALUES.items() if rng.random() < 0.8}
        if "flag" in row:
            row["flag"] = bool(row["flag"])
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in row.items())
        vault.write(f"notes/{number * 37 % 101}.md", f"---\ntable: item\n{lines}---\n")


def copy_rows(db, source):
    """Makes `plain` with the types and collations of `item`, and the rows of `source`."""
    [by_size] = [name for _, name in db.rows("PRAGMA collation_list") if "enum" in name]
    db.executescript(f"""
        DROP TABLE IF EXISTS plain;
        CREATE TABLE plain(code TEXT, serial INTEGER, word TEXT, n INTEGER, x REAL, flag INTEGER,
            day TEXT, at TEXT COLLATE datanotes_instant, size TEXT COLLATE {by_size}, path TEXT);
        INSERT INTO plain SELECT {", ".join(COLUMNS)} FROM {source};
    """)


def condition(rng, depth=0):
    column = "r." + rng.choice(COLUMNS)
    own = [f"'{value}'" for value in VALUES.get(column[2:], ["c3", "7", "notes/37.md"])]
    literal = lambda: rng.choice(own if rng.random() < 0.5 else LITERALS)  # noqa: E731
    kind = rng.randrange(11 if depth < 2 else 8)
    if kind < 3:
        collate = rng.choice(["", "", "", " COLLATE NOCASE", " COLLATE RTRIM", " COLLATE BINARY"])
        sides = [column, literal() + collate]
        return f" {rng.choice(OPERATORS)} ".join(sides if rng.random() < 0.8 else sides[::-1])
    if kind == 3:
        return f"{column} {rng.choice(['IS NULL', 'IS NOT NULL'])}"
    if kind == 4:
        items = ", ".join(literal() for _ in range(rng.randint(0, 4)))
        items = rng.choice([items, items, f"SELECT {rng.choice('tibc')} FROM other"])
        return f"{column} {rng.choice(['IN', 'IN', 'NOT IN'])} ({items})"
    if kind == 5:
        return f"{column} BETWEEN {literal()} AND {literal()}"
    if kind == 6:
        return f"{column} LIKE '{rng.choice(['a%', '%B%', '_', '%é', '5%', 'c1_', '%', '2024%'])}'"
    if kind == 7:
        return f"{column} = (SELECT {rng.choice('tibc')} FROM other LIMIT 1)"
    return f"({condition(rng, depth + 1)} {rng.choice(['AND', 'OR'])} {condition(rng, depth + 1)})"


def query(rng):
    """SQL on `{}`, and whether its order is fully settled."""
    where, column = condition(rng), rng.choice(COLUMNS)
    kind = rng.randrange(7)
    if kind == 0:
        # Without the plus, SQLite leaves '5' and '05' of a plain table unsorted if both equal 5.
        order = f"+r.{column} {rng.choice(['ASC', 'DESC'])}, r.path"
        limit = f"LIMIT {rng.randint(0, 9)} OFFSET {rng.randint(0, 3)}"
        return f"SELECT r.path FROM {{}} r WHERE {where} ORDER BY {order} {limit}", True
    if kind == 1:
        column = rng.choice([name for name in COLUMNS if name != "at"])
        order = f"r.{column} {rng.choice(['ASC', 'DESC', 'DESC NULLS FIRST'])}"
        return f"SELECT r.{column} FROM {{}} r WHERE {where} ORDER BY {order} LIMIT 30", True
    if kind == 2:
        return f"SELECT count(*), min(r.path) FROM {{}} r WHERE {where} GROUP BY r.{column}", False
    if kind == 3:
        join = rng.choice(["JOIN", "CROSS JOIN", "LEFT JOIN"])
        sides = [f"r.{column}", "o." + rng.choice("tibc")]
        rng.shuffle(sides)
        on = f" {rng.choice(OPERATORS)} ".join(sides)
        return f"SELECT o.rowid, r.path FROM other o {join} {{}} r ON {on} AND {where}", False
    if kind == 4:
        on = f"s.{rng.choice([column, rng.choice(COLUMNS)])} = r.{column}"
        return f"SELECT r.path, s.path FROM {{0}} r JOIN {{0}} s ON {on} WHERE {where}", False
    return f"SELECT r.path, r.{column}, typeof(r.{column}) FROM {{}} r WHERE {where}", False


def compare(db, rng, source):
    copy_rows(db, source)
    assert db.value("SELECT count(*) FROM plain") > 20
    matched = 0
    for _ in range(400):
        sql, ordered = query(rng)
        ours, theirs = (db.rows(sql.format(table)) for table in (source, "plain"))
        if not ordered:
            ours, theirs = sorted(ours, key=repr), sorted(theirs, key=repr)
        assert ours == theirs, sql
        matched += bool(ours)
    assert matched > 100


@pytest.mark.parametrize("seed", range(4))
def test_queries_agree_with_a_plain_table(vault, seed):
    rng = random.Random(seed)
    vault.write_metastore(METASTORE)
    write_rows(vault, rng, range(60))
    db = vault.connect()
    db.execute("PRAGMA automatic_index = OFF")
    db.executescript(OTHER)
    compare(db, rng, "item")

    # Rows in the overlay beside those in the columns, and then an old version of both.
    write_rows(vault, rng, range(50, 80))
    db.execute("DELETE FROM item WHERE serial % 9 = 0")
    compare(db, rng, "item")
    db.execute("UPDATE item SET n = 5, word = NULL WHERE serial % 4 = 1")
    compare(db, rng, f"item({db.value('SELECT max(version) - 1 FROM item')})")


def test_scans_come_in_path_order(vault):
    rng = random.Random(9)
    vault.write_metastore(METASTORE)
    write_rows(vault, rng, range(60))
    db = vault.connect()
    write_rows(vault, rng, range(40, 90))
    for where in ["1", "n > 0", "word IN ('b', 'a', '5')", "code IN ('c70', 'c3', 'c55', 'c9')"]:
        paths = db.column(f"SELECT path FROM item WHERE {where}")
        assert len(paths) > 3
        assert paths == sorted(paths)
