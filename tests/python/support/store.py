"""A vault's store, reached behind the library's back."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

DAY = 86_400_000


def store_path(db):
    return json.loads(db.value("SELECT datanotes_open()"))["store"]


def closed_store(vault):
    """Opens the vault, closes all its connections, and gives the Path of its store."""
    store = Path(store_path(vault.connect()))
    vault.close()
    return store


def inside(store, sql, *parameters):
    """Runs SQL on the store's own file."""
    with closing(sqlite3.connect(store, isolation_level=None)) as plain:
        return plain.execute(sql, parameters).fetchall()


def make_newer(store):
    inside(store, "PRAGMA user_version = 1000")


def age(store, days):
    inside(store, "UPDATE commits SET at = at - ?", days * DAY)
    inside(store, "UPDATE store SET collected_at = collected_at - ?", days * DAY)


def let_expire(vault, days):
    """Lets `days` pass. What is then old is freed by the second of two daily collections."""
    store = closed_store(vault)
    age(store, days)
    closed_store(vault)
    age(store, 1)
