"""Datanotes for SQLite: a folder of Markdown notes as a database."""

import sqlite3
from pathlib import Path


def loadable_path() -> str:
    """The extension's file, for a client that loads it by path."""
    return str(Path(__file__).with_name("datanotes.so"))


def load(connection: sqlite3.Connection) -> None:
    """Loads the extension. First call `connection.enable_load_extension(True)`."""
    connection.load_extension(loadable_path())
