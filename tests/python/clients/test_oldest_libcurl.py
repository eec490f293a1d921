"""Webhooks work with the oldest libcurl that we serve."""

import pytest
from support.main_job import TOOLS
from support.receiver import Receiver


def test_it_delivers(sample_vault):
    libraries = (TOOLS / "oldest-curl/lib").resolve()
    if not libraries.exists():
        pytest.skip("it comes from conda-forge, and there is no micromamba")
    receiver = Receiver()
    receiver.start()
    try:
        lines = sample_vault.shell(
            f"SELECT create_webhook('{receiver.url}');\n"
            "INSERT INTO film(title) VALUES ('Faust');\n"
            ".shell grep -m 1 libcurl /proc/$PPID/maps\n",
            env={"LD_LIBRARY_PATH": str(libraries)},
        )
    finally:
        receiver.stop()
    assert str(libraries) in "".join(lines)
    assert [event["kind"] for event in receiver.requests[0].json["events"]] == ["insert"]
