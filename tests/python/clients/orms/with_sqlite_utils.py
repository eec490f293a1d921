"""The job of test_orms.py, by sqlite-utils."""

import sqlite3
import sys

import sqlite_utils

db = sqlite_utils.Database(sys.argv[1])
db.conn.enable_load_extension(True)
db.conn.load_extension(sys.argv[2])
book, plant = db["book"], db["plant"]

joyce = db["author"].insert({"name": "Joyce"}).last_pk
new = [{"title": title, "author_id": joyce, "pages": 1} for title in ("Dubliners", "Exiles")]
print("created", *(book.insert(row).last_pk for row in new))
try:
    book.insert({"title": "Blank", "pages": 0})
except sqlite3.IntegrityError:
    print("refused 0 pages")

emma = book.get(7)
print("read", emma["title"], emma["read_at"][11:16], emma["pages"])
book.update(7, {"lent": True})
book.insert({"id": 8, "pages": 152}, replace=True)
book.delete(9)
[row] = db.query("SELECT title, name FROM book JOIN author ON author.id = author_id")
print("joined", *row.values())

[(rowid, kale)] = plant.pks_and_rows_where()
print("plants", kale["name"], kale["height"])
plant.update(rowid, {"height": 3})
plant.insert_all([{"name": "Leek", "height": 1}])
