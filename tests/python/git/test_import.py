"""import_git_history gives a vault the past that git holds."""

import random
import sqlite3

import pytest
from support import METASTORE, git
from support.repository import BOOKS, LONG, History, Special, bodies, rated, run_import
from support.store import closed_store, inside, store_path
from support.system import needs

pytestmark = needs("git")


def metastore(table, column, history="true", more=""):
    return (
        f"config: {{history: {history}}}\ncatalogs:\n  main:\n    schemas:\n      public:\n"
        f"        tables:\n          {table}:\n            options: {{folder: Films}}\n"
        f"            columns:\n              - {{name: {column}, type: integer}}\n"
        f"              - {{name: year, type: integer}}\n{more}"
    )


@pytest.mark.parametrize("seed", range(3))
@needs("any_name")
def test_every_revision_has_the_bytes_that_git_has(vault, seed):
    chance = random.Random(seed)
    names = ["a.md", "b.md", "A b/c.md", "A b/D/é.md", "e\u0301.md", 'x\n"y.md', "-*.md", ":z.md"]
    texts = ["", "No end", "CRLF\r\nlines\r\n", LONG, LONG + "More\n", "\t[[a]] #tag\n"]
    history, notes, states = History(), {}, []
    while len(states) < 60:
        changes = {}
        for name in chance.sample(names, chance.randint(1, 4)):
            changes[name] = chance.choice([None, *texts, *notes.values()])
        after = {name: text for name, text in {**notes, **changes}.items() if text is not None}
        if after != notes:
            history.commit(changes)
            states.append(notes := after)
    history.check_out(vault.path)
    files = vault.files()

    db = vault.connect()
    answer = run_import(db)
    assert (answer["commits"], answer["revision"], answer["files_unlike_git"]) == (60, 60, 0)
    assert vault.files() == files
    assert db.rows("SELECT * FROM list_changes") == []
    for revision, state in enumerate(states, 1):
        assert bodies(db, revision) == {name: text.encode() for name, text in state.items()}


def test_a_folder_adopted_today_has_a_version_for_each_commit_that_changed_it(vault):
    history = History()
    history.commit({"Books/Dune.md": rated(3), "Diary.md": "One"}, "Start\n\nAt length", "Ännchen")
    history.commit({"Diary.md": "Two"})
    history.commit({"Books/Dune.md": rated(5), "Books/Emma.md": rated(2, "")}, "Rate 'both'")
    history.commit({"Books/Emma.md": None}, "Drop Emma")
    history.check_out(vault.path)
    db = vault.connect()
    db.rows(BOOKS)
    assert run_import(db)["old_store"] is None

    assert db.rows(
        "SELECT version, timestamp, user_name, operation_parameters ->> 'summary'"
        " FROM describe_history('book')"
    ) == [
        (2, "2020-01-04T00:00:00.000Z", "test", "Drop Emma"),
        (1, "2020-01-03T00:00:00.000Z", "test", "Rate 'both'"),
        (0, "2020-01-01T00:00:00.000Z", "Ännchen", "Start"),
    ]
    assert db.column("SELECT rating FROM book WHERE timestamp = '2020-01-02 12:00'") == [3]
    assert db.column("SELECT rating FROM book WHERE timestamp = '2020-01-03 12:00'") == [5, 2]
    db.rows("SELECT restore_table('book', 1)")
    assert vault.read("Books/Emma.md") == rated(2, "")
    assert db.value("SELECT max(version) FROM describe_history('book')") == 3


