"""Letting go of what a deleted widget held."""

from PySide6.QtCore import QObject


def free_when_deleted(owner: QObject) -> None:
    """For one that holds much and is part of a cycle, which `interpreter.py` may freeze."""
    owner.destroyed.connect(vars(owner).clear)
