"""A small vault of films, for the tests of hand edits, processes and damage."""

from support import METASTORE, ROOT

FOLDER = "datanotes/main/public/film"
METASTORE_TEXT = (ROOT / "tests/vaults/films" / METASTORE).read_text()


def note(title, rating):
    return f"---\ntitle: {title}\nrating: {rating}\n---\nAbout {title}.\n"


def path(title):
    return f"{FOLDER}/{title}.md"


def fill(vault, titles=("Faust", "Nosferatu")):
    """Gives `vault` the table, and a hand-made note rated 1 for each title."""
    vault.write_metastore(METASTORE_TEXT)
    for title in titles:
        vault.write(path(title), note(title, 1))
    return vault


def ratings(db):
    return dict(db.rows("SELECT title, rating FROM film"))


def operations(db):
    """The operation of each version after the first, oldest first."""
    return db.column("SELECT operation FROM describe_history('film') ORDER BY version")[1:]


def events(db):
    """The kind and path of each event."""
    return db.rows("SELECT kind, path FROM list_changes")
