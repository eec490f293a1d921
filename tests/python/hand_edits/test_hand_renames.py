"""History follows a rename that arrives as a hand edit, and nothing that merely resembles one."""

import pytest
from support import METASTORE

ROWS = [("a", 1, "x"), ("b", 2, "y"), ("c", 3, None)]
RENAME = "SELECT rename_column('film', 'rating', 'stars');"


@pytest.fixture(autouse=True)
def films(db):
    db.rows("SELECT create_table('film', 'name TEXT, rating INT, memo TEXT')")
    db.execute("INSERT INTO film VALUES ('a', 1, 'x'), ('b', 2, 'y'), ('c', 3, NULL)")


def check_out(vault, files):
    """Gives a closed vault exactly these files, and opens it."""
    vault.close()
    for path in vault.files().keys() - files.keys():
        (vault / path).unlink()
    for path, content in files.items():
        vault.write(path, content)
    return vault.connect()


@pytest.fixture
def elsewhere(vault, make_vault):
    """Runs a script in a clone, and gives the files that a pull would bring."""

    def run(script):
        clone = make_vault("clone")
        check_out(clone, vault.files()).executescript(script)
        return clone.files()

    return run


@pytest.mark.parametrize(
    "script",
    [
        RENAME,
        RENAME + "UPDATE film SET stars = 9 WHERE name = 'c';",
        RENAME + """SELECT alter_column('film', 'stars', '{"type": "string"}');""",
        RENAME + "SELECT add_column('film', 'rating INT'); UPDATE film SET rating = 7;",
    ],
)
def test_a_pulled_rename_is_followed(vault, elsewhere, script):
    db = check_out(vault, elsewhere(script))
    assert db.rows("SELECT name, stars + 0, memo FROM film(1)") == ROWS
    assert db.column("SELECT stars + 0 FROM row_history('film') LIMIT 3") == [1, 2, 3]
    db.execute("UPDATE film SET stars = old.stars FROM film(1) old WHERE old.id = film.id")
    assert vault.shell("SELECT stars FROM film; SELECT stars FROM film(1);") == list("123123")
    db.rows("SELECT restore_table('film', 1)")
    assert db.rows("SELECT name, rating, memo FROM film") == ROWS


def test_a_pulled_swap_is_followed(vault, elsewhere):
    steps = [("rating", "spare"), ("memo", "rating"), ("spare", "memo")]
    script = "".join(f"SELECT rename_column('film', '{a}', '{b}');" for a, b in steps)
    db = check_out(vault, elsewhere(script))
    assert db.rows("SELECT name, memo, rating FROM film(1)") == ROWS


@pytest.mark.parametrize("metastore_first", [True, False])
def test_the_two_halves_may_arrive_apart(vault, elsewhere, metastore_first):
    pulled = elsewhere(RENAME)
    early = {path: text for path, text in pulled.items() if (path == METASTORE) == metastore_first}
    assert check_out(vault, vault.files() | early).value("SELECT max(version) FROM film") == 2
    db = check_out(vault, pulled)
    assert db.rows("SELECT name, stars, memo FROM film(1)") == ROWS
    assert vault.shell("SELECT stars FROM film(1)") == list("123")


def test_a_rename_that_is_taken_back_is_followed(vault, db):
    committed = vault.files()
    db.executescript(RENAME + "UPDATE film SET stars = 9 WHERE name != 'a';")
    db = check_out(vault, committed)
    by_version = "SELECT group_concat(rating, '') FROM film WHERE version > 0 GROUP BY version"
    assert db.column(by_version) == ["123", "123", "199", "123"]


@pytest.mark.parametrize(
    "added",
    [
        "SELECT add_column('film', 'stars INT');",
        "SELECT add_column('film', 'stars INT DEFAULT 1');",
        "SELECT add_column('film', 'stars INT'); UPDATE film SET stars = 4 - rating;",
    ],
)
def test_a_column_that_replaces_another_does_not_get_its_past(vault, elsewhere, added):
    db = check_out(vault, elsewhere(added + "SELECT drop_column('film', 'rating');"))
    assert db.column("SELECT stars FROM film(1)") == [None] * 3


def test_a_new_name_in_the_metastore_alone_is_no_rename(vault, db):
    db = check_out(vault, vault.files() | {METASTORE: vault.read(METASTORE).replace("rating", "n")})
    assert db.column("SELECT n FROM film(1)") == [None] * 3


def test_a_pulled_table_keeps_its_history_under_its_new_name(vault, elsewhere):
    pulled = elsewhere(RENAME + """SELECT alter_table('film', '{"name": "movie"}');""")
    db = check_out(vault, pulled)
    assert db.column("SELECT version FROM describe_history('movie')") == [2, 1, 0]
    assert db.rows("SELECT name, stars, memo FROM movie(1)") == ROWS
    assert db.column("SELECT DISTINCT _change_type FROM table_changes('movie', 2)") == [
        "update_preimage",
        "update_postimage",
    ]


