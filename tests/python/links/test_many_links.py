"""A note that many rows of a transaction rewrite ends as if each had rewritten it at once."""

import random
import sqlite3

import pytest

METASTORE = """\
catalogs:
  main:
    schemas:
      public:
        tables:
          team:
            options: {folder: Teams, filename: "{title}"}
            columns:
              - {name: title, type: string, unique: true}
              - {name: members, type: list, items: link, ref: person, inverse: team}
          person:
            options: {folder: People, filename: "{title}"}
            columns:
              - {name: title, type: string, unique: true}
              - {name: team, type: link, ref: team, inverse: members}
              - {name: boss, type: link, ref: person, hierarchy: true, inverse: staff}
              - {name: staff, type: list, items: link, ref: person, inverse: boss}
"""
PEOPLE = [f"Person number {i}" for i in range(40)]


def fill(vault):
    """An index note, a block list with CRLF and a flow list each name all the people."""
    vault.write_metastore(METASTORE)
    members = "".join(f'  - "[[{name}]]" # joined\r\n' for name in PEOPLE)
    vault.write("Teams/Red.md", f"---\r\ntitle: Red\r\nmembers:\r\n{members}---\r\nGo\r\n")
    vault.write("Teams/Blue.md", "---\ntitle: Blue\n---\n")
    staff = ", ".join(f"'[[{name}]]'" for name in PEOPLE)
    vault.write("People/Chief.md", f"---\ntitle: Chief\nstaff: [{staff}]\n---\n")
    for name in PEOPLE:
        vault.write(
            f"People/{name}.md", f'---\ntitle: {name}\nteam: "[[Red]]"\nboss: "[[Chief]]"\n---\n'
        )
    lines = [f"- [[{name}#Top|them]] [x](People/{name.replace(' ', '%20')}.md)" for name in PEOPLE]
    vault.write("Index.md", "\n".join([*lines, "[[New 1]], `code` and $x$"]))
    return vault.connect()


def outcome(db, sql, *parameters):
    try:
        return db.rows(sql, *parameters), db.value("SELECT changes()")
    except sqlite3.Error as error:
        return str(error)


def catch_up(db):
    db.rows("SELECT count(*) FROM list_notes")


def random_statement(rng, names):
    old = rng.choice(names)
    new = f"New {rng.randrange(150)}"
    if rng.random() < 0.1:
        new = rng.choice([*PEOPLE, "Index", "it's", "a `b", "5 $", "Ünï", "x, y"])
    names.append(new)
    join = "INSERT INTO person(title, team, boss) VALUES (?, '[[Red]]', ?)"
    common = [
        (join, new, None),
        (join, new, "[[Chief]]"),
        ("UPDATE list_notes SET path = ? WHERE name = ?", f"People/Sub/{new}.md", old),
        ("UPDATE person SET title = ? WHERE title = ?", new, old),
    ]
    rare = [
        ("UPDATE person SET team = ? WHERE title = ?", rng.choice(["[[Red]]", "[[Blue]]"]), old),
        ("INSERT OR REPLACE INTO person(title, team) VALUES (?, '[[Red]]')", old),
        ("UPDATE person SET boss = ? WHERE title = 'Chief'", f"[[{old}]]"),
        ("INSERT INTO list_notes(path) VALUES (?)", f"{old}.md"),
        ("INSERT INTO list_tasks(path, text) VALUES ('Index.md', ?)", f"[[{old}]]"),
        ("INSERT OR REPLACE INTO team(title, body) VALUES ('Red', ?)", new),
        ("SELECT members FROM team",),
        ("SELECT * FROM pending_changes",),
        ("SELECT count(*) FROM list_links WHERE target_path IS NULL",),
        ("SAVEPOINT s",),
        ("ROLLBACK TO s",),
    ]
    return rng.choice(rare if rng.random() < 0.2 else common)


