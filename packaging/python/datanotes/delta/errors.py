class MirrorError(Exception):
    """The mirror cannot go on. The Delta table is still right, as of its last commit."""
