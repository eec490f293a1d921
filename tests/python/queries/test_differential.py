"""Random queries give the same rows on a vault's table, or on a table-valued function, as on a plain
copy of it that has no index. Set $SEEDS to try more."""

import json
import os
import random
from collections import Counter

import pytest

pytestmark = pytest.mark.heavy

SEEDS = int(os.environ.get("SEEDS", 4))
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
              - {name: big, type: integer, unique: true}
              - {name: ratio, type: number, unique: true}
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
TIMES = [
    *["2024-01-31T10:00:00Z", "2024-01-31T12:00:00+02:00", "2024-01-31T09:30:00-01:00"],
    *["2024-01-31T10:00:00.000Z", "2024-01-31T10:30", "2024-01-31 12:30:00 +0200"],
]
SIZES = ["small", "medium", "large"]
VALUES = {
    "word": WORDS,
    "n": [-1, 0, 1, 5, 12, 2**53 + 1, 17 * 10**17, 2**63 - 1, -(2**63)],
    "x": [-0.5, 0.0, -0.0, 1.0, 5.0, 5.5, 2.0**53, 1.7e18, 2.0**63],
    "flag": [0, 1],
    "day": DAYS,
    "at": TIMES,
    "size": SIZES,
}
KEYS = {
    "rowid": [1, 5, 12, 61, 2**32 + 5],
    "code": ["c3", "C4", "c70"],
    "serial": [7, 55],
    "big": [17 * 10**17, 17 * 10**17 + 1, 2**63 - 1],
    "ratio": [2.0**53, 2.0**53 + 2, 2**53 + 3],
    "path": ["notes/37.md", "Notes/74.md", "notes/007.md"],
}
LITERALS = [
    *(f"'{text}'" for text in [*WORDS, *DAYS, *TIMES, *SIZES, "", "c1", "C1", "c12", "2024", " 5"]),
    *["NULL", "0", "1", "5", "5.0", "5.5", "12", "-1", "9007199254740993", "9007199254740992.0"],
    *["1e30", "x'35'", "CAST(5 AS TEXT)", "CAST('5' AS INTEGER)", "CAST('05' AS NUMERIC)"],
    *["1.7e18", "9223372036854775807", "9223372036854775808.0", "-9223372036854775808.0", "1e999"],
]
OPERATORS = ["=", "=", "=", "IS", "IS NOT", "!=", "<", "<=", ">", ">="]
COLLATIONS = [
    "",
    "",
    "",
    " COLLATE NOCASE",
    " COLLATE RTRIM",
    " COLLATE BINARY",
    " COLLATE initial",
]
OTHER = """
    CREATE TABLE other(t TEXT, i INTEGER, b BLOB, c TEXT COLLATE NOCASE);
    INSERT INTO other VALUES ('5', 5, 5, 'AB'), ('a', '!', '5', 'C1'), ('c2', 12, 'a', 'zz'),
        (NULL, NULL, NULL, NULL), ('large', 'small', 5.0, 'LARGE'), ('2024-02-01', 1, 1, 'É'),
        ('2024-01-31T11:00+01:00', 7, 1.7e18, 'NOTES/37.MD'), ('C3', 37, '37', 'C4');
"""


def write_rows(vault, rng, numbers):
    for number in numbers:
        row = {"code": f"c{number}", "serial": number}
        row |= {"big": 17 * 10**17 + number, "ratio": 2.0**53 + 2 * number}
        row |= {key: rng.choice(values) for key, values in VALUES.items() if rng.random() < 0.8}
        if "flag" in row:
            row["flag"] = bool(row["flag"])
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in row.items())
        body = f"[[{rng.choice(['37', '007', '74', 'nowhere'])}]]\n"
        vault.write(f"notes/{number * 37 % 101}.md", f"---\ntable: item\n{lines}---\n{body}")


def open_items(vault, rng):
    vault.write_metastore(METASTORE)
    write_rows(vault, rng, range(60))
    db = vault.connect()
    db.create_collation("initial", lambda a, b: (a[:1] > b[:1]) - (a[:1] < b[:1]))
    db.executescript(OTHER)
    return db


