"""Copies of a study in a folder beside it, each checked before an older one makes way."""

from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from blindread.errors import BlindreadError
from blindread.files import STUDY_SUFFIX, made_folder, written_whole
from blindread.store import events, verification
from blindread.store.file import StudyFile, connect, explaining

KEPT_LATEST, KEPT_DAYS = 5, 7
"""The latest few are kept, and the last one of each of the latest few days that have one."""
MOMENT = "%Y-%m-%d %H.%M.%S.%f UTC"


def folder_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.backups")


def existing(path: Path) -> dict[Path, datetime]:
    """Newest first."""
    names = sorted(folder_of(path).glob(f"????-??-?? ??.??.??.?????? UTC{STUDY_SUFFIX}"))
    return {each: datetime.strptime(each.stem, MOMENT).replace(tzinfo=UTC) for each in names[::-1]}


def make(study: StudyFile) -> Path:
    target = made_folder(folder_of(study.path)) / f"{events.now():{MOMENT}}{STUDY_SUFFIX}"
    checked_copy(study, target)
    made = existing(study.path)
    last_of_day = {at.date(): path for path, at in reversed(made.items())}
    for path in made.keys() - {*list(made)[:KEPT_LATEST], *list(last_of_day.values())[-KEPT_DAYS:]}:
        with suppress(OSError):  # Windows keeps one that is open. The next backup tries again.
            path.unlink()
    return target


def checked_copy(study: StudyFile, target: Path) -> None:
    with written_whole(target) as partial:
        with closing(connect(partial)) as copy, explaining(study.path):
            study.connection.backup(copy)
        with StudyFile.open(partial) as copied:
            if found := verification.problems(copied):
                raise BlindreadError(
                    f"{study.path} failed its check, so it was not copied. {found[0]}"
                )
