"""Real file systems of a test's own, below its temporary folder."""

import contextlib
import os
import subprocess
import textwrap

import pytest

from support import Vault, run, run_python

PRELUDE = """
import os, sys
from pathlib import Path
import pytest
from support import films
from support.films import FOLDER, events, note, operations, path, ratings
from support.store import store_path
from support import Vault, connect, run

os.chdir(sys.argv[1])
"""


def own_namespace(setup="true"):
    """A wrapper that runs a command as root of new user and mount namespaces, after `setup`."""
    unshare = ["unshare", "--user", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], check=False).returncode != 0:
        pytest.skip("user namespaces are not available")
    return [*unshare, "sh", "-c", f'{setup} && exec "$@"', "-"]


def run_with_own_mounts(script, folder):
    """Runs Python in `folder`. What it mounts is its own, and ends with it."""
    run_python(PRELUDE + textwrap.dedent(script), folder, wrapper=own_namespace())


@contextlib.contextmanager
def vault_on_exfat(folder):
    """An empty vault on a disk that ignores case, has no hard links, and keeps coarse times."""
    if not all(os.access(device, os.W_OK) for device in ("/dev/fuse", "/dev/loop-control")):
        pytest.skip("mounting an image needs FUSE and a loop device")
    tools = {"env": {"PATH": os.environ["PATH"] + ":/usr/sbin"}}
    image, top = folder / "exfat.img", folder / "exfat"
    top.mkdir()
    run("truncate", "--size=64M", image, **tools)
    run("mkfs.exfat", image, **tools)
    with contextlib.ExitStack() as undo:
        undo.callback(image.unlink)
        device = run("losetup", "--find", "--show", image, **tools).strip()
        undo.callback(run, "losetup", "--detach", device, **tools)
        run("mount.exfat-fuse", device, top, **tools)
        undo.callback(run, "umount", "--lazy", top, **tools)
        yield undo.enter_context(contextlib.closing(Vault(top / "vault")))