def stir(vault, db, rng):
    """Puts rows in the overlay beside those in the columns, and rowids out of path order."""
    write_rows(vault, rng, range(50, 80))
    db.execute("DELETE FROM item WHERE serial % 9 = 0")
    db.execute("UPDATE item SET path = 'moved/' || serial || '.md' WHERE serial % 13 = 2")
    (vault / "notes/10.md").rename(vault / "notes/007.md")
    db.execute("INSERT INTO item(code, n, size) VALUES ('new', 5, 'large'), ('newer', 5, NULL)")
    db.execute("UPDATE item SET word = 'a' WHERE serial = 1")


def copy_rows(db, source, columns):
    """Makes `plain`, whose `rowid` is an ordinary column, with the rows of `source`."""
    names = ", ".join(column.split()[0] for column in columns)
    db.executescript(f"""
        DROP TABLE IF EXISTS plain;
        CREATE TABLE plain({", ".join(columns)});
        INSERT INTO plain SELECT {names} FROM {source};
    """)
    assert db.value("SELECT count(*) FROM plain") > 4


def item_columns(db):
    [by_size] = [name for _, name in db.rows("PRAGMA collation_list") if "enum" in name]
    return [
        *["rowid INTEGER", "code TEXT", "serial INTEGER", "big INTEGER", "ratio REAL", "path TEXT"],
        *["word TEXT", "n INTEGER", "x REAL", "flag INTEGER", "day TEXT"],
        *["at TEXT COLLATE datanotes_instant", f"size TEXT COLLATE {by_size}"],
    ]


class Queries:
    """Makes SQL on `{0}`, whose columns have the `values` among others."""

    def __init__(self, rng, values):
        self.rng = rng
        self.values = values

    def column(self):
        return self.rng.choice(list(self.values))

    def literal(self, column):
        value = self.rng.choice(self.values[column])
        return self.rng.choice([f"'{value}'", repr(value), *self.rng.sample(LITERALS, 2)])

    def condition(self, depth=0):
        rng, name = self.rng, self.column()
        column, collate = "r." + name, rng.choice(COLLATIONS)
        kind = rng.randrange(12 if depth < 2 else 9)
        if kind < 3:
            sides = [column, self.literal(name) + collate]
            return f" {rng.choice(OPERATORS)} ".join(sides if rng.random() < 0.8 else sides[::-1])
        if kind == 3:
            return f"{column} {rng.choice(['IS NULL', 'IS NOT NULL', 'IS (SELECT NULL)'])}"
        if kind == 4:
            items = ", ".join(self.literal(name) for _ in range(rng.randint(0, 4)))
            items = rng.choice([items, f"SELECT {rng.choice('tibc')}{collate} FROM other"])
            return f"{column} {rng.choice(['IN', 'IN', 'NOT IN'])} ({items})"
        if kind == 5:
            return f"{column} BETWEEN {self.literal(name)} AND {self.literal(name)}"
        if kind == 6:
            patterns = ["a%", "%B%", "_", "%é", "5%", "c1_", "%", "2024%"]
            return f"{column} LIKE '{rng.choice(patterns)}'"
        if kind == 7:
            return f"{column} = (SELECT {rng.choice('tibc')} FROM other LIMIT 1)"
        if kind == 8:
            first, second = self.literal(name), self.literal(name)
            return f"({column} = {first}{collate} OR {column} = {second}{collate})"
        operator = rng.choice(["AND", "OR"])
        return f"({self.condition(depth + 1)} {operator} {self.condition(depth + 1)})"

    def unordered(self):
        rng, where, column = self.rng, self.condition(), self.column()
        shown = "r." + next(name for name in ("path", "version") if name in self.values)
        kind = rng.randrange(6)
        if kind == 0:
            groups = ", ".join(f"r.{self.column()}" for _ in range(rng.randint(1, 2)))
            return f"SELECT count(*), min({shown}) FROM {{0}} r WHERE {where} GROUP BY {groups}"
        if kind == 1:
            join = rng.choice(["JOIN", "CROSS JOIN", "LEFT JOIN"])
            tables = ["other o", "{0} r"]
            sides = [f"r.{column}", "o." + rng.choice("tibc")]
            rng.shuffle(tables)
            rng.shuffle(sides)
            on = f" {rng.choice(OPERATORS)} ".join(sides)
            on = rng.choice([on, f"{on} AND {where}", f"o.c = r.{column} OR o.c = r.{column}"])
            return f"SELECT o.rowid, {shown} FROM {tables[0]} {join} {tables[1]} ON {on}"
        if kind == 2:
            on = f"s.{rng.choice([column, self.column()])} = r.{column}"
            return f"SELECT {shown}, s.{column} FROM {{0}} r JOIN {{0}} s ON {on} WHERE {where}"
        return f"SELECT {shown}, r.{column}, typeof(r.{column}) FROM {{0}} r WHERE {where}"

    def ordered(self):
        """The query, and one that spells out the order of its ties."""
        rng = self.rng
        # Lookups by key come branch by branch from an OR, as they do from a plain table's indexes.
        where = rng.choice([Queries(rng, VALUES).condition(), self.condition(depth=2), "1"])
        ways = ["", "", " DESC", " DESC", " DESC NULLS FIRST"]
        keys = [f"r.{self.column()}{rng.choice(ways)}" for _ in range(rng.choice([1, 1, 2, 3]))]
        if any("NULLS" in key for key in keys):  # SQLite does not tell a table of such an order.
            keys.append("r.path")
        select = f"SELECT r.path FROM {{0}} r WHERE {where} ORDER BY"
        limit = f"LIMIT {rng.choice([0, 3, 9, 99])} OFFSET {rng.randint(0, 3)}"
        # Without the plus, SQLite leaves '5' and '05' of a plain table unsorted if both equal 5.
        return (
            f"{select} {', '.join(keys)} {limit}",
            f"{select} +{', +'.join(keys)}, r.rowid {limit}",
        )


