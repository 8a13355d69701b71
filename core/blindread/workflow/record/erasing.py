"""Erasing a patient or a note, from the backups too."""

from collections.abc import Callable
from pathlib import Path

from blindread.errors import BlindreadError, InputError
from blindread.store import backups, erasure
from blindread.store.file import StudyFile
from blindread.workflow.access import as_coordinator
from blindread.workflow.sources import looking_at


def notes(path: Path) -> list[erasure.Text]:
    with looking_at(Path(path), "notes") as study:
        return erasure.texts(study)


def erase_patient(path: Path, name: str) -> None:
    with as_coordinator(Path(path)) as study:
        if erasure.patient_id(study, name) is None:
            raise InputError(f'"{name}" is not a patient of this study. Nothing was erased.')
    _erase_everywhere(Path(path), lambda study: erasure.erase_patient(study, name))


def erase_note(path: Path, digest: str) -> None:
    """`digest` may be only the start of one, as long as no other starts so."""
    with as_coordinator(Path(path)) as study:
        found = [text.digest for text in erasure.texts(study) if text.digest.startswith(digest)]
    if len(found) != 1 or not digest:
        raise InputError(f'"{digest}" is not the id of exactly one note. Nothing was erased.')
    _erase_everywhere(Path(path), lambda study: erasure.erase_texts(study, found))


def _erase_everywhere(path: Path, erase: Callable[[StudyFile], None]) -> None:
    """The study comes last, so that after any failure the same erasure can be asked for again."""
    for each in (*backups.existing(path), path):
        try:
            with StudyFile.open(each) as study:
                erase(study)
                erasure.scrub(study)
        except BlindreadError as error:
            hint = "" if each == path else " Mend or delete that backup, and erase again."
            raise BlindreadError(f"The erasure is not finished. {error}{hint}") from error
