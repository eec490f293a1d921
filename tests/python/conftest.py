"""Fixtures that keep every test away from the user's own notes and store."""

import os

import pytest
from control import Control
from function_reference import SAMPLE_VAULT
from support import Vault


@pytest.fixture(scope="session")
def control_folder(tmp_path_factory):
    """One for the whole process, since the library reads its name once."""
    return tmp_path_factory.mktemp("control")


@pytest.fixture
def control(control_folder):
    """Sets the clock and holds pause points, in this process and in those that it starts."""
    made = Control(control_folder)
    yield made
    made.reset()


@pytest.fixture(autouse=True)
def store_home(tmp_path, monkeypatch, control_folder):
    """The test's own $DATANOTES_HOME. It has its own $HOME and working directory too."""
    for name in list(os.environ):
        if name.startswith(("DATANOTES_", "XDG_")) and name != "DATANOTES_LIBRARY":
            monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATANOTES_HOME", str(tmp_path / "stores"))
    monkeypatch.setenv("DATANOTES_TEST_CONTROL", str(control_folder))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "stores"


@pytest.fixture
def make_vault(tmp_path):
    """Makes an empty vault of the given name."""
    vaults = []

    def make(name):
        vaults.append(Vault(tmp_path / name))
        return vaults[-1]

    yield make
    for made in vaults:
        made.close()


@pytest.fixture
def vault(make_vault):
    return make_vault("vault")


@pytest.fixture
def db(vault):
    """A connection in autocommit mode on `vault`, opened while it is empty."""
    return vault.connect()


@pytest.fixture
def sample_vault(vault):
    """`vault` as the function reference has it: two films in versions 0 to 3, and two books."""
    vault.shell(SAMPLE_VAULT)
    return vault


@pytest.fixture
def published(sample_vault, tmp_path):
    """A database file, outside the vault, in which `sample_vault` is published."""
    sample_vault.shell("SELECT datanotes_publish();", database=tmp_path / "films.db")
    return tmp_path / "films.db"
