"""The table `item` of tests/data/note-cases.json, which has a column of each type."""

import json

from support import ROOT

DATA = json.loads((ROOT / "tests/data/note-cases.json").read_text())
FOLDER = "datanotes/main/public/item"
ID = "01a13107-c92d-767d-9b60-f4e03575c27e"


def item_note(front, body="Text\n"):
    return f"---\ntable: item\nid: {ID}\n{front}---\n{body}"


def open_items(vault, notes):
    """Saves the metastore and `notes`, given as {path: content}, and connects."""
    vault.write_metastore(DATA["metastore"])
    for path, content in notes.items():
        vault.write(path, content)
    return vault.connect()
