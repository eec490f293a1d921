"""Over generated notes, a write changes that value alone, and PyYAML reads what we do."""

import json
import random
import re

import pytest
import yaml
from support.item_table import FOLDER, open_items

pytestmark = pytest.mark.heavy

WORDS = ["moss", "Crème", "木", "🎬", "e\u0301", "it's", "a-b", "x_1", "שלום"]
# What a YAML reader would retype, or take for syntax or a line break.
HAZARDS = [
    *[
        "no",
        "Y",
        "~",
        "null",
        "0052",
        "1e3",
        "0x1F",
        "1_000",
        "12:30",
        ".5",
        ".inf",
        "2031-04-09",
        "=",
        "<<",
        "---",
        "...",
        "-",
        "?",
        ":",
        "#",
        "&",
        "*",
        "!",
    ],
    *["[", "]", "{", "}", ",", "|", ">", "'", '"', "%", "@", "`", "\\", "[[a]]", "{{b}}"],
    *[" ", ": ", " #", "\n", "\n\n", "\r", "\t", "\0", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff"],
]
TEXTS, LISTS = ["title", "memo"], ["tags"]
COLUMNS = [*TEXTS, *LISTS, "rank", "weight", "owned", "data"]


def words(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 3)))


def hazardous_text(rng):
    return "".join(rng.choices(WORDS + HAZARDS, k=rng.choice([1, 1, 2, 5])))


def random_json(rng, depth=0):
    kind = rng.randrange(4 if depth == 0 else 0, 6 if depth < 3 else 4)
    if kind < 4:
        return [None, rng.random() < 0.5, rng.randint(-9, 9), hazardous_text(rng)][kind]
    items = [random_json(rng, depth + 1) for _ in range(rng.randint(depth == 0, 3))]
    return items if kind == 4 else {rng.choice(["a", "b", *HAZARDS]): item for item in items}


def mutated(rng, value):
    """`value` with a few parts dropped, replaced or added."""
    if not isinstance(value, (list, dict)) or rng.random() < 0.2:
        return random_json(rng, 1)
    entries = list(value.items() if isinstance(value, dict) else enumerate(value))
    entries = [(k, mutated(rng, v) if rng.random() < 0.5 else v) for k, v in entries]
    entries = [entry for entry in entries if rng.random() < 0.8]
    if rng.random() < 0.5:
        entries.insert(rng.randint(0, len(entries)), ("new", random_json(rng, 1)))
    return dict(entries) if isinstance(value, dict) else [v for _, v in entries]


def new_value(rng, column, old):
    if column in TEXTS:
        return hazardous_text(rng)
    if column in LISTS:
        items = [item for item in old or [] if rng.random() < 0.7]
        for _ in range(rng.randint(not items, 2)):
            items.insert(rng.randint(0, len(items)), hazardous_text(rng))
        return items
    if column == "data":
        value = mutated(rng, old)
        return value if value and isinstance(value, (list, dict)) else random_json(rng)
    return {
        "rank": rng.choice([0, -1, 2**63 - 1, rng.randrange(1000)]),
        "weight": rng.random() * 10.0 ** rng.randint(-30, 30),
        "owned": rng.random() < 0.5,
    }[column]


def comment(rng):
    return rng.choice(["", "", f" # {words(rng)}", f"   #{words(rng)}: x"])


def scalar(rng):
    text = words(rng)
    return rng.choice([text, f'"{text}"', "'" + text.replace("'", "''") + "'"])