def compare(db, source, unordered, ordered=()):
    pairs = [*ordered, *((sql, sql) for sql in unordered)]
    db.execute("PRAGMA automatic_index = ON")
    answers = [db.rows(ours.format(source)) for ours, _ in pairs]
    db.execute("PRAGMA automatic_index = OFF")
    wrong = []
    for answer, (ours, theirs) in zip(answers, pairs, strict=True):
        expected = db.rows(theirs.format("plain"))
        if answer != expected and (ours != theirs or Counter(answer) != Counter(expected)):
            wrong.append(ours.format(source))
    assert wrong == []
    assert sum(map(bool, answers)) > len(pairs) / 5


def values_of(db, columns):
    """What each column of `plain` holds, in capitals too."""
    values = {}
    for name in (column.split()[0] for column in columns):
        held = db.column(f"SELECT DISTINCT {name} FROM plain WHERE {name} NOT NULL")
        values[name] = held + [text.upper() for text in held if isinstance(text, str)]
    return values


def compare_items(db, rng, source):
    copy_rows(db, source, item_columns(db))
    queries = Queries(rng, KEYS | VALUES)
    unordered = [queries.unordered() for _ in range(350)]
    compare(db, source, unordered, [queries.ordered() for _ in range(150)])


@pytest.mark.parametrize("seed", range(SEEDS))
def test_queries_agree_with_a_plain_table(vault, seed):
    rng = random.Random(seed)
    db = open_items(vault, rng)
    compare_items(db, rng, "item")
    stir(vault, db, rng)
    compare_items(db, rng, "item")
    db.execute("UPDATE item SET n = 5, word = NULL WHERE serial % 4 = 1")
    compare_items(db, rng, f"item({db.value('SELECT max(version) - 1 FROM item')})")


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_table_valued_functions_agree_with_a_plain_table(vault, seed):
    rng = random.Random(seed)
    db = open_items(vault, rng)
    stir(vault, db, rng)
    instant = "TEXT COLLATE datanotes_instant"
    for source, columns in {
        "list_notes": ["rowid INTEGER", "path TEXT", "name TEXT", f"modified {instant}"],
        "list_links": ["path TEXT", "target TEXT", "target_path TEXT"],
        "describe_history('item')": ["version INTEGER", "table_name TEXT", "migration_id TEXT"],
        "table_changes('item', 2)": ["_commit_version INTEGER", *item_columns(db)[5:]],
    }.items():
        copy_rows(db, source, columns)
        queries = Queries(rng, values_of(db, columns))
        compare(db, source, [queries.unordered() for _ in range(120)])