@pytest.mark.parametrize("seed", range(3))
def test_answers_refusals_and_bytes_are_those_of_rewriting_at_once(make_vault, seed):
    rng = random.Random(seed)
    lazy, eager = make_vault("lazy"), make_vault("eager")
    ours, theirs = fill(lazy), fill(eager)
    names = list(PEOPLE)
    statements = [random_statement(rng, names) for _ in range(120)]
    for statement in [("BEGIN",), ("SAVEPOINT s",), *statements, ("COMMIT",)]:
        assert outcome(ours, *statement) == outcome(theirs, *statement), statement
        catch_up(theirs)
    assert lazy.files() == eager.files()
    assert "New" in lazy.read("Teams/Red.md")


@pytest.mark.parametrize("seed", range(3))
def test_rows_leave_a_long_list_as_if_it_were_rewritten_at_once(make_vault, seed):
    rng = random.Random(seed)
    lazy, eager = make_vault("lazy"), make_vault("eager")
    ours, theirs = fill(lazy), fill(eager)
    names = list(PEOPLE)
    statements = [("BEGIN",), ("SAVEPOINT s",)]
    for name in rng.sample(PEOPLE, 30):
        team = rng.choice([None, "[[Blue]]"])
        statements.append(("UPDATE person SET team = ?, boss = NULL WHERE title = ?", team, name))
        if rng.random() < 0.4:
            statements.append(random_statement(rng, rng.choice([names, [name]])))
    for statement in [*statements, ("COMMIT",)]:
        assert outcome(ours, *statement) == outcome(theirs, *statement), statement
        catch_up(theirs)
    assert lazy.files() == eager.files()
    assert "Person number" in lazy.read("Teams/Blue.md")


def test_the_last_row_to_leave_a_required_list_is_refused_by_itself(vault):
    db = fill(vault)
    db.rows("DELETE FROM team WHERE title = 'Blue'")
    db.rows("""SELECT alter_column('team', 'members', '{"required": true}')""")
    db.rows("BEGIN")
    db.rows("UPDATE OR IGNORE person SET team = NULL")
    db.rows("COMMIT")
    [last] = db.column("SELECT title FROM person WHERE team IS NOT NULL")
    assert vault.read("Teams/Red.md") == (
        f'---\r\ntitle: Red\r\nmembers:\r\n  - "[[{last}]]" # joined\r\n---\r\nGo\r\n'
    )


@pytest.mark.parametrize(
    "update",
    [
        "UPDATE person SET title = title || ' jr' WHERE",
        "UPDATE person SET team = '[[Blue]]', boss = NULL WHERE",
        "UPDATE list_notes SET path = 'People/Old/' || name || '.md' WHERE",
        "UPDATE person SET title = title || iif(title LIKE '%7', ' (it''s $)', '!') WHERE",
    ],
)
def test_one_update_of_many_rows_equals_one_for_each(make_vault, update):
    bulk, single = make_vault("bulk"), make_vault("single")
    db = fill(bulk)
    db.rows(f"{update} path LIKE '%number%'")
    other = fill(single)
    other.rows("BEGIN")
    for name in sorted(PEOPLE):
        other.rows(f"{update} path = ?", f"People/{name}.md")
        catch_up(other)
    other.rows("COMMIT")
    assert bulk.files() == single.files()
    assert db.column("SELECT target FROM list_links WHERE target_path IS NULL") == ["New 1"]
    assert db.rows("SELECT * FROM check_table") == []


def test_a_name_that_a_link_cannot_hold_is_refused_with_its_own_row(vault):
    db = fill(vault)
    db.rows("BEGIN")
    db.rows("INSERT INTO list_notes(path, body) VALUES ('Notes.md', '')")
    with pytest.raises(sqlite3.Error, match="no link could name it"):
        db.rows(
            "UPDATE list_notes SET path = 'People/' || name || iif(name LIKE '%35', '#', 'x')"
            " WHERE name LIKE '%number%'"
        )
    assert db.column("SELECT path FROM pending_changes") == ["Notes.md"]


def test_a_row_that_a_long_list_has_just_gained_cannot_be_deleted_unnoticed(vault):
    db = fill(vault)
    db.rows("BEGIN")
    db.executemany("INSERT INTO person(title, team) VALUES (?, 'Red')", "abcd")
    db.rows("DELETE FROM list_notes WHERE name = 'c'")
    with pytest.raises(sqlite3.Error, match=r"members links to \[\[c\]\], which is archived"):
        db.rows("COMMIT")
