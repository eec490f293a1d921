"""A visitor of a running Datasette reaches nothing that was not published."""

import http.client
import json
import os
import re
import sqlite3
import subprocess
import sys
from urllib.parse import urlencode

import pytest
from support import DEADLINE, LIBRARY, ROOT, run, visitor, wait_until
from support.main_job import from_conda
from support.visitor import assert_discreet

OWN_PLUGIN = """
import datanotes
from datasette import hookimpl

@hookimpl
def prepare_connection(conn):
    conn.enable_load_extension(True)
    datanotes.load(conn)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """A folder into which the wheel is installed."""
    folder = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--target", folder, ROOT]
    run(*pip, env=os.environ | {"DATANOTES_LIBRARY": str(LIBRARY)})
    return folder


@pytest.fixture
def private(vault):
    return visitor.fill(vault)


@pytest.fixture
def serve(private, tmp_path):
    """Starts Datasette in the vault's folder, and gives a function that gets a page's text."""
    servers = []

    def start(*arguments, **environment):
        log = tmp_path / "datasette.log"
        command = [from_conda("datasette"), *arguments, "--host", "127.0.0.1", "--port", "0"]
        command += ["--setting", "sql_time_limit_ms", "60000"]
        with log.open("w") as output:
            options = {"cwd": private, "env": os.environ | environment}
            servers.append(subprocess.Popen(command, stdout=output, stderr=output, **options))

        def listening():
            assert servers[-1].poll() is None, log.read_text()
            return re.search(r"running on http://127\.0\.0\.1:(\d+)", log.read_text())

        port = int(wait_until(listening)[1])

        def get(page, **query):
            client = http.client.HTTPConnection("127.0.0.1", port, timeout=DEADLINE)
            client.request("GET", f"{page}?{urlencode(query)}")
            text = client.getresponse().read().decode()
            client.close()
            return text

        return get

    yield start
    for server in servers:
        server.terminate()
        server.wait(DEADLINE)


def query(get, database, sql):
    """The rows, or else the error's text."""
    answer = json.loads(get(f"/{database}.json", sql=sql))
    return answer.get("error") or answer["rows"]


@pytest.mark.parametrize("way", ["option", "plugin", "both", "beside a plugin of one's own"])
def test_a_visitor_reaches_nothing_that_was_not_published(private, serve, wheel, tmp_path, way):
    options = json.dumps({"tables": visitor.PUBLISHED})
    private.shell(f"SELECT datanotes_publish('{options}');", database=tmp_path / "films.db")
    sqlite3.connect(tmp_path / "other.db").executescript("CREATE TABLE own(a)")
    arguments = [tmp_path / "films.db", tmp_path / "other.db", "--crossdb"]
    if way in ("option", "both"):
        arguments += ["--load-extension", LIBRARY]
    elif way != "plugin":
        (tmp_path / "plugins").mkdir()
        (tmp_path / "plugins/own.py").write_text(OWN_PLUGIN)
        arguments += ["--plugins-dir", tmp_path / "plugins"]
    before = private.files()
    get = serve(*arguments, **({} if way == "option" else {"PYTHONPATH": str(wheel)}))

    assert "Faust" in get("/films/film")
    assert query(get, "_memory", "SELECT title FROM films.good") == [["Faust"]]
    for page in ["/", "/films", "/films/film", "/films/people", "/_memory", "/_internal", "/other"]:
        text = get(page)
        assert_discreet(private, page, text)
        assert "friend" not in text, page
    for database in ("films", "_memory", "other"):
        query(get, database, f"SELECT load_extension('{LIBRARY}')")
        for sql in visitor.EVERYTHING:
            answer = query(get, database, sql)
            assert isinstance(answer, str), (database, sql)
            assert_discreet(private, sql, answer)
        for sql in visitor.SCHEMA:
            assert_discreet(private, sql, query(get, database, sql))
    assert private.files() == before


def test_a_tables_page_shows_all_that_is_shared(private, serve, tmp_path):
    options = json.dumps({"share": list(visitor.OPENED)})
    private.shell(f"SELECT datanotes_publish('{options}');", database=tmp_path / "films.db")
    get = serve(tmp_path / "films.db", "--load-extension", LIBRARY)
    [film] = json.loads(get("/films/film.json", _shape="array"))
    assert (film["title"], film["body"], film["version"]) == ("Faust", "secret body\n", 3)
    assert "secret property" in get("/films/film")


def test_the_plugin_opens_no_vault_by_the_working_directory(serve, wheel):
    get = serve(PYTHONPATH=str(wheel))
    assert query(get, "_memory", "SELECT title FROM film") == "no such table: film"


def test_the_plugin_is_a_guest_of_the_vault_that_is_named(private, serve, wheel):
    get = serve(PYTHONPATH=str(wheel), DATANOTES_VAULT=str(private.path), DATANOTES_READONLY="0")
    assert query(get, "_memory", "SELECT title FROM film") == [["Faust"]]
    assert "is a guest" in query(get, "_memory", "SELECT drop_table('film')")
