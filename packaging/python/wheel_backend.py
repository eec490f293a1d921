"""Builds the wheel for pip (PEP 517) from the standard library alone, so that it works offline."""

import base64
import hashlib
import subprocess
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path

PACKAGE = Path(__file__).resolve().with_name("datanotes")
ROOT = PACKAGE.parents[2]


def library() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        staged = Path(folder, "datanotes.so")
        subprocess.run([ROOT / "dev", "stage", staged], check=True)
        return staged.read_bytes()


def record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def entry_points(groups: dict[str, dict[str, str]]) -> bytes:
    lines = []
    for group, entries in groups.items():
        lines += [f"[{group}]\n", *(f"{name} = {target}\n" for name, target in entries.items())]
    return "".join(lines).encode()


def extras(groups: dict[str, list[str]]) -> str:
    lines = []
    for extra, requirements in groups.items():
        lines.append(f"Provides-Extra: {extra}\n")
        lines += [f'Requires-Dist: {each}; extra == "{extra}"\n' for each in requirements]
    return "".join(lines)


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    release = f"{project['name'].replace('-', '_')}-{project['version']}"
    tag = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
    info = f"{release}.dist-info"
    files = {
        **{
            path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
            for path in sorted(PACKAGE.rglob("*.py"))
        },
        "datanotes/py.typed": b"",
        "datanotes/datanotes.so": library(),
        f"{info}/METADATA": (
            f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {project['version']}\n"
            f"Summary: {project['description']}\nRequires-Python: {project['requires-python']}\n"
            + extras(project["optional-dependencies"])
        ).encode(),
        f"{info}/entry_points.txt": entry_points(project["entry-points"]),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    records = "".join(record(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{records}{info}/RECORD,,\n".encode()
    path = Path(wheel_directory, f"{release}-{tag}.whl")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return path.name
