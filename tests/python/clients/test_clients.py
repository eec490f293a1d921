"""Real clients list the tables, read, travel in time and write."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas
import pytest
from support import LIBRARY, ROOT, run
from support.main_job import NODE_CLIENT, PYTHON_CLIENT, SCRIPT, STATEMENTS, check, from_conda
from support.sql_script import file_failures


def test_debians_shell(sample_vault):
    assert "film" in sample_vault.shell(".tables")[0].split()
    check(sample_vault, sample_vault.shell(SCRIPT))


def test_newest_shell(sample_vault):
    program = from_conda("sqlite3")
    assert "film" in sample_vault.shell(".tables", program=program)[0].split()
    check(sample_vault, sample_vault.shell(SCRIPT, program=program))


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/sql/*.sql")), ids=lambda path: path.name)
def test_newest_shell_passes_the_sql_scripts(vault, path):
    if messages := file_failures(vault, path, program=from_conda("sqlite3")):
        pytest.fail("\n\n".join(messages[:8]), pytrace=False)


def test_python(sample_vault):
    client = PYTHON_CLIENT.format(load=f"db.load_extension('{LIBRARY}')")
    output = run(sys.executable, "-c", client, *STATEMENTS, cwd=sample_vault)
    check(sample_vault, output.splitlines())


def test_pandas_reads_and_appends(sample_vault):
    db = sample_vault.connect(isolation_level="DEFERRED")
    new = pandas.DataFrame({"title": ["Faust", "M"], "rating": [5, None]})
    new.to_sql("film", db, if_exists="append", index=False)
    sizes = "SELECT version, count(*) AS n FROM film WHERE version > 0 GROUP BY version"
    assert pandas.read_sql(sizes, db).values.tolist() == [[1, 1], [2, 2], [3, 2], [4, 4]]
    films = pandas.read_sql("SELECT * FROM film", db, index_col="title")
    assert films.rating.dropna().to_dict() == {"Faust": 5, "Nosferatu": 4}


@pytest.mark.parametrize("is_published", [False, True])
def test_pandas_appends_to_the_notes_day_after_day(sample_vault, request, is_published):
    file = request.getfixturevalue("published") if is_published else "own.db"
    for title in ("Faust", "M"):
        db = sample_vault.connect(file, isolation_level="DEFERRED")
        new = pandas.DataFrame({"title": [title], "rating": [5]})
        new.to_sql("film", db, if_exists="append", index=False)
        assert "rating: 5" in sample_vault.read(f"datanotes/main/public/film/{title}.md")
    with pytest.raises(pandas.errors.DatabaseError, match="DROP TABLE"):
        new.to_sql("film", db, if_exists="replace", index=False)
    assert len(pandas.read_sql("SELECT * FROM film", db)) == 4


@pytest.mark.parametrize("connections", [1, 4])
def test_python_threads(sample_vault, connections):
    """Four threads share the only connection, or have one each."""
    dbs = [sample_vault.connect(timeout=60, cached_statements=0) for _ in range(connections)]

    def insert(db, number):
        db.executescript(f"INSERT INTO film(title, minutes) VALUES ('Reel {number}', {number})")
        return db.value("SELECT title FROM film WHERE minutes = ?", number)

    def work(thread):
        return [insert(dbs[thread % connections], thread * 10 + turn) for turn in range(10)]

    with ThreadPoolExecutor(4) as pool:
        titles = [title for share in pool.map(work, range(4)) for title in share]
    assert titles == [f"Reel {number}" for number in range(40)]
    assert sample_vault.shell("SELECT count(*) FROM film") == ["42"]


def test_better_sqlite3(sample_vault):
    client = NODE_CLIENT.format(load=f"db.loadExtension('{LIBRARY}')")
    check(sample_vault, run("node", "-e", client, *STATEMENTS, cwd=sample_vault).splitlines())


def test_jdbc(sample_vault, published):
    source = Path(__file__).with_name("JdbcClient.java")
    java = ["java", "-cp", "/usr/share/java/sqlite-jdbc.jar", source]
    table, column, *lines = run(*java, published, LIBRARY, *STATEMENTS).splitlines()
    assert (table, column) == ("film TABLE", "TEXT")
    check(sample_vault, lines)


def test_odbc(sample_vault, published):
    def isql(script):
        source = f"Driver=SQLite3;Database={published};LoadExt={LIBRARY}"
        return run("isql", "-b", "-v", "-d|", "-k", source, input=script).splitlines()

    assert [line.split("|")[2:4] for line in isql("help\n")] == [["film", "TABLE"]]
    columns = [line.split("|")[3] for line in isql("help film\n")]
    assert {"id", "title", "rating", "path"} <= set(columns)
    check(sample_vault, isql(SCRIPT))
