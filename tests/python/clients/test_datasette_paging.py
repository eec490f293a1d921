"""Paging through a table in Datasette, however it is sorted, gives each row once."""

import json
import random

from support import LIBRARY, run
from support.main_job import from_conda

# Follows each page's link to the next, through the whole of Datasette but its socket.
VISITOR = """
import asyncio, csv, io, json, sys
from datasette.app import Datasette

async def serials(client, query):
    if "_stream" in query:
        page = await client.get(f"/shows/show.csv?{query}")
        return [int(row["serial"]) for row in csv.DictReader(io.StringIO(page.text))]
    found, more = [], {}
    while more is not None:
        params = dict(pair.split("=") for pair in query.split("&") if pair) | more
        params |= {"_shape": "objects", "_nofacet": "1", "_nocount": "1"}
        page = (await client.get("/shows/show.json", params=params)).json()
        found += [row["serial"] for row in page["rows"]]
        more = page["next"] and {"_next": page["next"]}
    return found

async def main(file, library, *queries):
    settings = {"default_page_size": 40, "max_returned_rows": 40, "sql_time_limit_ms": 60000}
    app = Datasette([file], sqlite_extensions=[library], settings=settings)
    print(json.dumps({query: await serials(app.client, query) for query in queries}))

asyncio.run(main(*sys.argv[1:]))
"""
COLUMNS = [
    {"name": "serial", "type": "integer"},
    {"name": "rating", "type": "integer"},
    {"name": "hall", "type": "string"},
    {"name": "at", "type": "datetime"},
    {"name": "size", "type": "enum", "values": ["small", "large"], "ordered": True},
]
VALUES = {
    "rating": [1, 2, 3],
    "hall": ["east", "west"],
    "at": ["2031-07-02T10:00Z", "2031-07-02T12:00+02:00", "2031-07-02T11:00Z"],
    "size": ["small", "large"],
}


def test_every_order_pages_through_each_row_once(vault, tmp_path):
    rng = random.Random(1)
    db = vault.connect(tmp_path / "shows.db")
    db.rows("SELECT create_table('show', ?)", json.dumps(COLUMNS))
    db.execute("BEGIN")
    for serial in range(150):
        values = [rng.choice([None, *choices]) for choices in VALUES.values()]
        db.rows(
            "INSERT INTO show(path, serial, rating, hall, at, size) VALUES (?, ?, ?, ?, ?, ?)",
            *(f"shows/{serial * 37 % 151}.md", serial, *values),
        )
    db.execute("COMMIT")
    db.rows("SELECT datanotes_publish()")

    statements = {"": "ORDER BY", "_stream=on": "ORDER BY"}
    for column in VALUES:
        statements[f"_sort={column}"] = f"ORDER BY +{column},"
        statements[f"_sort_desc={column}"] = f"ORDER BY +{column} DESC,"
    statements["_sort=rating&_stream=on"] = "ORDER BY +rating,"
    statements["_sort=size&hall__isblank=1"] = "WHERE hall IS NULL ORDER BY +size,"
    statements["_sort=size&rating__in=1,3"] = "WHERE rating IN (1, 3) ORDER BY +size,"
    output = run(from_conda("python"), "-c", VISITOR, tmp_path / "shows.db", LIBRARY, *statements)
    assert json.loads(output) == {
        query: db.column(f"SELECT serial FROM show {sql} rowid")
        for query, sql in statements.items()
    }
