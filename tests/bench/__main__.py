"""Measures the extension, each figure beside its baseline from the same run."""

import argparse
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import feed, importing, items, opening, reading, wide, writing
from .clients import CLIENTS
from .lab import Lab
from .report import Result, print_table
from .shapes import SHAPES

# Groups share a vault, so those that compare it with its plain copy come before those that write.
GROUPS: dict[str, Callable[[Lab], Iterator[Result]]] = {
    "open": opening.tables,
    "notes": opening.plain_notes,
    "read": reading.queries,
    "items": items.items,
    "past": reading.old_versions,
    "write": writing.single_rows,
    "bulk": writing.bulk_update,
    "edit": writing.hand_edit,
    "growth": writing.store_growth,
    "feed": feed.feed,
    "git": importing.git_history,
    "delta": reading.delta_rs,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--rows", type=int, default=50_000, help="notes in the vault (default: 50000)")
    add("--only", nargs="+", choices=[*GROUPS, *SHAPES], help="groups or, with --wide, shapes")
    add("--wide", action="store_true", help="time every statement and shape at two sizes")
    add("--scale", type=float, default=0.1, help="of the shapes; 1 is 500000 notes (default: 0.1)")
    add("--clients", nargs="+", choices=CLIENTS, default=list(CLIENTS), help="for --wide")
    add("--folder", type=Path, help="where scratch vaults go, and so which disk is measured")
    arguments = parser.parse_args()
    names = list(SHAPES) if arguments.wide else list(GROUPS)
    if set(arguments.only or ()) - set(names):
        parser.error(f"--only takes {', '.join(names)}")
    if arguments.rows < 100:
        parser.error("--rows takes 100 or more")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    groups = GROUPS
    if arguments.wide:
        measure = partial(wide.measure, scale=arguments.scale, clients=arguments.clients)
        groups = {name: partial(measure, name=name) for name in SHAPES}
    size = f"scale {arguments.scale}" if arguments.wide else f"{arguments.rows:,} notes"
    print(f"{size}, SQLite {sqlite3.sqlite_version}, {os.cpu_count()} cores; times are medians\n")
    with tempfile.TemporaryDirectory(prefix="datanotes-bench-", dir=arguments.folder) as scratch:
        lab = Lab(Path(scratch).resolve(), arguments.rows)
        chosen = [group for name, group in groups.items() if name in (arguments.only or groups)]
        print_table(result for group in chosen for result in group(lab))


main()
