"""A client that makes or drops a table by itself never parts a vault's table from its name."""

import sqlite3
from contextlib import closing

import pytest
from support import connect


@pytest.mark.parametrize("is_published", [False, True])
@pytest.mark.parametrize(
    "columns", ["title TEXT", '"index" INT, Title TEXT', "title, rating, dropped"]
)
def test_making_the_table_unless_it_exists_writes_notes_every_day(
    sample_vault, request, is_published, columns
):
    file = request.getfixturevalue("published") if is_published else "own.db"
    for title in ("Faust", "M"):
        with closing(connect(sample_vault, file)) as db:
            db.rows(f"CREATE TABLE IF NOT EXISTS film({columns})")
            db.rows("INSERT INTO film(title) VALUES (?)", title)
            assert db.column("SELECT sql_name FROM list_tables") == ["film"]
        assert f"title: {title}\n" in sample_vault.read(f"datanotes/main/public/film/{title}.md")


@pytest.mark.parametrize("database", [":memory:", "own.db"])
@pytest.mark.parametrize(
    ("own", "rows"),
    [
        ("film(title)", 2),
        ("film(title, stars)", 2),
        ("film(title, mine, too)", 0),
        ("film(mine)", 0),
        ("film AS SELECT 'mine' AS title", 1),
    ],
)
def test_only_an_empty_table_of_the_same_columns_gives_way(sample_vault, database, own, rows):
    with closing(connect(database=database)) as db:
        db.rows(f"CREATE TABLE {own}")
        for _ in range(2):
            db.rows("SELECT datanotes_open(?)", str(sample_vault.path))
            assert db.value("SELECT count(*) FROM film") == rows


@pytest.mark.parametrize("is_published", [False, True])
@pytest.mark.parametrize("making", ["(title)", " AS SELECT 'stray' AS title"])
def test_a_table_like_the_vaults_does_not_keep_its_full_name(
    sample_vault, request, is_published, making
):
    file = request.getfixturevalue("published") if is_published else "own.db"
    with closing(connect(sample_vault, file)) as db:
        db.rows(f'CREATE TABLE "main.public.film"{making}')
    with closing(connect(sample_vault, file)) as db:
        db.rows("""INSERT INTO "main.public.film"(title) VALUES ('Faust')""")
        assert db.value("SELECT count(*) FROM film") == 3
    assert "title: Faust\n" in sample_vault.read("datanotes/main/public/film/Faust.md")


def test_publishing_replaces_the_empty_table(sample_vault):
    db = sample_vault.connect("own.db")
    db.rows("CREATE TABLE IF NOT EXISTS film(title)")
    assert db.value("SELECT datanotes_publish() ->> 'tables'") == '["film"]'
    assert db.value("SELECT count(*) FROM main.film") == 2


@pytest.mark.parametrize("database", [":memory:", "own.db", "films.db"])
def test_drop_table_fails_while_the_vault_has_the_table(sample_vault, published, database):
    db = sample_vault.connect(database)
    with pytest.raises(sqlite3.OperationalError, match="access permission denied"):
        db.rows("DROP TABLE IF EXISTS film")
    assert db.value("SELECT count(*) FROM film") == 2
    sample_vault.shell("SELECT drop_table('film');")
    db.rows("DROP TABLE film")
