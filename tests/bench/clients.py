"""A real client in a process of its own, which runs the statements that it is sent."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Self

from .lab import HERE, LIBRARY, SHELL

# The last two read a JSON list of statements a line, fetch every row, and print an empty line.
CLIENTS = {
    "shell": [*SHELL, "-cmd", f".output {os.devnull}"],
    "python": [sys.executable, str(HERE / "python_client.py"), LIBRARY],
    "node": ["node", str(HERE / "node_client.js"), LIBRARY],
}


class Client:
    def __init__(self, kind: str, vault: Path, database: Path | str = ":memory:") -> None:
        self.kind = kind
        self.process = subprocess.Popen(
            [*CLIENTS[kind], database],
            env=os.environ | {"DATANOTES_VAULT": str(vault)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def send(self, statements: list[str]) -> None:
        assert self.process.stdin
        request = json.dumps(statements)
        if self.kind == "shell":
            request = ";\n".join([*statements, f".output\n.print\n.output {os.devnull}"])
        print(request, file=self.process.stdin, flush=True)

    def wait(self) -> None:
        assert self.process.stdout
        if not self.process.stdout.readline():
            raise SystemExit(f"the {self.kind} client failed")

    def run(self, statements: list[str]) -> None:
        self.send(statements)
        self.wait()

    def peak_memory(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024
