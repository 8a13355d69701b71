"""Taking returns and packs into their study, in any order and any number of times."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from blindread.bulk import in_bulk
from blindread.errors import BlindreadError, InputError
from blindread.exchange.returns import Return, read_return
from blindread.files import RETURN_SUFFIX
from blindread.progress import Progress, unwatched
from blindread.store import erasure, packs, readings
from blindread.store.events import EventRow, Kind
from blindread.store.file import StudyFile, is_study
from blindread.workflow import return_checks
from blindread.workflow.access import as_coordinator
from blindread.workflow.sending import return_of

RESEND = "Ask for it to be sent again."


@dataclass(frozen=True, slots=True)
class Collected:
    readings: int
    decisions: int
    set_aside: int
    """In the whole study: assignments that wait for the coordinator to choose."""

    def __str__(self) -> str:
        news = f"New readings: {self.readings:,}. New decisions: {self.decisions:,}."
        if not self.set_aside:
            return news
        return (
            f"{news} Answered differently in two places, and set aside until you choose: "
            f"{self.set_aside:,}."
        )


@in_bulk()
def collect(path: Path, files: Sequence[Path], progress: Progress = unwatched) -> Collected:
    """All or nothing: if any file is refused, the study stays as it was."""
    with as_coordinator(Path(path)) as study:
        handouts = {chain: state.handout for chain, state in packs.handouts(study).items()}
        accepted, problems = [], []
        for done, file in enumerate(files):
            progress(done, len(files) + 1, "Checking what came back")
            try:
                accepted.append(_checked(study, handouts, Path(file)))
            except BlindreadError as error:
                problems.append(str(error))
        if problems:
            raise InputError(*problems)
        progress(len(files), len(files) + 1, "Writing it into the study")
        kinds: Counter[str] = Counter()
        with study.writing():
            for chain, rows, texts in accepted:
                known = packs.known_ids(study, chain)
                if new := [row for row in rows if row.id not in known]:
                    packs.merge(study, chain, new, texts)
                    kinds.update(row.kind for row in new)
            erasure.erase_texts_of_erased_items(study)
        return Collected(kinds[Kind.READING], kinds[Kind.ADJUDICATION], len(readings.rivals(study)))


class Inbox:
    """A folder that returns arrive in. Each is taken on its own, and again when it changes."""

    def __init__(self, path: Path, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Give the one that returns arrive in.")
        self._path, self._folder = path, folder
        self._tried: dict[Path, tuple[int, int]] = {}

    def look(self) -> list[str]:
        """A line on each return that is new. One that is still arriving is refused, and retried."""
        lines = []
        for file, stamp in _stamped(self._folder.rglob(f"*{RETURN_SUFFIX}")):
            if self._tried.get(file) != stamp:
                try:
                    lines.append(f"{file.name}: {collect(self._path, [file])}")
                except InputError as error:
                    lines.append(str(error))
                self._tried[file] = stamp
        return lines


def _stamped(files: Iterable[Path]) -> Iterable[tuple[Path, tuple[int, int]]]:
    for file in sorted(files):
        if file.is_file() and not file.name.startswith("."):
            status = file.stat()
            yield file, (status.st_size, status.st_mtime_ns)


def _checked(
    study: StudyFile, handouts: Mapping[str, packs.Handout], file: Path
) -> tuple[str, list[EventRow], list[tuple[str, str, str]]]:
    """The file's chain, and those of its events and texts that the study lacks."""
    given = _read(file)
    if given.study != study.id:
        raise InputError(f"{file} belongs to another study. Collect it into that one.")
    if (handout := handouts.get(given.chain)) is None:
        raise InputError(
            f"{file} is from a pack that this file did not hand out. Collect it into the copy of "
            "the study that did."
        )
    rows = list(map(EventRow._make, given.events))
    if not return_checks.is_intact(given, rows, handout.key):
        raise InputError(f"{file} was altered after it was written. {RESEND}")
    known = packs.known_ids(study, given.chain)
    new = [row for row in rows if row.id not in known]
    try:
        named = set(return_checks.sealed_texts(study, handout, new))
    except ValueError as error:
        what = (
            "an entry that Blindread never writes" if isinstance(error, ValidationError) else error
        )
        raise InputError(f"{file} is refused, because it holds {what}.") from None
    if len(texts := {text for text in given.texts if text[0] in named}) < len(named):
        raise InputError(f"{file} has lost some of its notes. {RESEND}")
    return given.chain, new, list(texts)


def _read(file: Path) -> Return:
    if not is_study(file):
        return read_return(file)
    with StudyFile.open(file) as pack:
        return return_of(pack)