def test_a_row_keeps_todays_id_through_its_moves(vault):
    History(
        {"Books/Draft.md": rated(1), "Books/Dune.md": rated(9, "Another book")},
        {"Books/Draft.md": None, "Books/Old/Draft.md": rated(1)},
        {"Books/Dune.md": None},
        {"Books/Old/Draft.md": None, "Books/Dune.md": rated(2, LONG + "Edited as it moved\n")},
    ).check_out(vault.path)
    db = vault.connect()
    db.rows(BOOKS)
    dune = db.value("SELECT id FROM book")
    assert run_import(db)["moves"] == 2

    assert db.value("SELECT id FROM book") == dune
    assert db.column("SELECT path FROM row_history('book') WHERE id = ?", dune) == [
        "Books/Draft.md",
        "Books/Old/Draft.md",
        "Books/Dune.md",
    ]
    assert db.value("SELECT count(DISTINCT id) FROM book WHERE version = 0") == 2
    vault.close()
    closed_store(vault).with_name("cache").unlink()
    assert vault.connect().value("SELECT id FROM book") == dune


def test_alike_rows_with_different_ids_are_not_one_that_moved(vault):
    def row(number):
        return f"---\nid: 0190a000-0000-7000-8000-00000000000{number}\n---\n{LONG}"

    column = "              - {name: id, type: string, identity: uuid}\n"
    History(
        {METASTORE: metastore("film", "rating", more=column), "Films/A.md": row(1)},
        {"Films/A.md": None, "Films/B.md": row(2)},
    ).check_out(vault.path)
    db = vault.connect()
    assert run_import(db)["moves"] == 0
    assert db.column("SELECT _change_type FROM table_changes('film', 1)") == ["insert", "delete"]


def test_old_rows_follow_the_renames_in_gits_metastores(vault):
    def film(key, value):
        return f"---\n{key}: {value}\nyear: 1926\n---\n"

    first = metastore("film", "rating", history="false")
    History(
        {"Films/Faust.md": film("rating", 1)},
        {METASTORE: first, "Films/Faust.md": film("rating", 2)},
        {METASTORE: "catalogs: [", "Films/Faust.md": film("rating", 3)},
        {METASTORE: metastore("film", "stars"), "Films/Faust.md": film("stars", 3)},
        {METASTORE: metastore("movie", "stars"), "Books/Dune.md": rated(4)},
        {"Films/Faust.md": film("stars", 5)},
    ).check_out(vault.path)
    db = vault.connect()
    db.rows(BOOKS)
    assert run_import(db)["passed_over"]["broken_metastores"] == 1
    assert db.column("SELECT stars FROM movie WHERE version >= 0") == [1, 2, 3, 3, 3, 5]
    assert db.rows("SELECT version, rating FROM book WHERE version >= 0") == [(1, 4)]


def test_a_long_history_is_read_through_the_metastore_of_each_commit(vault):
    """Notes are read ahead of their turn, while the metastore goes back and forth."""
    keys = ["stars" if number % 40 in (20, 22) else "rating" for number in range(200)]
    History(
        *(
            {
                METASTORE: metastore("film", key),
                "Films/Faust.md": f"---\n{key}: {number}\nyear: 1926\n---\n{'x' * 10_000}",
            }
            for number, key in enumerate(keys)
        )
    ).check_out(vault.path)
    db = vault.connect()
    run_import(db)
    assert db.column("SELECT rating FROM film WHERE version >= 0") == list(range(200))
    assert db.value("SELECT count(*) FROM film WHERE version >= 0 AND year = 1926") == 200


def test_a_merge_is_one_revision_and_a_side_branch_none(vault):
    history = History()
    start = history.commit({"A.md": "a"})
    side = history.commit({"B.md": "b1"}, branch="side", parents=[start])
    side = history.commit({"B.md": "b2"}, branch="side", parents=[side])
    main = history.commit({"A.md": "a2"}, parents=[start])
    history.commit({"B.md": "b2"}, parents=[main, side])
    history.check_out(vault.path)
    db = vault.connect()
    assert run_import(db)["commits"] == 3
    assert [bodies(db, revision) for revision in (1, 2, 3)] == [
        {"A.md": b"a"},
        {"A.md": b"a2"},
        {"A.md": b"a2", "B.md": b"b2"},
    ]


