"""Backing a study up, and restoring it."""

from datetime import timedelta
from pathlib import Path

from blindread.errors import InputError
from blindread.store import backups, events
from blindread.store.file import StudyFile

BACKUP_EVERY = timedelta(hours=1)


def back_up(path: Path) -> Path:
    with StudyFile.open(Path(path)) as study:
        return backups.make(study)


def back_up_if_due(path: Path) -> None:
    """At most once an hour. A pack is too large for this, and its returns are its backups."""
    made = backups.existing(path)
    with StudyFile.open(path) as study:
        if study.is_pack or not study.is_writable:
            return
        last = max(made.values(), default=None)
        if last is None or (events.now() - last > BACKUP_EVERY and events.any_since(study, last)):
            backups.make(study)


def restore(path: Path, backup: Path | None = None) -> Path:
    """Into a new file beside the study, so that nothing newer is lost. By default the latest."""
    path = Path(path)
    if not (backup := backup or next(iter(backups.existing(path)), None)):
        raise InputError(f"{path} has no backups in {backups.folder_of(path)}.")
    restored = path.with_name(f"{path.stem} restored {events.now():%Y-%m-%d %H.%M.%S}.blindread")
    with StudyFile.open(Path(backup)) as source:
        backups.checked_copy(source, restored)
    return restored