def test_a_tables_notes_may_arrive_before_its_new_name(vault, elsewhere):
    pulled = elsewhere("""SELECT alter_table('film', '{"name": "movie"}');""")
    assert (
        check_out(vault, pulled | {METASTORE: vault.read(METASTORE)}).rows("SELECT * FROM film")
        == []
    )
    assert check_out(vault, pulled).rows("SELECT * FROM movie(1)") == ROWS


@pytest.mark.parametrize("cleaned", [True, False])
def test_a_tables_rename_that_is_taken_back_keeps_its_history(vault, db, cleaned):
    committed = vault.files()
    db.rows("""SELECT alter_table('film', '{"name": "movie"}')""")
    db = check_out(vault, committed if cleaned else vault.files() | committed)
    assert db.column("SELECT version FROM describe_history('film')") == [3, 2, 1, 0]
    assert db.rows("SELECT * FROM film(2)") == db.rows("SELECT * FROM film") == ROWS


def test_a_table_that_replaces_another_has_a_history_of_its_own(vault, elsewhere):
    db = check_out(vault, elsewhere("SELECT clone_table('film', 'movie'), drop_table('film');"))
    assert db.column("SELECT version FROM describe_history('movie')") == [0]
    assert db.column("SELECT version FROM describe_history('film')") == [2, 1, 0]


@pytest.mark.parametrize(
    "script",
    [
        RENAME + "UPDATE film SET stars = stars + 10;",
        "SELECT drop_column('film', 'rating'); SELECT rename_column('film', 'memo', 'rating');",
        RENAME + "SELECT rename_column('film', 'memo', 'rating'); DELETE FROM film;",
    ],
)
def test_a_checkout_takes_back_every_rename_since(vault, db, script):
    committed = vault.files()
    db.executescript(script)
    db = check_out(vault, committed)
    assert db.rows("SELECT * FROM film(1)") == ROWS
    assert db.rows("SELECT name, rating, memo FROM row_history('film') LIMIT 3") == ROWS
    db.rows("SELECT restore_table('film', 1)")
    assert db.rows("SELECT * FROM film") == ROWS


@pytest.mark.parametrize(
    ("columns", "rows", "script"),
    [
        ("a INT, z INT", "(1, 7), (2, 8)", "UPDATE t SET b = b + 10;"),
        ("a BOOLEAN DEFAULT false, z INT", "(0, 7), (0, 8)", ""),
        ("z INT, a INT", "(7, 1), (8, 2)", "UPDATE t SET b = 5 WHERE z = 7;"),
        ("z INT, a INT", "(7, 0), (8, 0), (9, 0)", "UPDATE t SET b = 1 WHERE z = 7;"),
        ("z INT, a INT", "(1, 7), (2, 7)", "SELECT drop_column('t', 'z');"),
        ("z INT, a INT, y INT", "(7, 7, 0), (2, 8, 0)", "SELECT drop_column('t', 'z');"),
    ],
)
def test_a_rename_is_known_by_its_place(vault, db, elsewhere, columns, rows, script):
    db.executescript(f"SELECT create_table('t', '{columns}'); INSERT INTO t VALUES {rows};")
    values = db.rows("SELECT id, a FROM t")
    db = check_out(vault, elsewhere("SELECT rename_column('t', 'a', 'b');" + script))
    assert db.rows("SELECT id, b FROM t(1)") == values


@pytest.mark.parametrize("columns", ["z INT, {}", "{}, z INT DEFAULT 1"])
def test_two_columns_with_one_default_are_not_one(vault, db, elsewhere, columns):
    db.rows("SELECT create_table('t', ?)", columns.format("urgent BOOLEAN DEFAULT false"))
    db.executescript("INSERT INTO t(urgent) VALUES (1), (0), (0); UPDATE t SET urgent = 0;")
    script = "SELECT drop_column('t', 'urgent'), add_column('t', 'paid BOOLEAN DEFAULT false');"
    assert check_out(vault, elsewhere(script)).column("SELECT paid FROM t(1)") == [None] * 3


def test_a_table_that_lost_most_rows_keeps_its_history(vault, elsewhere):
    script = (
        """DELETE FROM film WHERE rating > 1; SELECT alter_table('film', '{"name": "movie"}');"""
    )
    assert check_out(vault, elsewhere(script)).rows("SELECT * FROM movie(1)") == ROWS


def test_a_table_whose_old_name_is_taken_keeps_its_history(vault, elsewhere):
    pulled = elsewhere("""
        SELECT alter_table('film', '{"name": "movie"}');
        SELECT create_table('film', 'name TEXT');
        INSERT INTO film VALUES ('new');
    """)
    check_out(vault, pulled).rows("SELECT * FROM film")
    db = check_out(vault, pulled)
    assert db.rows("SELECT * FROM movie(1)") == db.rows("SELECT * FROM movie") == ROWS
    assert db.rows("SELECT version, name FROM film WHERE version >= 0") == [(0, "new")]
