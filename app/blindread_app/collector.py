"""Keeping Python's collector of cycles from holding up the windows."""

import gc

_FULL = 2


def keep_collections_short() -> None:
    """A full collection stops every thread while it walks all that is alive: 0.1 s for the modules
    alone. So what survives one is never walked again. It is still freed when nothing refers to it,
    unless it is part of a cycle.
    """
    gc.callbacks.append(_freeze_survivors)


def _freeze_survivors(phase: str, collection: dict[str, int]) -> None:
    if phase == "stop" and collection["generation"] == _FULL:
        gc.freeze()
