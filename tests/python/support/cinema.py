"""A small vault with every type and kind of link, written as the original engine would."""

import yaml


def column(name, kind="string", **keys):
    return {"name": name, "type": kind, **keys}


ID = column("id", unique=True, identity="uuid", required=True, dense=True)


def metastore(tables, views=None, **top):
    """The text of a metastore whose default schema has these tables, and views of these queries."""
    schema = {"tables": tables}
    if views:
        schema["views"] = {name: {"query": query} for name, query in views.items()}
    document = {**top, "catalogs": {"main": {"schemas": {"public": schema}}}}
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True)


def note(**properties):
    return f"---\n{yaml.safe_dump(properties, sort_keys=False, allow_unicode=True)}---\n"


BASES = {"named": {"columns": [column("name")]}}
TABLES = {
    "genre": {
        "bases": ["named"],
        "columns": [
            column("kind", "enum", values=["cinema", "era", "genre"]),
            column("parent", "link", ref="self", hierarchy=True),
        ],
    },
    "actor": {"bases": ["named"], "columns": [column("born", "integer")]},
    "film": {
        "options": {"filename": "{title}"},
        "columns": [
            ID,
            column("title", aliases=["name"]),
            column("year", "integer"),
            column("price", "number"),
            column("owned", "boolean"),
            column("mood", "enum", values=["low", "fair", "high"], ordered=True),
            column("seen", "date"),
            column("added", "datetime"),
            column("genre", "link", ref="genre"),
            column("cast", "list", items="link", ref="main.public.actor"),
            column("tags", "list"),
            column("extra", "json"),
        ],
    },
    "watch": {
        "columns": [
            column("film", "link", ref="film"),
            column("at", "datetime"),
            column("guests", "integer"),
        ]
    },
}
ROWS = {
    "genre/Cinema": {"name": "Cinema", "kind": "cinema"},
    "genre/Silent": {"name": "Silent", "kind": "era", "parent": "[[Cinema]]"},
    "genre/Horror": {"name": "Horror", "kind": "genre", "parent": "[[Silent]]"},
    "genre/Sound": {"name": "Sound", "kind": "era", "parent": "[[Cinema]]"},
    "actor/Ada": {"name": "Ada", "born": 1890},
    "actor/Bo": {"name": "Bo", "born": 1930},
    "film/A": {
        "id": "01a13107-c92d-767d-9b60-f4e03575c27e",
        "title": "Zodiac",
        "year": 1922,
        "price": 2.5,
        "owned": True,
        "mood": "high",
        "seen": "2020-03-01",
        "added": "2020-03-01T23:30:00-02:00",
        "genre": "[[genre/Horror|scary]]",
        "cast": ["[[Ada]]"],
        "tags": ["old", "dark"],
        "extra": {"a": 1, "b": [2]},
    },
    "film/B": {
        "title": "Été",
        "year": 1950,
        "price": 4.0,
        "owned": False,
        "mood": "low",
        "seen": "2999-01-01",
        "added": "2020-03-02T01:00:00Z",
        "genre": "[[Sound]]",
        "cast": ["[[Ada]]", "[[Bo]]"],
        "tags": ["old"],
        "extra": [1, 2],
    },
    "film/C": {"title": "apple", "year": 1950, "mood": "fair", "genre": "[[Lost]]"},
    "film/D": {"title": "Blank"},
    "watch/1": {"film": "[[A]]", "at": "2020-03-01T20:00", "guests": 2},
    "watch/2": {"film": "[[film/A|again]]", "at": "2020-03-01T22:00", "guests": 3},
    "watch/3": {"film": "[[B]]", "at": "2020-03-02T20:00"},
}


def open_cinema(vault, views=None, checks=None):
    """Writes the vault, with these views and these CHECKs on `film`, and connects to it."""
    tables = {**TABLES, "film": {**TABLES["film"], "constraints": checks or {}}}
    vault.write_metastore(metastore(tables, views, bases=BASES))
    for name, properties in ROWS.items():
        vault.write(f"datanotes/main/public/{name}.md", note(**properties))
    return vault.connect()
