"""The random queries give the right rows on the newest SQLite too, whose planner differs."""

import os
import sys

import pytest
from support import ROOT, run
from support.main_job import from_conda


@pytest.mark.parametrize("topic", ["differential", "comparisons", "datetimes", "time_conditions"])
def test_on_the_newest_sqlite(topic, tmp_path):
    shell = from_conda("sqlite3")
    library = shell.parents[1] / "lib/libsqlite3.so.0"
    env = {**os.environ, "LD_PRELOAD": str(library), "SQLITE_SHELL": str(shell)}
    version = run(sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)", env=env)
    assert version.split() == run(shell, "--version").split()[:1]
    tests = f"tests/python/queries/test_{topic}.py"
    command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'inner'}", tests]
    run(*command, cwd=ROOT, env=env, timeout=600)
