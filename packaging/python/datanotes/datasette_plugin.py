"""Datasette finds this module by the wheel's entry point."""

import sqlite3

from datasette import hookimpl

from datanotes import loadable_path


@hookimpl  # type: ignore[misc, unused-ignore]
def prepare_connection(conn: sqlite3.Connection) -> None:
    """Loads the extension as a guest that opens no vault by the working directory."""
    conn.enable_load_extension(True)
    try:
        # The extension knows the plugin by this column's name.
        conn.execute("SELECT load_extension(?) AS datanotes_plugin", [loadable_path()]).fetchall()
    finally:
        conn.enable_load_extension(False)
