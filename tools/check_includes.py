"""Checks that includes point down the layers, never up, and that vault/ knows no SQLite."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

# From the top down. A file may include its own folder and those after it.
LAYERS = [
    "extension",
    "functions",
    "vtab",
    "journal",
    "journal/feed",
    "journal/operations",
    "journal/capture",
    "journal/commit",
    "journal/rules",
    "journal/snapshot",
    "journal/store",
    "vault/filter",
    "vault/schema",
    "vault/note",
    "vault/markdown",
    "vault/yaml",
    "vault/files",
    "vault",
]
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def layer_of(path: PurePath) -> str | None:
    """The layer that a file lies in or below. Each folder of a split layer needs its own place."""
    folders = path.parent.parts
    name = "/".join(folders[: 2 if folders[:1] in (("journal",), ("vault",)) else 1])
    return name if name in LAYERS else None


def fault(folder: str, header: str, ours: bool) -> str | None:
    """What is wrong with a file of `folder` including `header`, if anything."""
    if folder.startswith("vault") and "sqlite" in header:
        return "vault/ must not know SQLite"
    if not ours or header.endswith(".inc"):
        return None
    target = layer_of(PurePath(header))
    if target is None or ".." in header:
        return "name a header by its path from the top of the repository"
    if LAYERS.index(target) < LAYERS.index(folder):
        return f"{folder}/ lies below {target}/"
    return None


def faults(root: Path) -> Iterator[str]:
    tops = [root / layer for layer in LAYERS if "/" not in layer]
    for path in sorted(p for top in tops for p in top.rglob("*") if p.suffix in (".h", ".cc")):
        name = path.relative_to(root)
        layer = layer_of(name)
        if layer is None:
            yield f"{name}: give its folder a place in LAYERS"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if match and (reason := fault(layer, match[2], ours=match[1] == '"')):
                yield f"{name}:{number}: includes {match[2]}, but {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parents[1])) or None)
