"""Keeps a Delta Lake table in step with a table of a vault, with a commit for each version.

It needs the extra `delta`: pip install 'datanotes-sqlite[delta]'.
"""

from datanotes.delta.errors import MirrorError
from datanotes.delta.follow import mirror

__all__ = ["MirrorError", "mirror"]
