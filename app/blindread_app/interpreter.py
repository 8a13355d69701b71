"""Keeping Python itself from holding up the windows."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from blindread.bulk import in_bulk

_TURN_SECONDS = 0.00005
_FULL_COLLECTION = 2
_MOST_WALKED = 20_000
_MOST_NEW = 100_000
"""Only work `in_bulk` leaves so many objects for one collection, and they form no cycles."""


@contextmanager
def starting() -> Iterator[None]:
    """Around the importing and building of the first window."""
    # Blindread uses none, and to look for them pydantic reads a file of every installed package.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
    with in_bulk():
        yield
        gc.freeze()  # Most of it is modules, which stay, and need never be walked again.


def keep_pauses_short() -> None:
    # A new page calls into Python hundreds of times, and each waits out a busy thread's turn.
    sys.setswitchinterval(_TURN_SECONDS)
    # A full collection stops every thread while it walks all that is alive: 0.1 s for the modules
    # alone. So they come sooner, and a crowd that has survived one is not walked again.
    gc.set_threshold(3000, 1, 1)
    gc.callbacks.append(_freeze_a_crowd)


def _freeze_a_crowd(phase: str, collection: dict[str, int]) -> None:
    """A frozen object is still freed when nothing refers to it, unless it is part of a cycle."""
    has_ended = phase == "stop" and collection["generation"] == _FULL_COLLECTION
    follows_bulk = phase == "start" and gc.get_count()[0] > _MOST_NEW
    if follows_bulk or (has_ended and len(gc.get_objects()) > _MOST_WALKED):
        gc.freeze()
