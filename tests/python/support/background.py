"""Keeps something going on beside a test."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def in_background(action, pause=0.0):
    """Repeats `action` on another thread until the block ends, and raises what it raised."""
    stop = threading.Event()

    def repeat():
        action()
        while not stop.wait(pause):
            action()

    with ThreadPoolExecutor(1) as pool:
        repeating = pool.submit(repeat)
        try:
            yield
        finally:
            stop.set()
            repeating.result()
