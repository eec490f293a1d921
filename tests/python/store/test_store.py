"""The store as a file: where it is, how large it gets, and what is freed."""

import json
import os
import random
import shutil
import sqlite3
import stat

import pytest
from support import METASTORE, Vault
from support.receiver import Receiver
from support.store import closed_store, inside, let_expire, make_newer, size_of
from support.system import WINDOWS, data_folder, needs

pytestmark = pytest.mark.heavy


def noise(size, seed=0):
    """Text that compresses to no less than three quarters."""
    alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 \n"
    return "".join(random.Random(seed).choices(alphabet, k=size))


def with_history(vault, **options):
    db = vault.connect()
    db.rows("SELECT create_table('note', 'title TEXT, n INT', ?)", json.dumps(options))
    db.rows("INSERT INTO note VALUES ('a', 0)")
    return closed_store(vault)


def versions(vault):
    found = vault.connect().column("SELECT operation FROM describe_history('note')")
    vault.close()
    return found


@pytest.mark.parametrize("size", [100_000, 3_000_000])
def test_ten_saves_of_a_note_cost_less_than_one_and_a_half(vault, size):
    store = with_history(vault)
    empty = size_of(store)
    db = vault.connect()
    bodies = [noise(size)]
    for save in range(1, 10):
        place = save * size // 11
        bodies.append(bodies[-1][:place] + f"edit {save}" + bodies[-1][place:])
    for body in bodies:
        db.rows("UPDATE note SET body = ?", body)
    vault.close()
    assert size_of(store) - empty < 1.5 * size
    assert vault.connect().column("SELECT body FROM note WHERE version > 1") == bodies


def test_more_saves_than_memory_keeps_each_read_whole(vault):
    with_history(vault)
    db = vault.connect()
    start = noise(150_000)
    bodies = [f"{start}\nsave {save}" for save in range(400)]
    for body in bodies:
        db.rows("UPDATE note SET body = ?", body)
    assert db.column("SELECT body FROM note WHERE version > 1") == bodies


def test_an_edit_of_one_field_costs_under_800_bytes(vault):
    store = with_history(vault)
    vault.connect().rows("UPDATE note SET body = ?", noise(4096))
    vault.close()
    before = size_of(store)
    db = vault.connect()
    for n in range(1, 301):
        db.rows("UPDATE note SET n = ? WHERE title = 'a'", n)
    vault.close()
    assert (size_of(store) - before) / 300 < 800
    assert vault.connect().column("SELECT n FROM note WHERE version > 1") == list(range(301))


def test_vacuum_shrinks_the_file_at_once_and_kept_versions_read_whole(vault):
    store = with_history(vault)
    db = vault.connect()
    db.rows("INSERT INTO note(title, body) VALUES ('old', ?)", noise(5000, 99))
    bodies = [noise(100_000, seed) for seed in range(8)]
    bodies += [bodies[-1] + "more" * count for count in range(1, 4)]
    for body in bodies:
        db.rows("UPDATE note SET body = ? WHERE title = 'a'", body)
    first, oldest_undoable = db.column(
        "SELECT migration_id FROM describe_history('note') WHERE version IN (2, 13) ORDER BY version"
    )

    plan = json.loads(db.value("""SELECT vacuum_table('note', 12, '{"dry_run": true}')"""))
    assert db.value("SELECT min(version) FROM describe_history('note')") == 0
    before = size_of(store)
    assert json.loads(db.value("SELECT vacuum_table('note', 12)")) == {**plan, "dry_run": False}
    assert (plan["deleted"], plan["retained_from"]) == (12, 12)
    assert size_of(store) < 300_000 < 600_000 < before

    vault.close()
    db = vault.connect()
    assert db.column("SELECT body FROM note(12)") == [bodies[-2], noise(5000, 99)]
    assert db.value("SELECT count(*) FROM list_changes() WHERE kind = 'update'") == len(bodies)
    with pytest.raises(sqlite3.OperationalError, match="versions 12 to 13"):
        db.rows("SELECT * FROM note(11)")
    with pytest.raises(sqlite3.IntegrityError, match="its texts were vacuumed"):
        db.rows("SELECT undo_migration(?)", first)
    db.rows("SELECT undo_migration(?)", oldest_undoable)
    assert db.value("SELECT body FROM note WHERE title = 'a'") == bodies[-2]


def test_vacuum_frees_texts_that_share_a_pack_with_kept_ones(vault):
    store = with_history(vault)
    db = vault.connect()
    db.execute("BEGIN")
    for n in range(400):
        db.rows("INSERT INTO note(title, n, body) VALUES (?, ?, ?)", f"n{n}", n, noise(900, n))
    db.execute("COMMIT")
    db.rows("UPDATE note SET body = 'short' WHERE n % 10")
    vault.close()
    before = size_of(store)
    vault.connect().rows("SELECT vacuum_table('note', 3)")
    vault.close()
    assert size_of(store) < before - 360 * 600
    assert vault.connect().column(
        "SELECT body FROM note WHERE n % 10 = 0 AND title != 'a' ORDER BY n"
    ) == [noise(900, n) for n in range(0, 400, 10)]


