"""Clients that begin transactions by themselves lose no update."""

from support import LIBRARY, run
from support.main_job import from_conda

READ = "SELECT rating FROM film WHERE title = 'Nosferatu'"
WRITE = "UPDATE film SET rating = ? WHERE title = 'Nosferatu'"
# Each adds 1, and is overtaken once by another connection that writes 10.
EXPECTED = ["SQLITE_BUSY_SNAPSHOT", "11"]

PYTHON = f"""
import sqlite3
db, other = (sqlite3.connect(":memory:", autocommit=mode) for mode in (False, True))
for connection in db, other:
    connection.enable_load_extension(True)
    connection.load_extension("{LIBRARY}")
for overtaken in True, False:
    try:
        with db:
            [(rating,)] = db.execute("{READ}")
            if overtaken:
                other.execute("{WRITE}", [10])
            db.execute("{WRITE}", [rating + 1])
    except sqlite3.OperationalError as error:
        print(error.sqlite_errorname)
print(*other.execute("{READ}").fetchone())
"""
NODE = f"""
const open = () => new (require("better-sqlite3"))(":memory:").loadExtension("{LIBRARY}");
const [db, other] = [open(), open()];
const add = db.transaction((overtaken) => {{
  const rating = db.prepare("{READ}").pluck().get();
  if (overtaken) other.prepare("{WRITE}").run(10);
  db.prepare("{WRITE}").run(rating + 1);
}});
try {{ add(true); }} catch (error) {{ console.log(error.code); }}
add(false);
console.log(other.prepare("{READ}").pluck().get());
"""


def test_python_without_autocommit(sample_vault):
    assert run(from_conda("python"), "-c", PYTHON, cwd=sample_vault).split() == EXPECTED


def test_better_sqlite3s_transaction(sample_vault):
    assert run("node", "-e", NODE, cwd=sample_vault).split() == EXPECTED
