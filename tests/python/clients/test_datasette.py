"""Datasette shows the tables."""

import json
import re
import subprocess
from urllib.parse import urlencode

import pytest
from support import DEADLINE, LIBRARY
from support.main_job import from_conda


@pytest.fixture(params=["published file", "no file"])
def get(request, sample_vault):
    """Gets a page below the database's own, through the whole of Datasette but its socket."""
    sample_vault.shell("INSERT INTO film(title, rating) VALUES ('Faust', 4), ('M', 5);")
    if request.param == "no file":
        database, files, folder = "_memory", [], sample_vault
    else:
        database, files, folder = "films", [request.getfixturevalue("published")], None
    command = [from_conda("datasette"), *files, "--load-extension", LIBRARY]
    for limit in ("sql", "facet", "facet_suggest"):
        command += ["--setting", f"{limit}_time_limit_ms", "60000"]

    def get(page, **query):
        url = f"/{database}{page}?{urlencode(query)}"
        return subprocess.run(
            [*command, "--get", url], cwd=folder, capture_output=True, text=True, timeout=DEADLINE
        ).stdout

    return get


def query(get, sql):
    return json.loads(get(".json", sql=sql))


def test_lists_the_tables(get):
    tables = {table["name"]: table["count"] for table in json.loads(get(".json"))["tables"]}
    assert tables["film"] == 4


def test_table_page_has_rows_and_suggested_facets(get):
    page = get("/film")
    titles = re.findall(r'col-title type-str">([^<]*)', page)
    assert sorted(titles) == ["Faust", "M", "Metropolis", "Nosferatu"]
    assert "_facet=rating" in page.split("Suggested facets")[1]
    facets = json.loads(get("/film.json", _facet="rating"))["facet_results"]["rating"]["results"]
    assert [(facet["value"], facet["count"]) for facet in facets] == [(4, 2), (5, 1)]


@pytest.mark.parametrize("get", ["published file"], indirect=True)
def test_travels_in_time_once_history_is_shared(get, sample_vault, published):
    then = "SELECT title FROM film WHERE version = 1"
    assert query(get, then)["error"] == "no such column: version"
    sample_vault.shell(
        """SELECT datanotes_publish('{"share": ["history"]}');""", database=published
    )
    assert query(get, then)["rows"] == [["Nosferatu"]]
