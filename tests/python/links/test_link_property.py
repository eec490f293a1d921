"""Random moves in generated vaults, judged by a reading of links that is the test's own."""

import json
import posixpath
import random
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

import pytest

pytestmark = pytest.mark.heavy

FOLDERS = ["", "p/", "q/", "p/q/", "q/p/", "long way/", "p/É/"]
NAMES = ["a", "B", "c d", "Maße", "it's", "x [1]", "50% (é)", "R&D", "v1.2"]

# `@` stands for a target. Each form is a kind of link, how it is quoted, and the text around it.
PROSE = [
    ("wiki", "[[@]]"),
    ("wiki", "![[@#Head|alias]]"),
    ("wiki", "$5 for [[@|it]], or $6"),
    ("url", "[text](@)"),
    ("url", '![alt](<@#part> "title")'),
    ("html", '<img width="2" src="@">'),
    ("html", "<a href='@#top'>here</a>"),
]
BLOCKS = PROSE + [
    ("url", "[label]: @"),
    ("wiki", "- item\n\t- [[@]]"),
    ("wiki", "| a | b |\n|-|-|\n| ` | [[@\\|c]] |\n| `d` | e |"),
    ("html", '> <div>\n> <img\n>   src="@">\n> </div>'),
]
ENTRIES = [
    ("wiki", '"', '"[[@]]"'),
    ("wiki", "'", "'see [[@|it]], twice'  # why"),
    ("url", '"', '"\\u00e9 \\"[t](@)\\""'),
    ("wiki", '"', '\n  deep:\n    - {k: "[[@]]"}'),
    ("url", "", "|\n  first\n  [t](@)"),
]
NO_LINKS = ["`[[@]]`", "```\n[[@]]\n```", "Run:\n\n    [[@]]", "$$\n[[@]]\n\n$$", "<!-- [[@]] -->"]
TIED = "any of several files"


def find(files, holder, kind, target):
    """The path that Obsidian opens; for HTML, that a browser opens if it can."""
    folder = posixpath.dirname(holder)
    by_key = {path.lower(): path for path in files}
    for wanted in (target.lower(), target.lower() + ".md"):
        relative = posixpath.normpath(posixpath.join(folder.lower(), wanted))
        if wanted.startswith(("./", "../")) or (kind == "html" and relative in by_key):
            found = [relative]
        elif wanted.startswith("/") or kind == "path" or wanted in by_key:
            found = [wanted.lstrip("/")]
        else:
            found = [key for key in by_key if key.endswith("/" + wanted)]
            found = [key for key in found if key.startswith(folder.lower() + "/")] or found
            found = [key for key in found if len(key) == min(map(len, found))]
        if len(found) > 1:
            return TIED
        if found and found[0] in by_key:
            return by_key[found[0]]
    return None


def browse(holder, target):
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(holder), target))[1:]


@dataclass
class Slot:
    kind: str
    quote: str
    target: str

    def written(self):
        text = quote(self.target) if self.kind in ("url", "html") else self.target
        return text.replace("'", "''") if self.quote == "'" else text

    def read(self, text):
        text = text.replace("''", "'") if self.quote == "'" else text
        self.target = unquote(text) if self.kind in ("url", "html") else text


class File:
    """Fixed text with slots for targets."""

    def __init__(self, rng, path, paths):
        self.rng, self.path, self.paths = rng, path, paths
        self.slots = []
        make = {".canvas": self.canvas, ".base": self.base, ".png": str}
        self.template = make.get(posixpath.splitext(path)[1], self.markdown)()

    def slot(self, kind, quote_mark=""):
        path = self.rng.choice([*self.paths, "gone.md"])
        relative = posixpath.relpath(path, posixpath.dirname(self.path) or ".")
        ending = "/".join(path.split("/")[-self.rng.randint(1, 2) :])
        dotted = relative if relative.startswith("..") else "./" + relative
        target = self.rng.choice([path, "/" + path, relative, dotted, ending, ending.lower()])
        if kind == "wiki" and self.rng.random() < 0.8:
            target = target.removesuffix(".md")
        self.slots.append(Slot(kind, quote_mark, path if kind == "path" else target))

    def forms(self, forms, count):
        for kind, *quote_mark, text in self.rng.choices(forms, k=count):
            self.slot(kind, *quote_mark)
            yield text

    def markdown(self):
        front = "".join(f"k{i}: {text}\n" for i, text in enumerate(self.forms(ENTRIES, 3)))
        decoys = NO_LINKS if self.path.endswith(".md") else NO_LINKS[:2]
        body = "".join(
            f"{text}\n\nEnd.\n\n{self.rng.choice(decoys).replace('@', self.rng.choice(NAMES))}\n\n"
            for text in self.forms(BLOCKS, 6)
        )
        return f"---\n{front}---\n{body}".replace("\n", self.rng.choice(["\n", "\r\n"]))

    def canvas(self):
        nodes = [{"type": "file", "file": text} for text in self.forms([("path", "@")], 3)]
        nodes += [{"type": "text", "text": "é\n" + text} for text in self.forms(PROSE, 4)]
        return json.dumps({"nodes": nodes, "edges": [{"label": "a.md"}]}, indent="\t")

    def base(self):
        forms = [("wiki", "", 'up == link("@")'), ("wiki", "'", "'!file.hasLink(\"@\")'")]
        lines = [f'    - {text}  # link("a")\n' for text in self.forms(forms, 4)]
        return "filters:\n  and:\n" + "".join(lines)

    def text(self):
        first, *rest = self.template.split("@")
        return first + "".join(s.written() + text for s, text in zip(self.slots, rest, strict=True))

    def read(self, text):
        match = re.fullmatch("([^\r\n]+?)".join(map(re.escape, self.template.split("@"))), text)
        assert match, f"more than targets changed in {self.path}:\n{self.template}\n{text}"
        for slot, written in zip(self.slots, match.groups(), strict=True):
            slot.read(written)


def meanings(files):
    """For each link, the File that it names, whether a browser finds that too, and its target."""
    by_path = {file.path: file for file in files}
    for file in files:
        for slot in file.slots:
            path = find(by_path, file.path, slot.kind, slot.target)
            browsed = slot.kind in ("url", "html") and browse(file.path, slot.target) == path
            yield by_path.get(path, path), browsed, slot.target


@pytest.mark.parametrize("seed", range(4))
def test_moves_keep_every_link_and_every_other_byte(vault, seed):
    rng = random.Random(seed)
    places = [folder + name + ".md" for folder in FOLDERS for name in NAMES]
    paths = rng.sample(places, 16)
    others = ["i.png", "i.png", "b.canvas", "b.base", "m.markdown", "m.mdx"]
    paths += [folder + name for folder, name in zip(rng.sample(FOLDERS, 6), others, strict=True)]
    files = [File(rng, path, paths) for path in paths]
    for file in files:
        vault.write(file.path, file.text())
    db = vault.connect()

    for _ in range(20):
        before = list(meanings(files))
        taken = {file.path for file in files}
        file, path = rng.choice(files[:16]), rng.choice([p for p in places if p not in taken])
        db.rows("UPDATE list_notes SET path = ? WHERE path = ?", path, file.path)
        move, file.path = (file.path, path), path

        on_disk = vault.files()
        assert sorted(on_disk) == sorted(file.path for file in files)
        for file in files:
            file.read(on_disk[file.path].decode())
        for (named, browsed, old), (names, browses, new) in zip(
            before, meanings(files), strict=True
        ):
            if named is None:
                assert new == old, move
            elif named is not TIED:
                assert names is named and browses >= browsed, (move, old, new)
