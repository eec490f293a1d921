"""Search, beside a plain FTS5 table, ripgrep and MiniSearch."""

import os

from .clients import HERE
from .lab import Lab, output_of
from .report import Result
from .timing import expect, timed

# What search_notes covers: names, the values of properties, and bodies.
TEXTS = """SELECT path, name,
    (SELECT group_concat(atom, ' ') FROM json_tree(properties)) AS properties, body FROM list_notes"""
BEST = "SELECT path, snippet FROM search_notes('{}') LIMIT 20"
PLAIN_BEST = (
    "SELECT path, snippet(words, -1, '', '', '…', 20) FROM words('{}') ORDER BY rank LIMIT 20"
)
COMMON_WORD = "night"


def searching(lab: Lab) -> None:
    vault, rare = lab.vault, lab.shape.rare_word
    db = lab.opened(vault)
    plain = lab.plain(db, texts=(TEXTS, []))
    plain.run("CREATE VIRTUAL TABLE words USING fts5(path UNINDEXED, name, properties, body)")

    # Front matter that does not parse has no properties to copy, but search_notes reads its words.
    broken = set(db.column("SELECT path FROM check_table"))

    def found(query: str) -> set[str]:
        return set(db.column(f"SELECT path FROM search_notes('{query}')"))

    first = 0.0
    with lab.row("the first search, with its indexing") as report:
        filling = plain.run("INSERT INTO words SELECT * FROM texts")
        first = db.run(BEST.format(COMMON_WORD))
        report(Result(first, ("filling an FTS5 table", filling), 1))

    for what, query in {
        "a common word": COMMON_WORD,
        "a rare word": rare,
        "two words": "night river",
        "a prefix": "shado*",
    }.items():
        with lab.row(f"best 20 with snippets, {what}") as report:
            copied = set(plain.column(f"SELECT path FROM words('{query}')"))
            expect(found(query) - (broken - copied), copied)
            ours, theirs = db.query(BEST.format(query)), plain.query(PLAIN_BEST.format(query))
            report(lab.versus(ours, "that FTS5 table", theirs, 1.5))

    if first and lab.options.scale <= 1:  # Beyond that, MiniSearch takes minutes and gigabytes.
        with lab.row("the first search, with its indexing") as report:
            times = output_of("node", HERE / "minisearch.js", vault.path, COMMON_WORD).split()
            report(Result(first, ("MiniSearch", float(times[0]))))
            [again] = lab.race(db.query(BEST.format(COMMON_WORD)))
            peer = "MiniSearch, without snippets", float(times[1])
            lab.report("best 20 with snippets, a common word", Result(again, peer))

    with lab.row("what a hand edit adds to a search") as report:
        path = db.value("SELECT max(path) FROM list_notes")
        note, search = vault.path / path, BEST.format(rare)
        text = note.read_bytes()

        def after_an_edit(number: int) -> float:
            note.write_bytes(text + b"\nedit%d\n" % number)
            seconds = db.run(search)
            expect(found(f"edit{number}"), {path})
            return seconds

        try:
            after, usual = lab.race(after_an_edit, db.query(search))
        finally:
            note.write_bytes(text)
        report(Result(max(0, after - usual), target=5e-3))

    with lab.row("a search in a new process") as report:
        ripgrep = ["rg", "--no-config", "--no-ignore", "-il", rare, str(vault.path)]
        # ripgrep also finds parts of words.
        files = {os.path.relpath(file, vault.path) for file in output_of(*ripgrep).splitlines()}
        expect(found(rare) - files, set())
        db.stop()
        theirs = timed(lambda _: output_of(*ripgrep))
        report(
            lab.versus(lambda _: lab.once(vault, BEST.format(rare)).seconds, "rg -il", theirs, 0.6)
        )
