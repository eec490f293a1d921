"""ORMs and data tools create, read, update and delete rows, those of hand-made notes too."""

import sys

import pytest
from support import LIBRARY, ROOT, run

BOOKS = "datanotes/main/public/book"
EMMA = "---\r\nid: 7\r\ntitle: Emma  # Lent to Ada\r\nread_at: 2031-04-09T20:15\r\npages: many\r\n"
PLANT = "---\nheight: 2\n---\nBy the wall."


@pytest.fixture
def library(vault):
    """A published file with authors, their books and an adopted folder of plants."""
    vault.write("Plants/Kale.md", PLANT)
    vault.shell(
        """
        SELECT create_table('author', 'id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL');
        SELECT create_table('book', 'id INTEGER PRIMARY KEY, title TEXT NOT NULL UNIQUE,
          author_id INT REFERENCES author(id), pages INT CHECK (pages > 0), read_at DATETIME,
          lent BOOLEAN');
        SELECT adopt_rows('Plants', 'plant');
        SELECT datanotes_publish();
        """,
        database=vault.path.parent / "library.db",
    )
    vault.write(f"{BOOKS}/Emma.md", EMMA + "---\r\nA match.")
    return vault.path.parent / "library.db"


@pytest.mark.parametrize("client", ["sqlalchemy", "django", "sqlite_utils", "pandas"])
def test_client_creates_reads_updates_and_deletes(vault, library, client):
    program = ROOT / f"tests/python/clients/orms/with_{client}.py"
    assert run(sys.executable, program, library, LIBRARY).splitlines() == [
        "created 8 9",
        "refused 0 pages",
        "read Emma 20:15 None",
        "joined Dubliners Joyce",
        "plants Kale 2",
    ]

    db = vault.connect()
    assert db.rows("SELECT id, title, author_id, pages, lent FROM book") == [
        (8, "Dubliners", 1, 152, None),
        (7, "Emma", None, None, 1),
    ]
    emma = vault.read(f"{BOOKS}/Emma.md")
    assert emma.startswith(EMMA + "lent: true\r\n") and emma.endswith("---\r\nA match.")
    assert "title: Exiles" in vault.read(f"{BOOKS}/_archive/Exiles.md")
    assert vault.read("Plants/Kale.md") == PLANT.replace("2", "3")
    assert vault.read("Plants/Leek.md").startswith("---\nheight: 1\n---\n")
