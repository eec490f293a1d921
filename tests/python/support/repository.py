"""Git histories, made quickly by `git fast-import`, and what the tests of importing them share."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

from support import git, run

START = int(datetime(2020, 1, 1, tzinfo=UTC).timestamp())
DAY = 86_400
LONG = "".join(f"Line {number} of a note that is mostly the same.\n" for number in range(20))
BOOKS = """SELECT create_table('book', 'rating INT', '{"folder": "Books"}')"""


@dataclass
class Special:
    """A file of another mode than a plain one's: a symlink's target, or a submodule's commit."""

    mode: str
    content: str


def as_bytes(text):
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def data(content):
    return b"data %d\n%s\n" % (len(as_bytes(content)), as_bytes(content))


def quoted(path):
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in as_bytes(path))


class History:
    """Commits a day apart from the first of January 2020, unless they say otherwise."""

    def __init__(self, *changes):
        self._stream = []
        for each in changes:
            self.commit(each)

    def commit(self, changes, subject="Edit", author="test", day=None, branch="main", parents=()):
        """`changes` maps paths to texts, or to None for gone. Gives a name for `parents`."""
        time = START + int(DAY * (len(self._stream) if day is None else day))
        mark = f":{len(self._stream) + 1}"
        lines = [
            as_bytes(f"commit refs/heads/{branch}\nmark {mark}\n"),
            as_bytes(f"author {author} <a@example.invalid> {START} +0000\n"),
            as_bytes(f"committer other <b@example.invalid> {time} +0200\n"),
            data(subject),
        ]
        for word, parent in zip(("from", "merge"), parents, strict=False):
            lines.append(as_bytes(f"{word} {parent}\n"))
        for path, content in changes.items():
            if content is None:
                lines.append(b"D %s\n" % quoted(path))
            elif not isinstance(content, Special):
                lines.append(b"M 100644 inline %s\n%s" % (quoted(path), data(content)))
            elif content.mode == "160000":
                lines.append(b"M 160000 %s %s\n" % (as_bytes(content.content), quoted(path)))
            else:
                mode = as_bytes(content.mode)
                lines.append(b"M %s inline %s\n%s" % (mode, quoted(path), data(content.content)))
        self._stream.append(b"".join(lines))
        return mark

    def check_out(self, folder):
        """Makes `folder` a repository with this history, and the files of its `main`."""
        git(folder, "init", "-b", "main")
        stream = b"".join(self._stream)
        run("git", "fast-import", "--quiet", cwd=folder, input=stream, encoding=None)
        git(folder, "reset", "--quiet", "--hard")
        return folder


def run_import(db, **options):
    return json.loads(db.value("SELECT import_git_history(?)", json.dumps(options)))


def bodies(db, as_of):
    query = "SELECT CAST(path AS BLOB), CAST(body AS BLOB) FROM list_notes(?)"
    return {path.decode(errors="surrogateescape"): body for path, body in db.rows(query, as_of)}


def rated(rating, body=LONG):
    return f"---\nrating: {rating}\n---\n{body}"
