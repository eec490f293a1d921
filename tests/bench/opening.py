"""From the start of a process to its first answer and exit."""

from collections.abc import Iterator

from .films import Films
from .lab import HERE, SHELL, Lab, expect, output_of, race, size_of
from .report import Result


def measure(lab: Lab, vault: Films, query: str, what: str) -> Iterator[Result]:
    answer = str(sum(film["rating"] == 5 for film in vault.films))
    homes = [lab.new_folder() for _ in range(3)]

    def ask(home: int, *wrapper: str) -> None:
        places = {"DATANOTES_VAULT": str(vault.path), "DATANOTES_HOME": str(homes[home])}
        expect(output_of(*wrapper, *SHELL, ":memory:", query, **places), answer)

    def scan(_: int) -> None:
        expect(output_of("node", HERE / "gray_matter.js", vault.path), answer)

    first, peer = race(len(homes), ask, scan)
    yield Result(f"first open ever, {what}", first, ("a gray-matter scan", peer), 0.5)
    sizes = size_of(homes[0]), ("the notes' bytes", size_of(vault.path))
    yield Result(f"store and cache after the first open, {what}", *sizes, 1.5, unit="B")

    now = lab.new_folder()
    again, find = race(9, lambda _: ask(0), lambda _: output_of("find", vault.path, "-newer", now))
    yield Result(f"new process, {what}", again, ("find -newer", find), 1)

    ask(0, "time", "--format=%M", f"--output={now}/kibibytes")
    peak = int((now / "kibibytes").read_text()) * 1024
    yield Result(f"peak memory after a restart, {what}", peak, at_most=80e6, unit="B")


def tables(lab: Lab) -> Iterator[Result]:
    return measure(lab, lab.films, "SELECT count(*) FROM film WHERE rating = 5", "a table")


def plain_notes(lab: Lab) -> Iterator[Result]:
    query = "SELECT count(*) FROM list_notes WHERE properties ->> 'rating' = 5"
    return measure(lab, lab.new_films(lab.rows, tables=False), query, "list_notes")
