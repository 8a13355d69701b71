"""Checking a study, backing it up, restoring it, and erasing from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from blindread.errors import BlindreadError, InputError
from blindread.progress import Progress, unwatched
from blindread.slides.facts import inspect_slide
from blindread.store import audit_trail, backups, erasure, events, slide_links, verification
from blindread.store.file import StudyFile
from blindread.workflow import access
from blindread.workflow.access import as_coordinator
from blindread.workflow.sources import looking_at

BACKUP_EVERY = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Verified:
    events: int
    chains: int
    slides: int
    receipt: str

    def __str__(self) -> str:
        return (
            f"All is in order. Events: {self.events:,}. Chains: {self.chains:,}. "
            f"Slides: {self.slides:,}.\nReceipt: {self.receipt}"
        )


def check(path: Path, receipts: Sequence[str] = (), progress: Progress = unwatched) -> Verified:
    """The file, its chains, any receipts given earlier, and the slides. It changes nothing."""
    with StudyFile.open(Path(path)) as study:
        progress(0, 1, "Checking the record")
        if problems := [f"{path}: {problem}" for problem in verification.problems(study)]:
            raise InputError(*problems, "Go back to a backup that passes this check.")
        problems += [
            f"{path} does not hold the event {receipt}. It has lost events since that receipt "
            "was given, or the receipt is another study's or mistyped."
            for receipt in verification.lacking(
                study, ["".join(r.split()).lower() for r in receipts]
            )
        ]
        heads, is_locked = events.chain_heads(study), access.is_locked(study)
        slides = [] if study.is_pack else slide_links.links(study)
    for done, slide in enumerate(slides):
        progress(done, len(slides), "Checking the slides")
        if problem := _slide_problem(slide.path, slide.fingerprint):
            veiled = f"Slide {done + 1} is missing or changed. The passphrase shows which."
            problems.append(veiled if is_locked else problem)
    if problems:
        raise InputError(*problems)
    receipt = heads[0][2] if heads else "none yet"
    return Verified(sum(length for _, length, _ in heads), len(heads), len(slides), receipt)


def trail(path: Path) -> list[audit_trail.Entry]:
    with as_coordinator(Path(path)) as study:
        return audit_trail.entries(study)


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


def _slide_problem(slide: Path, fingerprint: str) -> str | None:
    try:
        same = inspect_slide(slide).fingerprint == fingerprint
    except InputError as error:
        return str(error)
    return (
        None if same else f"{slide} is not the slide that the study was made with. Put that back."
    )