def test_a_reading_that_a_vacuum_overtakes_fails_and_skips_nothing(vault):
    with_history(vault)
    db = vault.connect()
    for n in range(1, 6):
        db.rows("UPDATE note SET n = ?", n)
    reading = db.execute("SELECT n FROM table_changes('note', 1)")
    assert reading.fetchone() == (0,)
    vault.shell("SELECT vacuum_table('note', 6);")
    with pytest.raises(sqlite3.OperationalError, match="earlier ones were vacuumed"):
        reading.fetchall()
    db.rows("UPDATE note SET n = 0")
    vault.close()
    assert vault.connect().column("SELECT n FROM note WHERE version >= 0") == [5, 0]


def test_a_vacuumed_body_lingers_in_no_statement_and_no_cache(vault, store_home):
    db = vault.connect()
    db.rows("SELECT create_table('note', 'title TEXT')")
    db.rows("INSERT INTO note(title, body) VALUES ('a', 'Meet [[Zyxwvut]]')")
    db.rows("SELECT add_column('note', 'n INT')")
    vault.close()

    def holders():
        files = [path for path in store_home.rglob("*") if path.is_file()]
        return [path.name for path in files if b"zyxwvut" in path.read_bytes().lower()]

    assert len(holders()) == 2
    db = vault.connect()
    db.rows("UPDATE note SET body = 'Stay home'")
    db.rows("SELECT vacuum_table('note', 3)")
    vault.close()
    assert holders() == []
    parameters = vault.connect().value("SELECT operation_parameters FROM describe_history('note')")
    assert "Stay home" in parameters


def test_the_cache_is_renewed_after_many_edits_of_a_few_notes(vault):
    cache = with_history(vault).with_name("cache")
    db = vault.connect()
    db.rows("INSERT INTO note SELECT 'n' || value, 0 FROM json_each(?)", str(list(range(99))))

    def cache_after(edits):
        for _ in range(edits):
            db.rows("UPDATE note SET n = n + 1")
        return cache.read_bytes()

    assert cache_after(0) == cache_after(3) != cache_after(8)
    vault.close()
    assert vault.connect().rows("SELECT n, count(*) FROM note GROUP BY n") == [(11, 100)]


def test_vacuum_refuses_a_transaction(vault):
    with_history(vault)
    db = vault.connect()
    db.execute("BEGIN")
    with pytest.raises(sqlite3.Error, match="cannot run inside a transaction"):
        db.rows("SELECT vacuum_table('note', 1)")


def test_a_vault_without_history_stays_bounded(vault):
    vault.write_metastore("config:\n  history: false\n")
    store = with_history(vault)
    sizes = []
    for season in range(4):
        db = vault.connect()
        for n in range(10):
            db.rows("UPDATE note SET n = ?, body = ?", n, noise(20_000, f"row {season} {n}"))
            vault.write("plain.md", noise(20_000, f"plain {season} {n}"))
        db.rows("SELECT add_column('note', ?)", f"c{season} INT")
        let_expire(vault, 91)
        vault.connect().rows("UPDATE note SET n = -1")
        vault.close()
        sizes.append(size_of(store))
    assert max(sizes) < 160_000
    assert inside(store, "SELECT count(*) FROM metastores") <= [(2,)]
    assert vault.connect().rows("SELECT n, length(body) FROM note") == [(-1, 20_000)]


def test_events_expire_after_30_days_and_undo_after_90(vault):
    with_history(vault, history=False)
    db = vault.connect()
    db.rows("UPDATE note SET body = 'second'")
    migration = db.value("SELECT migration_id FROM list_migrations LIMIT 1")

    def after(days):
        let_expire(vault, days - 1)
        db = vault.connect()
        db.rows("UPDATE note SET n = n + 1")
        return db

    assert after(29).column("SELECT seq FROM list_changes()") == [1, 2, 3, 4]
    db = after(3)
    assert db.column("SELECT seq FROM list_changes()") == [4, 5]
    after(57).rows("""SELECT undo_migration(?, '{"dry_run": true}')""", migration)
    with pytest.raises(sqlite3.OperationalError, match="no migration .* in the last 90 days"):
        after(2).rows("SELECT undo_migration(?)", migration)


def test_unsent_events_never_expire_and_hold_no_body(vault):
    store = with_history(vault, history=False)
    with Receiver() as refusing:
        db = vault.connect()
        db.rows("UPDATE note SET n = 1")
        db.rows("SELECT create_webhook(?)", refusing.url)
        for n in range(2, 6):
            db.rows("UPDATE note SET n = ?, body = ?", n, noise(100_000, n))
        let_expire(vault, 400)
        db = vault.connect()
        db.rows("UPDATE note SET n = 6")
        assert db.column("SELECT changes ->> '$.n.before' FROM list_changes()") == [1, 2, 3, 4, 5]
        vault.close()
    assert size_of(store) < 200_000


