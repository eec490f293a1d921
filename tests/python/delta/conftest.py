"""These tests run in the Python that has delta-rs, on the package as the wheel lays it out."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from support import LIBRARY, ROOT

SITE = tempfile.TemporaryDirectory()
shutil.copytree(ROOT / "packaging/python/datanotes", Path(SITE.name, "datanotes"))
Path(SITE.name, "datanotes/datanotes.so").symlink_to(LIBRARY)
sys.path.insert(0, SITE.name)
os.environ["PYTHONPATH"] = SITE.name


def pytest_unconfigure():
    SITE.cleanup()