def write_items(vault, rng, numbers):
    names = ["a", "A", "ab", "a/b", "é", "É", "Maße", "masse", "c1", "zz"]
    values = [*WORDS, *DAYS, '"5"', "5.5", "1, 5.0", "9007199254740993", ""]
    for number in numbers:
        lines = [
            f"#{rng.choice(names)} [[{rng.randrange(60)}#{rng.choice(names)}]]",
            f"{rng.choice(names)}:: {rng.choice(values)}",
            f"- [{rng.choice(' x-5')}] {rng.choice(WORDS)} {rng.choice(' 🔺⏫🔼🔽')}",
            f"- [ ] 📅 {rng.choice(DAYS)}",
            f"{rng.choice(['#', '##'])} {rng.choice(WORDS)}",
        ]
        vault.write(f"notes/{number}.md", "\n\n".join(rng.choices(lines, k=rng.randrange(6))))


@pytest.mark.parametrize("seed", range(SEEDS // 4))
def test_lists_of_items_agree_with_a_plain_table(vault, seed):
    rng = random.Random(seed)
    write_items(vault, rng, range(70))
    db = vault.connect()
    db.create_collation("initial", lambda a, b: (a[:1] > b[:1]) - (a[:1] < b[:1]))
    db.executescript(OTHER + "SELECT count(*) FROM list_tasks, list_tags;")
    [by_priority] = [name for _, name in db.rows("PRAGMA collation_list") if "enum" in name]
    caseless = "TEXT COLLATE datanotes_caseless"
    for source, columns in {
        "list_tags": [f"tag {caseless}"],
        "list_tasks": [
            "status TEXT",
            "done INTEGER",
            "due TEXT",
            f"priority TEXT COLLATE {by_priority}",
        ],
        "list_headings": ["level INTEGER", "heading TEXT"],
        "list_fields": [f"key {caseless}", "value"],
        "list_links": ["target_path TEXT", "heading TEXT"],
    }.items():
        columns = ["rowid INTEGER", "path TEXT", "line INTEGER", *columns]
        for changed in (0, 4, 1):  # Each reading after a change adds a layer.
            write_items(vault, rng, rng.sample(range(75), changed))
            copy_rows(db, source, columns)
        queries = Queries(rng, values_of(db, columns))
        ordered = []
        for _ in range(40):
            keys = [
                f"r.{queries.column()}{rng.choice(['', ' DESC'])}" for _ in range(rng.randint(1, 2))
            ]
            select = f"SELECT r.rowid FROM {{0}} r WHERE {queries.condition(depth=2)} ORDER BY"
            keys += ["r.path", "r.line"]
            ordered.append((f"{select} {', '.join(keys)}", f"{select} +{', +'.join(keys)}"))
        compare(db, source, [queries.unordered() for _ in range(200)], ordered)


def page_through(db, column, descending):
    """Every rowid, seven at a time, by the statements of Datasette."""
    order = f"{column} DESC" if descending else column
    rows = db.rows(f"SELECT rowid, {column} FROM item ORDER BY {order} LIMIT 7")
    while True:
        rowid, value = rows[-1]
        if value is None:
            where = f"{column} IS NULL AND rowid > ?1"
            where = where if descending else f"{column} IS NOT NULL OR ({where})"
        else:
            beyond = f"{column} < ?2 OR {column} IS NULL" if descending else f"{column} > ?2"
            where = f"{beyond} OR ({column} = ?2 AND rowid > ?1)"
        page = db.rows(
            f"SELECT rowid, {column} FROM item WHERE {where} ORDER BY {order}, rowid LIMIT 7",
            *(str(each) for each in (rowid, value) if each is not None),
        )
        if not page:
            return [rowid for rowid, _ in rows]
        rows += page


def test_paging_by_rowid_gives_each_row_once(vault):
    rng = random.Random(3)
    db = open_items(vault, rng)
    stir(vault, db, rng)
    copy_rows(db, "item", item_columns(db))
    for column in KEYS | VALUES:
        for way in ("", "DESC"):
            expected = db.column(f"SELECT rowid FROM plain ORDER BY {column} {way}, rowid")
            assert page_through(db, column, way) == expected, (column, way)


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