@needs("permissions")
def test_the_store_is_its_owners_alone(vault, store_home):
    umask = os.umask(0)
    try:
        with_history(vault)
        vault.connect().rows("UPDATE note SET n = 1")
    finally:
        os.umask(umask)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in store_home.rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({}, data_folder("home") / "datanotes-sqlite"),
        ({"LOCALAPPDATA" if WINDOWS else "XDG_DATA_HOME": "data"}, "data/datanotes-sqlite"),
        ({"XDG_DATA_HOME": "data", "DATANOTES_HOME": "mine"}, "mine"),
        ({"DATANOTES_HOME": "vault/.stores"}, "vault/.stores"),
    ],
)
def test_the_store_lies_where_the_environment_says(vault, tmp_path, monkeypatch, variables, folder):
    monkeypatch.delenv("DATANOTES_HOME")
    for name, value in variables.items():
        monkeypatch.setenv(name, str(tmp_path / value))
    assert with_history(vault).is_relative_to(tmp_path / folder)


def test_a_store_among_the_notes_is_refused(vault, monkeypatch):
    monkeypatch.setenv("DATANOTES_HOME", str(vault / "stores"))
    with pytest.raises(sqlite3.Error, match="among the vault's notes"):
        vault.connect().rows("SELECT create_table('note', 'title TEXT')")
    assert list(vault.path.iterdir()) == []


@pytest.mark.parametrize("has_id", [True, False])
def test_a_moved_vault_keeps_its_store_and_a_copy_gets_its_own(vault, tmp_path, has_id):
    store = with_history(vault) if has_id else closed_store(vault)
    copy = Vault(shutil.copytree(vault, tmp_path / "copy"))
    assert closed_store(copy) != store
    moved = Vault(vault.path.rename(tmp_path / "moved"))
    assert closed_store(moved) == store
    assert closed_store(Vault(vault.path)) not in (store, closed_store(copy))


@pytest.mark.parametrize("name", ["vault", "elsewhere"])
def test_a_vault_that_is_cloned_again_keeps_its_store(vault, tmp_path, name):
    store = with_history(vault)
    shutil.copytree(vault, tmp_path / "clone")
    shutil.rmtree(vault)
    clone = Vault((tmp_path / "clone").rename(tmp_path / name))
    assert closed_store(clone) == store
    assert versions(clone) == ["WRITE", "CREATE TABLE"]


def test_a_new_vault_where_one_was_deleted_starts_afresh(vault):
    store = with_history(vault)
    shutil.rmtree(vault)
    assert with_history(Vault(vault.path)) != store
    assert versions(vault) == ["WRITE", "CREATE TABLE"]


@pytest.mark.parametrize("fault", ["catalogs: [", None])
def test_a_folder_keeps_its_store_whatever_befalls_its_metastore(vault, fault):
    store = closed_store(vault)
    assert with_history(vault) == store
    metastore = vault.read(METASTORE)
    vault.write_metastore(fault) if fault else (vault / METASTORE).unlink()
    assert "metastore.yaml" in vault.run_shell("SELECT * FROM list_tables;").stderr
    vault.write_metastore(metastore)
    assert closed_store(vault) == store
    assert versions(vault) == ["WRITE", "CREATE TABLE"]


def test_processes_that_open_a_new_vault_at_once_share_one_store(vault, store_home):
    vault.write("a.md", "text")
    shells = [vault.start_shell("SELECT count(*) FROM list_changes();") for _ in range(6)]
    assert [shell.communicate() for shell in shells] == [("0\n", "")] * 6
    assert len(list(store_home.rglob("store.db"))) == 1


def overwrite(store):
    store.write_bytes(noise(store.stat().st_size).encode())


def cut_short(store):
    os.truncate(store, 5000)


@pytest.mark.damages_store
@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (make_newer, "is newer than this release"),
        (overwrite, "store.db' is damaged"),
        (cut_short, "store.db' is damaged"),
    ],
)
def test_a_store_that_cannot_be_used_is_left_as_it_is(vault, spoil, reason):
    store = with_history(vault)
    spoil(store)
    before = {path: path.read_bytes() for path in store.parent.glob("store.db*")}
    db = vault.connect()
    assert db.rows("SELECT * FROM note") == [("a", 0)]
    for sql in ["SELECT * FROM describe_history()", "UPDATE note SET n = 1"]:
        with pytest.raises(sqlite3.DatabaseError, match=reason):
            db.rows(sql)
    vault.close()
    assert {path: path.read_bytes() for path in store.parent.glob("store.db*")} == before
