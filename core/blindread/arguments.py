"""What callers pass from Python, in the form that the code needs."""

from collections.abc import Iterable
from os import PathLike
from typing import TypeVar, cast

_One = TypeVar("_One")


def several(given: Iterable[_One]) -> tuple[_One, ...]:
    """A lone name or path is a list of one, and not of its letters."""
    return (cast(_One, given),) if isinstance(given, str | PathLike) else tuple(given)
