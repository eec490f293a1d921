"""The lists of items are as fresh as any table, however they are kept."""

import random
from contextlib import closing
from pathlib import Path

import pytest
from support import connect
from support.store import store_path

LISTS = {
    "list_tags": "*",
    "list_tasks": "*",
    "list_headings": "*, section",
    "list_fields": "*",
    "list_links": "*",
    "list_links AS in_full": "*, line, heading, alias, embed",
}
NOTE = """\
---
tags: [veg]
rows: 2
---
# Beans
- [ ] sow #early 📅 2031-04-09
\t- [x] soak [hours:: 12]

Under
-----
next:: [[Kale#Pests|kale]]
"""


def everything(db, as_of=""):
    return {
        name: db.rows(f"SELECT {columns} FROM {name.split()[0]}({as_of})")
        for name, columns in LISTS.items()
    }


def random_body(rng):
    def line():
        n, name = rng.randrange(5), f"n{rng.randrange(40)}"
        forms = [
            f"#t{n}",
            f"- [ ] do {n}",
            f"## H{n}",
            f"k{n}:: {n}",
            f"[[{name}]]",
            f"[[b/{name}]]",
        ]
        return rng.choice(forms)

    return "".join(line() + "\n" for _ in range(rng.randrange(6)))


def random_path(rng):
    return f"{rng.choice(['', 'a/', 'b/'])}n{rng.randrange(40)}.md"


def fill(vault, count):
    for number in range(count):
        vault.write(f"n{number}.md", f"#t{number % 7} [[n{number + 1}]]\n- [ ] do {number}\n")


def item_files(db):
    return sorted(Path(store_path(db)).parent.glob("cache-*"))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip(),
    ],
    ids=["crlf", "cr", "bom", "no last break"],
)
def test_a_note_gives_the_same_items_however_it_is_saved(vault, db, save):
    def items():
        return {**everything(db), "list_headings": db.rows("SELECT * FROM list_headings")}

    vault.write("a.md", NOTE)
    clean = items()
    assert [len(rows) for rows in clean.values()] == [2, 2, 2, 4, 1, 1]
    vault.write("a.md", save(NOTE))
    assert items() == clean


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(2))
def test_items_follow_edits_rollbacks_and_restarts_and_have_a_past(vault, make_vault, seed):
    rng = random.Random(seed)
    for _ in range(150):
        vault.write(random_path(rng), random_body(rng))
    db = vault.connect()
    past = {}

    def expect_those_of_a_new_vault(step):
        copy = make_vault(f"copy{step}")
        for path, body in db.rows("SELECT path, body FROM list_notes"):
            copy.write(path, body)
        assert everything(db) == everything(copy.connect())
        copy.close()

    def write_by_sql():
        path = rng.choice(db.column("SELECT path FROM list_notes"))
        if rng.random() < 0.8:
            db.rows("UPDATE list_notes SET body = ? WHERE path = ?", random_body(rng), path)
        else:
            moved = f"c{rng.randrange(10**6)}/n{rng.randrange(40)}.md"
            db.rows("UPDATE list_notes SET path = ? WHERE path = ?", moved, path)
        everything(db)

    for step in range(8):
        for _ in range(rng.choice([1, 3, 12])):
            path = random_path(rng)
            if rng.random() < 0.3:
                (vault / path).unlink(missing_ok=True)
            else:
                vault.write(path, random_body(rng))
            everything(db)
        revision = db.value("SELECT datanotes_revision()")
        past[revision] = everything(db)
        db.execute("BEGIN")
        write_by_sql()
        db.execute("SAVEPOINT half")
        before = everything(db)
        write_by_sql()
        write_by_sql()
        expect_those_of_a_new_vault(step)
        db.execute("ROLLBACK TO half")
        assert everything(db) == before
        if step % 2:
            db.execute("ROLLBACK")
            before = past[revision]
        else:
            db.execute("COMMIT")
        if step % 3 == 2:
            vault.close()
            db = vault.connect()
        assert everything(db) == before
    for revision, items in past.items():
        assert everything(db, revision) == items
        for path in {row[0] for row in items["list_links"][:9]}:
            for name in ("list_tasks", "list_links"):
                found = db.rows(f"SELECT * FROM {name}({revision}) WHERE path = ?", path)
                assert found == [row for row in items[name] if row[0] == path]