def test_times_keep_the_order_of_the_commits(vault):
    history = History()
    for rating, day in enumerate([10, 5, 10, 400_000, 20]):
        history.commit({"Books/Dune.md": rated(rating)}, day=day)
    history.check_out(vault.path)
    db = vault.connect()
    db.rows(BOOKS)
    assert run_import(db)["times_changed"] == 2
    assert db.column("SELECT timestamp FROM describe_history('book') ORDER BY version") == [
        *(f"2020-01-11T00:00:00.00{late}Z" for late in range(4)),
        "2020-01-21T00:00:00.000Z",
    ]


@pytest.mark.parametrize("worktree", [False, True])
@needs("any_name")
def test_the_vault_may_be_a_folder_of_a_repository(vault, make_vault, tmp_path, worktree):
    History(
        {"Code.md": "c", "n[o]tes*/A.md": "a", "notes2/B.md": "b"},
        {"Code.md": LONG},
        {"Code.md": None, "n[o]tes*/Code.md": LONG},
        {"n[o]tes*/A.md": None, "A.md": "a"},
    ).check_out(vault.path)
    if worktree:
        git(vault, "worktree", "add", "--detach", tmp_path / "tree")
    db = make_vault(f"{'tree' if worktree else 'vault'}/n[o]tes*").connect()
    assert run_import(db)["commits"] == 3
    assert [list(bodies(db, revision)) for revision in (1, 2, 3)] == [
        ["A.md"],
        ["A.md", "Code.md"],
        ["Code.md"],
    ]


def test_what_git_lacks_is_one_last_revision(vault):
    History({".gitignore": "Private.md", "A.md": "a", "B.md": "b"}).check_out(vault.path)
    vault.write("A.md", "edited")
    vault.write("Private.md", "secret")
    (vault / "B.md").unlink()
    db = vault.connect()
    answer = run_import(db)
    assert (answer["commits"], answer["revision"], answer["files_unlike_git"]) == (1, 2, 3)
    assert bodies(db, 1) == {"A.md": b"a", "B.md": b"b"}
    assert bodies(db, 2) == {"A.md": b"edited", "Private.md": b"secret"}


def test_line_ends_are_gits_in_the_past_and_the_files_today(vault):
    History({".gitattributes": "* text eol=crlf", "A.md": "a\nb\n"}).check_out(vault.path)
    db = vault.connect()
    run_import(db)
    assert [bodies(db, revision) for revision in (1, 2)] == [
        {"A.md": b"a\nb\n"},
        {"A.md": b"a\r\nb\r\n"},
    ]


@needs("byte_names")
def test_what_is_no_readable_note_is_counted_and_never_shown_as_one(vault):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    strange = {
        "Latin.md": b"caf\xe9",
        "Large.md": pointer,
        "Link.md": Special("120000", "Good.md"),
        "Shared": Special("160000", "1" * 40),
        ".trash/Old.md": "old",
        "node_modules/x/Readme.md": "x",
    }
    History(
        {**strange, "Good.md": "good", "caf\udce9.md": "odd name"},
        {**dict.fromkeys(strange), "Latin.md": "café", "Script.md": Special("100755", "run")},
    ).check_out(vault.path)
    db = vault.connect()
    answer = run_import(db)
    assert answer["files_unlike_git"] == 0
    assert answer["passed_over"] == {
        "unreadable_notes": 2,
        "broken_metastores": 0,
        "erased_notes": 0,
        "symlinks": 1,
        "submodules": 1,
    }
    readable = {path: body for path, body in bodies(db, 1).items() if body}
    assert readable == {"Good.md": b"good", "caf\udce9.md": b"odd name"}
    assert bodies(db, 2)["Latin.md"] == "café".encode()


