"""The job of test_orms.py, by pandas."""

import sqlite3
import sys

import pandas

db = sqlite3.connect(sys.argv[1])
db.enable_load_extension(True)
db.load_extension(sys.argv[2])


def append(table, method=None, **columns):
    pandas.DataFrame(columns).to_sql(table, db, if_exists="append", index=False, method=method)


def replace(table, cursor, columns, rows):
    marks = ", ".join("?" * len(columns))
    cursor.executemany(f"REPLACE INTO {table.name}({', '.join(columns)}) VALUES ({marks})", rows)


append("author", name=["Joyce"])
append("book", title=["Dubliners", "Exiles"], author_id=1, pages=1)
print("created", *pandas.read_sql("SELECT id FROM book WHERE author_id = 1", db).id)
try:
    append("book", title=["Blank"], pages=0)
except (sqlite3.IntegrityError, pandas.errors.DatabaseError):
    print("refused 0 pages")

emma = pandas.read_sql("SELECT * FROM book WHERE id = 7", db, parse_dates="read_at").iloc[0]
print("read", emma.title, f"{emma.read_at:%H:%M}", emma.pages)
append("book", replace, id=[7, 8], lent=[True, None], pages=[None, 152])
with db:
    db.execute("DELETE FROM book WHERE id = 9")
join = "SELECT title, name FROM book JOIN author ON author.id = author_id"
print("joined", *pandas.read_sql(join, db).values.ravel())

plants = pandas.read_sql("SELECT path, name, height FROM plant", db)
print("plants", *plants[["name", "height"]].values.ravel())
append("plant", replace, path=plants.path, height=plants.height + 1)
append("plant", name=["Leek"], height=1)
