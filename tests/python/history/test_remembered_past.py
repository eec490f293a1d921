"""What a process remembers of the log gives the answers that reading all of it would."""

import random
import sqlite3

import pytest
from support import METASTORE

IDS = {
    "derived": "",
    "uuid": "{name: id, type: string, identity: uuid},",
    "number": "{name: id, type: integer},",
    "text": "{name: id, type: string},",
}
WRITTEN = {"number": ["7", "8"], "text": ["'007'", "'7'"]}
UUIDS = [f"019a0000-0000-7000-8000-00000000000{n}" for n in "12"]


def create(vault, columns):
    vault.write_metastore(f"""\
config: {{history: true}}
catalogs:
  main:
    schemas:
      public:
        tables:
          t:
            options: {{folder: T, filename: "{{name}}"}}
            columns: [{columns} {{name: name, type: string}}, {{name: n, type: integer}}]
""")
    return vault.connect()


def check_lookups_by_id(db):
    select = "SELECT id, path, n, from_version, to_version FROM row_history('t')"
    states = db.rows(select)
    for wanted in {state[0] for state in states} - {None} | {"none", 99}:
        found = db.rows(f"{select} WHERE id = ?", wanted)
        assert found == [state for state in states if state[0] == wanted], wanted
    return states


@pytest.mark.parametrize("kind", IDS)
def test_an_id_finds_its_states_wherever_it_has_been(vault, kind):
    db = create(vault, IDS[kind])
    one, other = WRITTEN.get(kind, UUIDS)

    def save(name, written, n):
        vault.write(f"T/{name}.md", f"---\nid: {written}\nname: {name}\nn: {n}\n---\n")

    for step in [
        lambda: save("a", one, 1),
        lambda: db.rows("INSERT INTO t(name, n) VALUES ('b', 2)"),
        lambda: db.rows("UPDATE t SET name = 'c', n = 3 WHERE n = 1"),
        lambda: save("c", other, 4),
        lambda: save("d", one, 5),
        lambda: db.rows("DELETE FROM t WHERE n = 4"),
        lambda: db.rows("BEGIN"),
        lambda: db.rows("UPDATE t SET n = n + 10"),
        lambda: db.rows("COMMIT"),
    ]:
        step()
        states = check_lookups_by_id(db)
    assert sorted(state[2] for state in states) == [1, 2, 3, 4, 5, 12, 15]
    for sql in ["vacuum_table('t', 3)", "erase_note('T/d.md')", "drop_table('t')"]:
        db.rows(f"SELECT {sql}")
        assert check_lookups_by_id(db)


def test_an_id_finds_the_states_in_which_its_column_had_another_name_or_type(vault):
    db = create(vault, "{name: code, type: string},")
    db.rows("INSERT INTO t VALUES ('x', 'a', 1), ('2', 'b', 2)")
    db.rows("SELECT rename_column('t', 'code', 'id')")
    assert db.column("SELECT from_version FROM row_history('t') WHERE id = 'x'") == [1, 2]
    db.rows("SELECT vacuum_table('t', 2)")
    vault.write_metastore(vault.read(METASTORE).replace("string", "date", 1))
    assert db.column("SELECT id FROM t") == [None, None]
    assert db.column("SELECT n FROM row_history('t') WHERE id = 'x'") == [1]


def test_an_id_that_is_a_datetime_is_not_looked_up_by_its_spelling(vault):
    db = create(vault, "{name: id, type: datetime},")
    db.rows("INSERT INTO t VALUES ('2031-01-01T12:00+02:00', 'a', 1)")
    with pytest.raises(sqlite3.Error, match="the name 'id' has another type elsewhere"):
        db.rows("SELECT n FROM row_history('t') WHERE id = '2031-01-01T10:00Z'")


def test_old_versions_are_right_in_any_order_as_history_grows_and_shrinks(vault):
    rng = random.Random(1)
    db = create(vault, IDS["derived"])
    versions = {}

    def check(connection):
        for number in rng.sample(sorted(versions), min(4, len(versions))):
            assert connection.rows("SELECT name, n FROM t(?)", number) == versions[number], number

    def write(n):
        name = rng.choice("abcdef")
        if not db.rows("SELECT 1 FROM t WHERE name = ?", name):
            db.rows("INSERT INTO t VALUES (?, ?)", name, n)
        elif n % 4:
            db.rows("UPDATE t SET n = ? WHERE name = ?", n, name)
        else:
            db.rows("DELETE FROM t WHERE name = ?", name)
        return db.rows("SELECT name, n FROM t")

    for number in range(1, 25):
        versions[number] = write(number)
        if number > 12:
            check(db)

    behind = vault.connect()
    behind.rows("BEGIN")
    behind.rows("SELECT count(*) FROM t")
    for number in range(25, 30):
        write(number)
        check(db)
    check(behind)
    behind.rows("COMMIT")

    db.rows("SELECT vacuum_table('t', 10)")
    versions = {number: rows for number, rows in versions.items() if number >= 10}
    check(db)
    name = versions[20][0][0]
    db.rows("INSERT INTO t SELECT ?1, 0 WHERE ?1 NOT IN (SELECT name FROM t)", name)
    db.rows("SELECT erase_note(?)", f"T/{name}.md")
    for number in versions:
        found = db.rows("SELECT name, n FROM t(?) WHERE name <> ?", number, name)
        assert found == [row for row in versions[number] if row[0] != name], number
