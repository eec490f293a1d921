"""Times delta-rs on the rows of a JSON file, and prints the median seconds as JSON."""

import json
import statistics
import sys
import timeit
from pathlib import Path

import pyarrow
from deltalake import DeltaTable, write_deltalake

source = Path(sys.argv[1])
films = pyarrow.Table.from_pylist(json.loads(source.read_text()))
table = str(source.with_name("delta"))
write_deltalake(table, films)

one = f"id = '{films['id'][0]}'"
wanted = [("year", "=", 1984), ("rating", "=", 5)]
WORK = {
    "insert": lambda: write_deltalake(table, films.slice(1, 1), mode="append"),
    "update": lambda: DeltaTable(table).update({"price": "price + 1"}, predicate=one),
    "old version": lambda: DeltaTable(table, version=5).to_pyarrow_table(filters=wanted),
}
times = {name: timeit.repeat(work, number=1, repeat=9) for name, work in WORK.items()}
print(json.dumps({name: statistics.median(samples) for name, samples in times.items()}))