def test_a_history_of_its_own_is_replaced_only_on_request_and_then_set_aside(vault):
    History({"A.md": "first"}).check_out(vault.path)
    db = vault.connect()
    old_id = db.value("SELECT datanotes_open() ->> 'history_id'")
    vault.write("A.md", "second")
    with pytest.raises(sqlite3.IntegrityError, match=r"has a history already \(see revision 2,"):
        run_import(db)
    assert run_import(db, replace=True, dry_run=True)["commits"] == 1
    assert db.value("SELECT datanotes_open() ->> 'history_id'") == old_id

    answer = run_import(db, replace=True)
    assert db.value("SELECT datanotes_open() ->> 'history_id'") == answer["history_id"] != old_id
    assert answer["old_store"] == store_path(db).replace("store.db", f"replaced-{old_id}.db")
    assert db.value("SELECT datanotes_verify(?) ->> 'commits'", answer["old_store"]) == 2
    assert inside(answer["old_store"], "SELECT history_id FROM store") == [(old_id,)]
    with pytest.raises(sqlite3.IntegrityError, match="the vault has a history already"):
        run_import(db)


def test_a_store_whose_change_of_definition_rewrote_notes_is_set_aside_unasked(vault):
    History({"Books/Dune.md": rated(3)}).check_out(vault.path)
    db = vault.connect()
    db.rows(BOOKS)
    db.rows("SELECT rename_column('book', 'rating', 'stars')")
    assert db.value("SELECT datanotes_verify(?) ->> 'commits'", run_import(db)["old_store"]) == 3


def test_an_import_is_refused_where_it_could_not_stand(vault):
    History({"A.md": "a"}).check_out(vault.path)
    db = vault.connect()
    db.execute("BEGIN")
    with pytest.raises(sqlite3.OperationalError, match="an import cannot run inside a transaction"):
        run_import(db)
    db.execute("ROLLBACK")
    db.rows("""SELECT configure_database('{"history": false}')""")
    with pytest.raises(sqlite3.OperationalError, match="turns history off, so nothing would be"):
        run_import(db)
    result = vault.run_shell("SELECT import_git_history();", env={"DATANOTES_READONLY": "1"})
    assert "read-only" in result.stderr


def test_a_note_is_followed_and_restored_and_what_git_never_had_stays(vault):
    first = "\ufeff---\r\ntags: [a]\r\n---\r\n" + LONG
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    History(
        {"Draft.md": first, "Latin.md": b"caf\xe9"},
        {"Draft.md": None, "Ideas.md": first + "More", "Latin.md": None, "Large.md": pointer},
        {"Later.md": "later", "Large.md": "large"},
    ).check_out(vault.path)
    vault.write("Private.md", "secret")
    db = vault.connect()
    assert db.column("SELECT path FROM search_notes('secret')") == ["Private.md"]
    run_import(db)

    assert db.column("SELECT path FROM search_notes('secret')") == ["Private.md"]
    assert db.rows("SELECT revision, change, operation FROM note_history('Ideas.md')") == [
        (2, "move", "IMPORT"),
        (1, "create", "IMPORT"),
    ]
    for path in ("Private.md", "Large.md"):
        with pytest.raises(sqlite3.DatabaseError, match=f"restore_note: .*'{path}'"):
            db.rows("SELECT restore_note(?, 2)", path)
    db.rows("SELECT restore_database(1)")
    assert {path: text for path, text in vault.files().items() if not path.startswith(".git/")} == {
        ".trash/Large.md": b"large",
        ".trash/Later.md": b"later",
        "Draft.md": first.encode(),
        "Latin.md": b"caf\xe9",
        "Private.md": b"secret",
    }


def test_a_table_by_tag_has_the_rows_that_had_the_tag(vault):
    History(
        {"A.md": rated(1, "#book"), "B.md": rated(2, "")},
        {"A.md": rated(1, ""), "B.md": rated(2, "#book")},
    ).check_out(vault.path)
    db = vault.connect()
    db.rows("""SELECT adopt_rows('', 'book', '{"tag": "book"}')""")
    run_import(db)
    assert db.rows("SELECT version, path FROM book WHERE version >= 0") == [
        (0, "A.md"),
        (1, "B.md"),
    ]
