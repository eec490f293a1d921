"""A synthetic vault of films that link to genres, and the same rows in a plain database."""

import json
import random
import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, object]

METASTORE = """\
id: {vault_id}
config:
  history: true
catalogs:
  main:
    schemas:
      public:
        tables:
          genre:
            options:
              filename: "{{name}}"
            columns:
              - {{name: id, type: string, unique: true, identity: uuid, required: true, dense: true}}
              - {{name: name, type: string, required: true, unique: true}}
              - {{name: kind, type: enum, values: [era, genre]}}
          film:
            options:
              filename: "{{title}}"
              archive: _archive
            columns:
              - {{name: id, type: string, unique: true, identity: uuid, required: true, dense: true}}
              - {{name: title, type: string, required: true, unique: true}}
              - {{name: director, type: string}}
              - {{name: year, type: integer}}
              - {{name: minutes, type: integer}}
              - {{name: status, type: enum, default: to watch, values: [to watch, watched, dropped]}}
              - {{name: rating, type: integer, min: 1, max: 5}}
              - {{name: price, type: number}}
              - {{name: owned, type: boolean}}
              - {{name: watched_on, type: date}}
              - {{name: genre, type: link, ref: genre}}
              - {{name: tags, type: list, items: string}}
"""
PLAIN_SCHEMA = """
CREATE TABLE genre(id TEXT UNIQUE, name TEXT UNIQUE, kind TEXT);
CREATE TABLE film(id TEXT UNIQUE, title TEXT UNIQUE, director TEXT, year INTEGER, minutes INTEGER,
  status TEXT, rating INTEGER, price REAL, owned INTEGER, watched_on TEXT, genre TEXT, tags TEXT);
"""
WORD_LIST = """
night city river shadow winter garden letter station glass harbor silver summer window stranger
mountain orchard lantern voyage promise mirror desert island signal autumn bridge echo meadow
thunder velvet compass ember falcon hollow ivory jasmine kettle ladder marble needle olive
"""
WORDS = WORD_LIST.split()
GENRES = [f"{word.title()} cinema" for word in WORDS]
TABLES = "datanotes/main/public"


def new_id(rng: random.Random) -> str:
    bits = rng.getrandbits(128) & ~(0xF << 76) & ~(0x3 << 62)
    return str(uuid.UUID(int=bits | (0x7 << 76) | (0x2 << 62)))


def phrase(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def random_film(rng: random.Random, number: int, genres: list[str]) -> Row:
    status = rng.choices(["to watch", "watched", "dropped"], [45, 50, 5])[0]
    watched = status == "watched"
    day = f"{rng.randint(2015, 2026)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    return {
        "id": new_id(rng),
        "title": f"{phrase(rng, 3).title()} {number}",
        "director": phrase(rng, 2).title(),
        "year": rng.randint(1915, 2026),
        "minutes": rng.randint(60, 179),
        "status": status,
        "rating": rng.randint(1, 5) if watched else None,
        "price": rng.randint(100, 3999) / 100,
        "owned": rng.random() < 0.3,
        "watched_on": day if watched else None,
        "genre": f"[[{rng.choice(genres)}]]",
        "tags": rng.sample(WORDS, rng.randint(1, 3)),
    }


def note(row: Row, body: str = "") -> str:
    """The text of a note, as a person's editor would save it."""
    lines = ["---"]
    for key, value in row.items():
        if isinstance(value, list):
            lines += [f"{key}:", *(f"  - {item}" for item in value)]
        elif isinstance(value, bool) or str(value).startswith("[["):
            lines.append(f"{key}: {json.dumps(value)}")
        elif value is not None:
            lines.append(f"{key}: {value}")
    return "\n".join([*lines, "---", body])


def save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def path_of(film: Row) -> str:
    return f"{TABLES}/film/{film['title']}.md"


@dataclass
class Films:
    path: Path
    films: list[Row]
    genres: list[Row]

    def write_plain_database(self, path: Path) -> None:
        def cell(value: object) -> object:
            return json.dumps(value, separators=(",", ":")) if isinstance(value, list) else value

        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(PLAIN_SCHEMA)
            for table, rows in (("genre", self.genres), ("film", self.films)):
                insert = f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})"
                db.executemany(insert, ([cell(value) for value in row.values()] for row in rows))


def write_films(
    path: Path, count: int, *, tables: bool = True, words: int = 0, genres: list[str] = GENRES
) -> Films:
    """Without `tables` the notes are plain: no metastore and no `table:`. `words` sizes a body."""
    rng = random.Random(1)

    def write(table: str, name: object, row: Row, body: str) -> None:
        key: Row = {"table": f"main.public.{table}"} if tables else {}
        folder = f"{TABLES}/{table}" if tables else table
        save(path / folder / f"{name}.md", note(key | row, body))

    if tables:
        save(path / "datanotes/metastore.yaml", METASTORE.format(vault_id=uuid.uuid4()))
    kinds: list[Row] = [
        {"id": new_id(rng), "name": name, "kind": "era" if number < 5 else "genre"}
        for number, name in enumerate(genres)
    ]
    films = [random_film(rng, number, genres) for number in range(count)]
    for row in kinds:
        write("genre", row["name"], row, "")
    for row in films:
        body = f"\n## Notes\n\n{phrase(rng, words or rng.randint(10, 80))}.\n"
        write("film", row["title"], row, body)
    return Films(path, films, kinds)