def test_another_connection_sees_no_item_that_is_not_committed(vault):
    fill(vault, 70)
    writer, reader = vault.connect(), vault.connect()
    writer.execute("BEGIN")
    writer.execute("UPDATE list_notes SET body = '#secret' WHERE path = 'n0.md'")
    count = "SELECT count(*) FROM list_tags WHERE tag = 'secret'"
    assert writer.value(count) == 1
    assert item_files(writer) == []
    assert [reader.value(count), writer.value(count)] == [0, 1]
    assert b"secret" not in item_files(writer)[0].read_bytes()


def test_links_follow_a_change_of_the_tables(vault, db):
    vault.write("Ada.md", "")
    vault.write("people/Ada.md", "")
    vault.write("books/Notes.md", '---\nauthor: "[[Ada]]"\n---\n')
    assert db.column("SELECT target_path FROM list_links") == ["Ada.md"]
    vault.write_metastore("""\
catalogs:
  main:
    schemas:
      public:
        tables:
          person: {options: {folder: people}, columns: [{name: name, type: string}]}
          book: {options: {folder: books}, columns: [{name: author, type: link, ref: person}]}
""")
    assert db.column("SELECT target_path FROM list_links") == ["people/Ada.md"]


def test_a_few_lookups_read_only_their_own_notes(vault):
    fill(vault, 100)
    db = vault.connect()
    assert db.rows("SELECT text FROM list_tasks WHERE path IN ('n9.md', 'n9.md', 'N8.md')") == [
        ("do 9",)
    ]
    assert db.column("SELECT path FROM list_links WHERE target_path = 'n5.md'") == ["n4.md"]
    assert item_files(db) == []
    assert db.value("SELECT count(*) FROM list_notes n CROSS JOIN list_tasks USING (path)") == 100
    assert [file.name for file in item_files(db)] == ["cache-tasks"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda held: held,
        lambda held: b"",
        lambda held: held[: len(held) // 2],
        lambda held: held.replace(b"n33.md", b"n99.md"),
    ],
    ids=["none", "emptied", "cut", "changed"],
)
def test_the_saved_items_may_be_old_or_damaged(vault, damage):
    fill(vault, 70)
    with closing(connect(vault)) as db:
        expected = everything(db)
        files = item_files(db)
    assert len(files) == len(LISTS)
    saved = [file.read_bytes() for file in files]
    for file, held in zip(files, saved, strict=True):
        file.write_bytes(damage(held))
    (vault / "n0.md").unlink()
    vault.write("z.md", "#new")
    expected = {name: [row for row in rows if row[0] != "n0.md"] for name, rows in expected.items()}
    expected["list_tags"].append(("z.md", "new", 1, "body"))
    assert everything(vault.connect()) == expected
    # One that is sound is used, and two changes are not worth saving.
    assert (files[-2].read_bytes() == saved[-2]) == (damage(saved[-2]) == saved[-2])


def test_a_join_starts_from_the_list_that_its_filter_narrows(vault):
    fill(vault, 70)
    plan = vault.connect().rows("""
        EXPLAIN QUERY PLAN SELECT text FROM list_tasks JOIN list_notes USING (path)
        JOIN list_tags USING (path) WHERE tag = 't3'""")
    assert plan[0][-1].startswith("SCAN list_tags")


@pytest.mark.heavy
def test_a_long_text_that_many_rows_share_is_held_once(vault, db):
    long = "x" * 1_000_000
    vault.write("a.md", f"# {long}\n" + "- [ ] a\n" * 20_000)
    vault.write("b.md", f"{long}:: " + "1, " * 20_000)
    vault.write("c.md", "[" * 20_000 + f"{long} " + "](a.md)" * 20_000)
    for name, column in [("tasks", "line"), ("fields", "value"), ("links", "embed")]:
        assert db.value(f"SELECT count({column}) FROM list_{name}") == 20_000


@pytest.mark.heavy
@pytest.mark.parametrize(
    "piece",
    [
        "- ",
        "> ",
        "[",
        "(a:: ",
        "[a:: 1]",
        "a:: 1, ",
        " #a",
        "*#",
        "%% ",
        "📅 ",
        "\n# a",
        "\n- ```\n  ```",
        "\n",
    ],
)
def test_no_text_takes_quadratic_time(vault, db, piece):
    """At this size it would pass the deadline."""
    vault.write("a.md", "- [ ] a\n  " + piece * 50_000 + "[ ] #b c:: [[d]]\n")
    counts = " + ".join(f"(SELECT count(*) FROM {name})" for name in LISTS)
    assert int(vault.shell(f"SELECT {counts};")[0]) >= 1
