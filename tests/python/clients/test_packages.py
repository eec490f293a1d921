"""Each package, installed outside the checkout, runs the main job."""

import json
import os
import shutil
import sys
import tomllib

import pytest
from support import LIBRARY, ROOT, put_in_git, run
from support.main_job import NODE_CLIENT, PYTHON_CLIENT, SCRIPT, STATEMENTS, check


def package(suffix):
    [path] = (LIBRARY.parent / "packages").glob(f"*{suffix}")
    return path


@pytest.fixture
def git_url(tmp_path):
    """A repository of the checkout. Installing from it takes $DATANOTES_LIBRARY, not a new build."""
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".git", "build*"))
    put_in_git(source)
    return f"git+file://{source}"


def check_bare_load(vault, root):
    environment = os.environ | {"LD_LIBRARY_PATH": f"{root}/usr/lib"}
    output = run("sqlite3", input=f".load datanotes\n{SCRIPT}", cwd=vault, env=environment)
    check(vault, output.splitlines())


def test_deb(sample_vault, tmp_path):
    run("dpkg-deb", "--extract", package(".deb"), tmp_path / "root")
    check_bare_load(sample_vault, tmp_path / "root")
    assert "libyaml-0-2" in run("dpkg-deb", "--field", package(".deb"), "Depends")


def test_install(sample_vault, tmp_path):
    run(
        "cmake", "--install", LIBRARY.parent, "--strip", env=os.environ | {"DESTDIR": str(tmp_path)}
    )
    check_bare_load(sample_vault, tmp_path)


@pytest.mark.parametrize("origin", ["file", "git"])
def test_wheel(sample_vault, tmp_path, request, origin):
    source = package(".whl") if origin == "file" else request.getfixturevalue("git_url")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-index", source)
    client = PYTHON_CLIENT.format(load="import datanotes; datanotes.load(db)")
    # In the vault, whose own folder `datanotes` must not hide the package.
    output = run(tmp_path / "venv/bin/python", "-c", client, *STATEMENTS, cwd=sample_vault)
    check(sample_vault, output.splitlines())


@pytest.mark.parametrize("origin", ["file", "git"])
def test_npm_package(sample_vault, tmp_path, request, origin):
    source = package(".tgz") if origin == "file" else request.getfixturevalue("git_url")
    offline = {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
    run("npm", "install", "--no-audit", "--prefix", tmp_path, source, env=os.environ | offline)
    client = NODE_CLIENT.format(load="require('datanotes-sqlite').load(db)")
    check(sample_vault, run("node", "-e", client, *STATEMENTS, cwd=sample_vault).splitlines())


def test_packages_and_library_agree_on_the_version(db):
    version = db.value("SELECT datanotes_version()")
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == version
    assert json.loads((ROOT / "package.json").read_text())["version"] == version
    assert run("dpkg-deb", "--field", package(".deb"), "Version").strip() == version
