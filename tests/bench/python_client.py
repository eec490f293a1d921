"""Python's sqlite3, as clients.py drives it."""

import json
import sqlite3
import sys

connection = sqlite3.connect(sys.argv[2], isolation_level=None)
connection.enable_load_extension(True)
connection.load_extension(sys.argv[1])
for line in sys.stdin:
    for statement in json.loads(line):
        for _ in connection.execute(statement):
            pass
    print(flush=True)
connection.close()
