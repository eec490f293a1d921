"""As make_fixture.py, for a store of format 1 that is hard to upgrade.

Its collector has dropped a plain note's earlier texts and a deleted note, and its last writer was
killed half-way through a commit. It takes release 0.1.0 and strace:

    /usr/bin/python3 tests/stores/make_troubled_fixture.py datanotes.so tests/stores/format1-troubled
"""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from make_fixture import dump

DAY = 86_400_000
KILL_AT_SECOND_RENAME = ["strace", "-fo", os.devnull, "-e", "inject=renameat2:signal=KILL:when=2"]


def main(library: str, fixture: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        vault = Path(scratch, "vault")
        vault.mkdir()
        os.environ.update(DATANOTES_HOME=f"{scratch}/home", DATANOTES_VAULT=str(vault))
        shell = ["sqlite3", "-cmd", f".load {library}", ":memory:"]

        def run(sql: str = "SELECT count(*) FROM list_changes") -> None:
            subprocess.run([*shell, sql], check=True, capture_output=True)

        def save(name: str, text: bytes) -> None:
            (vault / name).write_bytes(text)
            run()

        save("Diary.md", b"First.\n")
        [store] = Path(scratch).glob("home/stores/*/store.db")
        run("SELECT create_table('film', 'title TEXT, rating INT')")
        run("INSERT INTO film(title) VALUES ('Faust'), ('Nosferatu')")
        save("Gone.md", b"Soon gone.\n")
        (vault / "Gone.md").unlink()
        save("Diary.md", b"Second.\n")
        save("Diary.md", b"Third.\n")
        save("Latin.md", b"Caf\xe9 [[Diary]]\n")
        for _ in range(2):
            with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as db:
                db.execute("UPDATE commits SET at = at - ?", [2 * DAY])
                db.execute("UPDATE store SET collected_at = collected_at - ?", [2 * DAY])
            run()
        save("Diary.md", b"Fourth.\n")
        subprocess.run([*KILL_AT_SECOND_RENAME, *shell, "UPDATE film SET rating = 5"], check=False)
        shutil.copytree(vault, fixture / "vault")
        (fixture / "store.sql").write_text(dump(store))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
