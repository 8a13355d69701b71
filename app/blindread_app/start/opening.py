"""Which window a file opens in. Each is imported only if it is the one."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from PySide6.QtWidgets import QWidget

from blindread.errors import BlindreadError, InputError
from blindread.files import RETURN_SUFFIX
from blindread.store import backups, protocols
from blindread.store.file import FileKind, StoreError, StudyFile, is_study

_FOR_TABLES = "blindread_app.results.table_window:TableWindow"
_BY_KIND = {
    FileKind.STUDY: "blindread_app.coordinator.window:CoordinatorWindow",
    FileKind.READERS_PACK: "blindread_app.reading.entrance:reading_entrance",
    FileKind.ADJUDICATORS_PACK: "blindread_app.adjudication.entrance:adjudication_entrance",
}


def window_for(path: Path) -> QWidget:
    try:
        return _maker(path)(path)
    except StoreError as error:
        if not backups.existing(path):
            raise
        from blindread_app.coordinator.restoring import restore_prompt

        return restore_prompt(None, path, str(error))


def prepare_window_for(path: Path) -> None:
    """The slow part of `window_for`, which another thread can do ahead of it."""
    with suppress(BlindreadError):
        _maker(path)


def _maker(path: Path) -> Callable[[Path], QWidget]:
    if path.suffix.lower() == RETURN_SUFFIX:
        raise InputError(f"{path} is a return. Open its study, and collect it on the page Sites.")
    name = _FOR_TABLES
    if is_study(path):
        with StudyFile.open(path) as study:
            name = _BY_KIND[study.kind]
            protocols.current(study)  # The first that is read makes pydantic build its checks.
    return cast(Callable[[Path], QWidget], resolve_name(name))
