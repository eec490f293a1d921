"""A small vault of films, for the tests of hand edits, processes and damage."""

import json

FOLDER = "datanotes/main/public/film"
METASTORE_TEXT = """\
id: 01900000-0000-7000-8000-00000000f11e
config:
  history: true
catalogs:
  main:
    schemas:
      public:
        tables:
          film:
            options:
              filename: "{title}"
            columns:
              - {name: id, type: string, required: true, unique: true, identity: uuid}
              - {name: title, type: string, required: true}
              - {name: rating, type: integer}
"""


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


def store_path(db):
    return json.loads(db.value("SELECT datanotes_open()"))["store"]
