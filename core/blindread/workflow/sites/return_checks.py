"""A return comes from outside: it may hold only what its own pack could have written."""

import hmac
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from blindread.errors import InputError
from blindread.exchange.returns import Cover, Entry, Text, signature
from blindread.store import events, packs, protocols
from blindread.store.events import EventRow, Kind
from blindread.store.file import FileKind, StudyFile
from blindread.study.answer_sheet import MAX_NOTE
from blindread.study.answers import answer_from_json
from blindread.study.decisions import Cause, Consequence
from blindread.study.findings import Finding
from blindread.study.shapes import MAX_VERTICES
from blindread.study.trail import MAX_VIEWS

RESEND = "Ask for it to be sent again."
MOMENT = re.compile(r"[12]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00")
"""The one spelling in which times sort as text."""
exactly = with_config(ConfigDict(extra="forbid", strict=True, allow_inf_nan=False))
Words = Annotated[str, Field(max_length=1000)]


@exactly
class _Shape(TypedDict):
    kind: Literal["line", "polygon", "points", "arrow"]
    image: int
    paths: Annotated[list[Annotated[str, Field(pattern="^[-+.e0-9 ]*$")]], Field(min_length=1)]


@exactly
class _Value(TypedDict):
    value: str | float
    confidence: NotRequired[Literal[1, 2, 3, 4, 5]]
    shapes: NotRequired[list[_Shape]]


@exactly
class _State(TypedDict):
    state: Literal["not assessable", "skipped"]
    reason: NotRequired[Words]
    shapes: NotRequired[list[_Shape]]


_Answer = Annotated[_Value | _State, Field(union_mode="left_to_right")]


@exactly
class _Trail(TypedDict):
    visits: Annotated[list[tuple[float, int, int, int, int, int, int]], Field(max_length=MAX_VIEWS)]
    highest_magnification: float | None
    active_seconds: float


@exactly
class _Reading(TypedDict):
    replaces: Words | None
    protocol: int
    answers: dict[str, _Answer]
    note: Words | None
    trail: _Trail | None


@exactly
class _Failure(TypedDict):
    cause: Words


@exactly
class _Exposure(TypedDict):
    to: Literal["answers", "model output"]
    arm: Words | None


@exactly
class _About(TypedDict):
    finding: Words
    arm: Words


@exactly
class _Opinion(_About):
    answer: _Answer


@exactly
class _Adjudication(_About):
    outcome: _Answer | None
    cause: Cause | None
    consequence: Consequence | None
    rationale: Words
    saw: list[Words]
    revises: list[Words]
    present: list[int]
    dissent: list[int]


OF_ASSIGNMENTS = frozenset({Kind.READING, Kind.SLIDE_FAILURE, Kind.DAMAGED_TILE})
ALLOWED: Mapping[FileKind, Mapping[str, type]] = {
    FileKind.READERS_PACK: {
        Kind.READING: _Reading,
        Kind.SLIDE_FAILURE: _Failure,
        Kind.DAMAGED_TILE: _Failure,
        Kind.EXPOSURE: _Exposure,
    },
    FileKind.ADJUDICATORS_PACK: {
        Kind.ADJUDICATION: _Adjudication,
        Kind.BLIND_OPINION: _Opinion,
        Kind.DEFERRAL: _About,
        Kind.EXPOSURE: _Exposure,
    },
}


def new_entries(
    study: StudyFile, handout: packs.Handout, cover: Cover, entries: Iterable[Entry], file: Path
) -> Iterator[tuple[EventRow, Text | None]]:
    """Those that the study lacks. None may be kept unless the last has passed too."""
    known, sealed_by = packs.known_ids(study, handout.chain), _checker(study, handout)
    for row, text in _intact(cover, entries, handout.key, file):
        if row.id in known:
            continue
        try:
            sealed = sealed_by(row)
        except ValueError as error:
            is_strange = isinstance(error, ValidationError)
            what = "an entry that Blindread never writes" if is_strange else error
            raise InputError(f"{file} is refused, because it holds {what}.") from None
        if sealed != (text and text[0]):
            raise InputError(f"{file} has lost some of its notes. {RESEND}")
        yield row, text


def _intact(
    cover: Cover, entries: Iterable[Entry], key: str, file: Path
) -> Iterator[tuple[EventRow, Text | None]]:
    """One unbroken chain, with its free text, as the holder of the pack's key wrote it."""
    altered = InputError(f"{file} was altered after it was written. {RESEND}")
    if not hmac.compare_digest(cover.signature.encode(), signature(key, cover.head).encode()):
        raise altered
    last = cover.study
    for sequence, (row, text) in enumerate(entries, 1):
        if row[:4] != (events.digest(row[1:]), last, cover.chain, sequence):
            raise altered
        if text and not (events.digest(text[1:]) == text[0] and 0 < len(text[2]) <= MAX_NOTE):
            raise altered
        last = row[0]
        yield EventRow._make(row), text
    if last != cover.head:
        raise altered


def _checker(study: StudyFile, handout: packs.Handout) -> Callable[[EventRow], str | None]:
    """It gives the digest that an event names, or a ValueError if the pack could not write it."""
    readers = {
        kind: TypeAdapter[Any](body).validator.validate_json
        for kind, body in ALLOWED[handout.kind].items()
    }
    versions = {v.number: v.protocol for v in protocols.history(study)}
    findings = {n: {f.name: f for f in protocol.recorded} for n, protocol in versions.items()}
    people, items, work = set(handout.people), set(handout.items), set(handout.assignments)

    def sealed_by(row: EventRow) -> str | None:
        if row.kind not in readers:
            raise ValueError(f"an event of the kind {row.kind!r:.40}")
        body = readers[row.kind](row.body)
        if row.kind in OF_ASSIGNMENTS:
            is_own = row.assignment in work and row.person is None and row.item is None
        else:
            persons = {row.person, *body.get("present", ()), *body.get("dissent", ())}
            is_own = row.assignment is None and row.item in items and persons <= people
        if not is_own:
            raise ValueError("work that was not handed out in that pack")
        if not (MOMENT.fullmatch(row.at) and datetime.fromisoformat(row.at)):
            raise ValueError("a time that is none")
        known = findings.get(body.get("protocol", len(findings)), {})
        answers = body.get("answers", {})
        if "finding" in body:
            answers = {body["finding"]: body.get("outcome") or body.get("answer") or {}}
        for name, answer in answers.items():
            _check_answer(study, row, known.get(name), answer)
        return body.get("note") or body.get("rationale") or None

    return sealed_by


def _check_answer(
    study: StudyFile, row: EventRow, finding: Finding | None, answer: Mapping[str, Any]
) -> None:
    if finding is None:
        raise ValueError("an answer to a finding that the protocol lacks")
    if "value" in answer:
        finding.checked(answer["value"])
    if "shapes" in answer:
        # Before they are parsed, which takes thirty times the room.
        paths = (path for shape in answer["shapes"] for path in shape["paths"])
        if sum(path.count(" ") + 1 for path in paths) > 2 * MAX_VERTICES:
            raise ValueError(f"marks of more than {MAX_VERTICES:,} points")
        try:
            shapes = answer_from_json(answer).shapes
        except ValueError:
            raise ValueError("marks that are no shapes") from None
        # An erased item has no images left to compare with.
        images = packs.images_of(study, row.item, row.assignment)
        if images and any(shape.image >= images for shape in shapes):
            raise ValueError("marks on an image that the item lacks")