def written_value(rng, column):
    """What follows a key's colon, in one of the styles that people use."""
    a, b, tail = words(rng), words(rng), comment(rng)
    if rng.random() < 0.1:
        return tail
    if column in LISTS:
        items = [scalar(rng) for _ in range(rng.randint(1, 4))]
        indent = " " * rng.choice([0, 2, 4])
        block = "".join(f"\n{indent}- {item}{comment(rng)}" for item in items)
        lines = "".join(f"\n  {item},{comment(rng)}" for item in items)
        flow = rng.choice([",", ", ", " ,  "]).join(items)
        return rng.choice([tail + block, f" [{flow}]{tail}", f" [{tail}{lines}\n ]"])
    if column == "data":
        flow = rng.choice([True, False, None])
        dumped = yaml.safe_dump(random_json(rng), default_flow_style=flow, width=30)
        return tail + "".join(f"\n  {line}" for line in dumped.splitlines())
    if column in ("rank", "weight", "owned"):
        return " " + {"rank": "7", "weight": "2.5", "owned": "false"}[column] + tail
    header = rng.choice(["|", "|-", ">", ">-"])
    styles = [f" {scalar(rng)}{tail}"] * 3 + [f" {header}{tail}\n  {a}\n\n  {b}"]
    return rng.choice([*styles, f" {a}\n  {b}{tail}", f' "{a}\n  {b}"{tail}', f"\n  {a}"])


class Note:
    """A generated note, as the text before, of and after the entry for `column`."""

    def __init__(self, rng, number):
        self.column = rng.choice(COLUMNS)
        keys = rng.sample([*COLUMNS, "other", "some key"], rng.randint(1, 8))
        self.key = self.column
        parts = [[rng.choice(["", "\ufeff"]) + "---\n", f"table: item\nid: n{number}\n"], [], []]
        for key in keys:
            spelled = rng.choice([key, key.title()])
            entry = rng.choice(["{}:", '"{}":', "{} :"]).format(spelled) + written_value(rng, key)
            side = parts[2 if parts[1] else 0]
            side.append(rng.choice(["", "", "\n", f"# {words(rng)}\n"]))
            if key == self.column:
                self.key, side = spelled, parts[1]
            side.append(entry + "\n")
        parts[2].append(rng.choice(["---", "...", "--- "]))
        parts[2].append(rng.choice(["", "\n", "\nA\n---\nb: 1"]))
        line_end = rng.choice(["\n", "\n", "\r\n", "\r"])
        self.before, self.entry, self.after = ("".join(p).replace("\n", line_end) for p in parts)
        self.text = self.before + self.entry + self.after
        self.line_end = line_end


def read_with_pyyaml(text):
    front = re.split(r"(?:^\ufeff?|(?<=[\r\n]))(?:---|\.\.\.) *(?:[\r\n]|$)", text)[1]
    return yaml.load(front, Loader=yaml.SafeLoader)


def to_sql(value):
    return json.dumps(value) if isinstance(value, (list, dict)) else value


def from_sql(column, value):
    return json.loads(value) if value is not None and column in [*LISTS, "data"] else value


@pytest.mark.parametrize("seed", range(4))
def test_write_changes_that_value_alone(vault, seed):
    rng = random.Random(seed)
    notes = {f"{FOLDER}/n{i}.md": Note(rng, i) for i in range(250)}
    db = open_items(vault, {path: note.text for path, note in notes.items()})
    # Where a value is absent, the comment that has no space after its '#' looks like one.
    others = "SELECT path, message FROM check_table() WHERE message NOT LIKE '''#%: x'' under %'"
    assert db.rows(others) == []

    def read(path, column):
        return from_sql(column, db.value(f"SELECT {column} FROM item WHERE path = ?", path))

    expected = {}
    db.rows("BEGIN")
    for path, note in notes.items():
        values = expected[path] = read_with_pyyaml(note.text)
        old = values.get(note.key)
        assert read(path, note.column) == old, note.text
        new = new_value(rng, note.column, old) if old is None or rng.random() < 0.8 else None
        db.rows(f"UPDATE item SET {note.column} = ? WHERE path = ?", to_sql(new), path)
        values[note.key] = new
        if new is None:
            del values[note.key]
    db.rows("COMMIT")

    for path, note in notes.items():
        text = vault.read(path)
        assert read_with_pyyaml(text) == expected[path], (note.text, text)
        assert read(path, note.column) == expected[path].get(note.key), (note.text, text)
        assert text.startswith(note.before) and text.endswith(note.after), (note.text, text)
        assert set(re.findall(r"\r\n|\r|\n", text)) == {note.line_end}, (note.text, text)
