"""The past of a vault with 10,000 revisions, beside smaller ones."""

from pathlib import Path

from .clients import Client, literal
from .lab import Lab, PlainTable
from .report import Result
from .shapes import Vault
from .timing import Work, expect

REVISIONS = 10_000
FIRST_ROW_EDITS = 10


def sound_rows(db: Client, table: str, count: int) -> list[str]:
    """The paths of the first that can be written."""
    broken = f"SELECT path FROM check_table('{table}')"
    return db.column(
        f"SELECT path FROM {table} WHERE path NOT IN ({broken}) ORDER BY 1 LIMIT {count}"
    )


def with_history(lab: Lab, vault: Vault, revisions: int) -> Vault:
    """The same notes under a store of so many commits, which each add 1 to a row's year.

    The first row has ten of them in a history of any length. The rest go round the next 1,000.
    """

    def make(home: Path) -> None:
        db, table = lab.hasty(Vault(vault.path, home)), lab.shape.table
        first, *others = sound_rows(db, table, 1 + lab.scaled(1000))
        sql = f"UPDATE {table} SET year = coalesce(year, 0) + 1 WHERE path = ?"
        gap = revisions // FIRST_ROW_EDITS
        paths = (others[n % len(others)] if (n + 1) % gap else first for n in range(revisions))
        db.run_all([(sql, [path]) for path in paths])
        db.stop()

    return Vault(vault.path, lab.kept(f"{vault.path.name}-history-{revisions}", make))


def vaults(lab: Lab) -> list[Vault]:
    """All the notes and history; a tenth of the history; a tenth of both."""
    revisions = lab.scaled(REVISIONS)
    sizes = (lab.vault, revisions), (lab.vault, revisions // 10), (lab.tenth, revisions // 10)
    return [with_history(lab, vault, count) for vault, count in sizes]


def narrow_queries(db: Client, table: str) -> dict[str, tuple[str, int]]:
    """Each with the number of rows that it must give."""
    path = literal(sound_rows(db, table, 1)[0])
    time = literal(db.value(f"SELECT timestamp FROM note_history({path}) LIMIT 1 OFFSET 6"))
    row_id = literal(db.value(f"SELECT id FROM {table} WHERE path = {path}"))
    head = db.value("SELECT datanotes_feed_head()")
    return {
        "one note's history": (f"SELECT revision, diff FROM note_history({path}) LIMIT 10", 10),
        "one note as of a time": (f"SELECT body FROM list_notes({time}) WHERE path = {path}", 1),
        "one row's row_history": (
            f"SELECT year, from_version FROM row_history('{table}') WHERE path = {path} LIMIT 10",
            10,
        ),
        "the same by its id": (
            f"SELECT year, from_version FROM row_history('{table}') WHERE id = {row_id} LIMIT 10",
            10,
        ),
        "the last version": (f"SELECT version FROM describe_history('{table}') LIMIT 1", 1),
        "the feed after seq n": (f"SELECT path FROM list_changes WHERE seq > {head - 10}", 10),
    }


def history(lab: Lab) -> None:
    table, revisions = lab.shape.table, lab.scaled(REVISIONS)
    whole, shorter, tenth = map(lab.opened, vaults(lab))

    smaller = narrow_queries(tenth, table)
    for work, (sql, rows) in narrow_queries(whole, table).items():
        with lab.row(work) as report:
            small_sql = smaller[work][0]
            expect([len(whole.rows(sql)), len(tenth.rows(small_sql))], [rows, rows])
            baseline = "a tenth of the notes and revisions"
            report(lab.versus(whole.query(sql), baseline, tenth.query(small_sql), 1.5))

    filtered = f"SELECT path FROM {table} WHERE year = 1984 AND rating = 5"

    def old_versions(db: Client, below: int) -> Work:
        total = f"SELECT total(year) FROM {table} WHERE version = "
        expect(db.value(f"{total}{below}") - db.value(f"{total}0"), below)
        return lambda n: db.run(f"{filtered} AND version = ?", 1 + n * 61 % below)

    with lab.row(f"an old version, with {revisions:,} kept") as report:
        # From the oldest tenth, since which much the same rows have changed. None is read twice.
        ours, fewer = old_versions(whole, revisions // 10), old_versions(shorter, revisions // 100)
        rounds = min(15, revisions // 100)
        report(lab.versus(ours, f"with {revisions // 10:,} kept", fewer, 1.5, rounds))

    copy: PlainTable = f"SELECT path, * FROM {table}", []
    plain = lab.plain(shorter, **{table: copy})
    target = 3 if lab.shape.name == "small" else None  # In the others, all the rows have changed.
    for work, read in {
        "the same old version": shorter.query(f"{filtered} AND version = {revisions // 20}"),
        "another old version each time": old_versions(shorter, revisions // 10),
    }.items():
        with lab.row(f"filtered read, {work}") as report:
            report(lab.versus(read, "a plain table's scan", plain.query(filtered), target))

    def restart(db: Client) -> Work:
        def work(_: int) -> float:
            db.stop()
            return db.open()

        return work

    with lab.row(f"a restart, with {revisions:,} revisions") as report:
        # The stores share their notes, so the first round pays for the other one's commits.
        after, before = lab.race(restart(whole), restart(shorter), rounds=5)
        report(Result(after, (f"with {revisions // 10:,}", before), 1.5))
