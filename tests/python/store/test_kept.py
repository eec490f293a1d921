"""Which texts the store keeps, what that costs, and the holes where it keeps none."""

import json
import random
import re
import sqlite3

import pytest
from support import ROOT, films
from support.store import closed_store, holds, inside, let_expire, size_of, store_path


def save(vault, db, path, text):
    """Gives the revision that records it."""
    vault.write(path, text)
    return db.value("SELECT datanotes_revision()")


def body_at(db, revision, path="a.md"):
    return db.value("SELECT body FROM list_notes(?) WHERE path = ?", revision, path)


def refuse_body_at(db, revision, path="a.md"):
    with pytest.raises(sqlite3.OperationalError, match=f"{re.escape(path)}.* not kept"):
        body_at(db, revision, path)


def set_history(db, on):
    db.rows("SELECT configure_database(?)", json.dumps({"history": on}))


def test_a_plain_notes_texts_outlast_every_expiry(vault, db):
    texts = {save(vault, db, "a.md", text): text for text in ("one", "two", "three")}
    (vault / "a.md").unlink()
    db.rows("SELECT datanotes_revision()")
    let_expire(vault, 400)
    db = vault.connect()
    assert {revision: body_at(db, revision) for revision in texts} == texts


def test_turning_history_off_frees_nothing_and_leaves_holes(vault, db):
    kept = {save(vault, db, "a.md", text): text for text in ("kept 1", "kept 2")}
    set_history(db, False)
    lost = [save(vault, db, "a.md", f"passing {n}") for n in range(4)]
    kept[save(vault, db, "a.md", "kept 3")] = "kept 3"
    set_history(db, True)
    save(vault, db, "a.md", "present")
    store = store_path(db)
    for _ in ("before the texts are freed", "and after"):
        assert {revision: body_at(db, revision) for revision in kept} == kept
        for revision in lost:
            refuse_body_at(db, revision)
        let_expire(vault, 31)
        db = vault.connect()
    assert not holds(store, "passing")
    assert inside(store, "SELECT since, until FROM states WHERE loss") == [(lost[0], lost[-1] + 1)]


def test_a_row_follows_its_tables_setting(vault):
    db = films.fill(vault).connect()
    db.rows("""SELECT alter_table('film', '{"history": true}')""")
    set_history(db, False)
    faust = films.path("Faust")
    with_history = save(vault, db, faust, "kept")
    db.rows("""SELECT alter_table('film', '{"history": false}')""")
    set_history(db, True)
    without = save(vault, db, faust, "passing")
    save(vault, db, faust, "present")
    assert body_at(db, with_history, faust) == "kept"
    refuse_body_at(db, without, faust)


def prose(size, seed):
    """The manual's words in a new order, which compresses worse than any sentences."""
    words = re.findall(r"[A-Za-z']+[.,]?", (ROOT / "docs/safety.md").read_text())
    return " ".join(random.Random(seed).choices(words, k=size // 4))[:size]


@pytest.mark.heavy
def test_a_thousand_saves_of_a_20_kb_note_cost_at_most_700_kb(vault):
    path = "Projects/Garden/Notes on the spring planting.md"
    store = closed_store(vault)
    empty = size_of(store)
    db = vault.connect()
    chance = random.Random(1)
    text, saved = prose(20_000, 0), {}
    for number in range(1000):
        place = chance.randrange(len(text) - 40)
        text = text[:place] + prose(40, number) + text[place + 40 :]
        saved[save(vault, db, path, text)] = text
    vault.close()
    assert len(saved) == 1000
    assert size_of(store) - empty <= 700_000
    db = vault.connect()
    for revision in chance.sample(sorted(saved), 20):
        assert body_at(db, revision, path) == saved[revision]


def test_a_vacuum_of_the_database_frees_all_before_its_revision(vault):
    db = films.fill(vault).connect()
    for word in ("ancient", "older"):
        save(vault, db, "a.md", word)
        db.rows("UPDATE film SET body = ?", f"{word} row")
    save(vault, db, "gone.md", "ancient too")
    (vault / "gone.md").unlink()
    kept = save(vault, db, "a.md", "kept")
    db.rows("UPDATE film SET body = 'present row'")
    save(vault, db, "a.md", "present")
    newest, *_, oldest = db.column("SELECT migration_id FROM list_migrations")

    plan = json.loads(db.value("""SELECT vacuum_database(?, '{"dry_run": true}')""", kept))
    assert body_at(db, 2) == "ancient"
    answer = json.loads(db.value("SELECT vacuum_database(?)", kept))
    assert answer == {**plan, "dry_run": False}
    counts = ("retained_from", "deleted", "versions_deleted", "migrations_expired")
    assert [answer[key] for key in counts] == [kept, kept - 1, 2, 2]
    assert not holds(store_path(db), "ancient")
    assert db.value("SELECT vacuum_database(1) ->> 'deleted'") == 0

    for _ in ("at once", "and once the feed has let go"):
        assert db.column("SELECT body FROM list_notes(?)", kept) == ["kept", *["older row"] * 2]
        assert db.column("SELECT version FROM describe_history('film')") == [3, 2]
        with pytest.raises(sqlite3.OperationalError, match=f"the earliest is {kept},"):
            body_at(db, kept - 1)
        with pytest.raises(sqlite3.IntegrityError, match="can no longer be undone"):
            db.rows("SELECT undo_migration(?)", oldest)
        let_expire(vault, 31)
        db = vault.connect()
    db.rows("SELECT undo_migration(?)", newest)
    assert db.column("SELECT body FROM film") == ["older row"] * 2


def test_a_vacuum_of_a_table_frees_its_archives_past_and_no_other_notes(vault):
    db = films.fill(vault).connect()
    first = save(vault, db, "a.md", "first")
    db.rows("DELETE FROM film WHERE title = 'Faust'")
    (vault / films.path("_archive/Faust")).unlink()
    save(vault, db, "a.md", "second")
    db.rows("UPDATE film SET rating = 2")
    db.rows("SELECT vacuum_table('film', 2)")
    assert not holds(store_path(db), "About Faust")
    assert body_at(db, first) == "first"
    refuse_body_at(db, first, films.path("Faust"))
