"""How soon a commit reaches a webhook or a waiting reader. Times include the write itself."""

import json
import queue
import socket
import sqlite3
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .clients import Client
from .lab import Lab, Work, connect, query, race
from .report import SAME, Result

ROUNDS = 100


class Receiver(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    delivered: queue.SimpleQueue[int] = queue.SimpleQueue()  # The last `seq` of each request.

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.delivered.put(int(self.headers["X-Datanotes-Delivery"]))
        self.send_response_only(204)
        self.end_headers()


@contextmanager
def webhook(db: sqlite3.Connection, port: int, **options: object) -> Iterator[None]:
    arguments = [f"http://127.0.0.1:{port}/", json.dumps(options)]
    db.execute("SELECT create_webhook(?, ?)", arguments).fetchall()
    yield
    [(name,)] = db.execute("SELECT id FROM list_webhooks")
    db.execute("SELECT delete_webhook(?)", [name]).fetchall()


def head(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT datanotes_feed_head()").fetchone()[0])


def await_delivery(seq: int) -> None:
    while Receiver.delivered.get(timeout=60) < seq:
        pass


def deliveries(db: sqlite3.Connection, write: Work, port: int) -> Iterator[Result]:
    def deliver(number: int) -> None:
        write(number)
        await_delivery(head(db))

    with webhook(db, port):
        [latency] = race(ROUNDS, deliver)
    yield Result("a write reaches a webhook's receiver", latency, at_most=10e-3)

    since = head(db)
    db.execute("UPDATE film SET price = price + 1 WHERE year < 1938")
    last, start = head(db), time.perf_counter()
    with webhook(db, port, since=since):
        await_delivery(last)
        rate = (last - since) / (time.perf_counter() - start)
    yield Result(f"a backlog of {last - since:,} events", rate, at_least=20_000, unit="/s")


def wakeups(db: sqlite3.Connection, write: Work, reader: Client) -> Iterator[Result]:
    def wake(number: int) -> None:
        write(number)
        reader.wait()

    times = []
    reader.run(["SELECT count(*) FROM film"])
    for _ in range(ROUNDS // 2):
        reader.send([f"""SELECT seq FROM list_changes({head(db)}, '{{"wait_ms": 60000}}')"""])
        time.sleep(0.02)  # Until it is asleep.
        times += race(1, wake)
    yield Result("a write wakes another process's wait_ms", statistics.median(times), at_most=10e-3)


def one_write(db: sqlite3.Connection) -> Work:
    [(film,)] = db.execute("SELECT id FROM film LIMIT 1")
    return query(db, f"UPDATE film SET price = price + 1 WHERE id = '{film}'")


def dead_receiver(lab: Lab) -> Iterator[Result]:
    with (
        connect(lab.new_films(100).path) as db,
        connect(lab.new_films(100).path) as twin,
        socket.create_server(("127.0.0.1", 0)) as silent,
        webhook(db, silent.getsockname()[1]),
    ):
        burdened, alone = race(ROUNDS, one_write(db), one_write(twin))
    yield Result("a write while a receiver never answers", burdened, ("no webhook", alone), SAME)


def feed(lab: Lab) -> Iterator[Result]:
    with connect(lab.films.path) as db:
        write = one_write(db)
        with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield from deliveries(db, write, server.server_port)
            server.shutdown()
        with Client("shell", lab.films.path) as reader:
            yield from wakeups(db, write, reader)
    yield from dead_receiver(lab)
