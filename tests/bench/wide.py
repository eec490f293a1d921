"""Times a shape at two sizes, ten times apart, through each client."""

import itertools
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path
from string import Template

from .clients import Client
from .lab import Lab, race, settle
from .report import SAME, Result
from .shapes import SHAPES, Shape
from .statements import Case

# The most that ten times the size may cost.
LINEAR = 12
FIRST_QUERY = ["SELECT count(*) FROM list_tables"]


def time_case(client: Client, case: Case, **values: object) -> float:
    sql = Template(case.sql)
    rounds = [sql.safe_substitute(values, n=n).split(";;") for n in range(case.rounds)]
    return race(case.rounds, lambda number: client.run(rounds[number]))[0]


def time_start(kind: str, vault: Path) -> float:
    def start(_: int) -> None:
        with Client(kind, vault) as client:
            client.run(FIRST_QUERY)

    return race(1, start)[0]


def run_shape(lab: Lab, shape: Shape, size: int, kind: str) -> Iterator[Result]:
    folder = lab.new_folder()
    vault = folder / "vault"
    shape.make(vault, size)
    settle()
    yield Result("open", time_start(kind, vault), at_most=LINEAR)
    for path in itertools.islice(vault.rglob("film/*.md"), size if shape.hand_edits else 0):
        path.write_text(path.read_text() + "Seen again.\n")
    yield Result("restart", time_start(kind, vault), at_most=LINEAR)

    with (
        socket.create_server(("127.0.0.1", 0)) as receiver,
        Client(kind, vault, folder / "host.db") as client,
    ):
        client.run(FIRST_QUERY)
        for case in shape.cases:
            took = time_case(client, case, size=size, folder=folder, port=receiver.getsockname()[1])
            yield Result(case.name, took, at_most=SAME if case.constant else LINEAR)
        if shape.inserts:
            inserts = [f"INSERT INTO film(title) VALUES ('New {n}')" for n in range(size)]
            [took] = race(1, lambda _: client.run(["BEGIN", *inserts, "COMMIT"]))
            yield Result("single inserts in one transaction", took, at_most=LINEAR)
        yield Result("peak memory", client.peak_memory(), at_most=LINEAR, unit="B")
    shutil.rmtree(folder)


def measure(lab: Lab, name: str, scale: float, clients: list[str]) -> Iterator[Result]:
    shape = SHAPES[name]
    tenth = max(1, round(shape.size * (scale if shape.scales else 1) / 10))
    for kind in clients:
        baselines = list(run_shape(lab, shape, tenth, kind))
        for result, small in zip(run_shape(lab, shape, tenth * 10, kind), baselines, strict=True):
            result.work = f"{name} {tenth * 10:,}, {kind}: {result.work}"
            result.baseline = (f"the same at {tenth:,}", small.value)
            yield result
