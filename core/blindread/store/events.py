"""The record: hash-chained events, and the free text that they seal without holding it."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from pydantic_core import to_json

from blindread.store.file import Parameter, StudyFile

COLUMNS = "previous, chain, sequence, kind, at, person, assignment, item, body"
ERASED = "[erased]"
ASIDE = "aside "
_ROWS_AT_ONCE = 10_000
_COMPACT = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


class Kind(StrEnum):
    PROTOCOL = "protocol"
    ASSIGNED = "assigned"
    WITHDRAWAL = "withdrawal"
    LABELS = "labels"
    ACCESS = "access"
    READING = "reading"
    SLIDE_FAILURE = "slide failure"
    DAMAGED_TILE = "damaged tile"
    EXPOSURE = "exposure"
    ADJUDICATION = "adjudication"
    DEFERRAL = "deferral"
    BLIND_OPINION = "blind opinion"
    LOOK = "look"
    PERSON = "person"
    ITEMS = "items"
    SLIDES = "slides"
    HANDOUT = "handout"
    COLLECTION = "collection"
    CHOICE = "choice"
    ERASURE = "erasure"


@dataclass(frozen=True, slots=True)
class Act:
    """Something to record. Its body holds no name and no free text: see `seal`."""

    kind: Kind
    body: Mapping[str, Any] = field(default_factory=dict)
    person: int | None = None
    assignment: int | None = None
    item: int | None = None


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    at: datetime
    act: Act


class EventRow(NamedTuple):
    """An event as it is stored and sent. Its id is the digest of the rest."""

    id: str
    previous: str
    chain: str
    sequence: int
    kind: str
    at: str
    person: int | None
    assignment: int | None
    item: int | None
    body: str


Encoded = tuple[str, int | None, int | None, int | None, str]
"""An act's kind, person, assignment and item, and its body as JSON."""


def now() -> datetime:
    return datetime.now(UTC)


def compact(value: object) -> str:
    return _COMPACT.encode(value)


def canonical(value: object) -> bytes:
    """Texts, whole numbers and lists of them as they are hashed: JSON in UTF-8, with no spaces."""
    return to_json(value, bytes_mode="hex")  # A damaged file may hold bytes anywhere.


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def digest_of_rows(rows: Sequence[object]) -> str:
    """The same as `digest`, in pieces: one long call would stop every other thread."""
    hashed = hashlib.sha256(b"[")
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        piece = canonical(rows[start : start + _ROWS_AT_ONCE])[1:-1]
        hashed.update(b"," + piece if start else piece)
    hashed.update(b"]")
    return hashed.hexdigest()


def append(study: StudyFile, *acts: Act, aside: bool = False) -> None:
    """Adds to this file's own chain, or to one `aside` that leaves the receipt as it is."""
    encoded = ((a.kind.value, a.person, a.assignment, a.item, compact(a.body)) for a in acts)
    extend(study, ASIDE + study.chain if aside else study.chain, encoded)


def extend(study: StudyFile, chain: str, acts: Iterable[Encoded]) -> None:
    def rows() -> Iterator[Sequence[Parameter]]:
        previous, length = head(study, chain)
        at = now().isoformat(timespec="microseconds")
        for sequence, (kind, person, assignment, item, body) in enumerate(acts, length + 1):
            row = previous, chain, sequence, kind, at, person, assignment, item, body
            previous = digest(row)
            yield previous, *row

    with study.writing():
        insert(study, rows())


def head(study: StudyFile, chain: str) -> tuple[str, int]:
    """What the next event of a chain follows, and the chain's length."""
    last = "SELECT id, sequence FROM event WHERE chain = ? ORDER BY sequence DESC LIMIT 1"
    return next(iter(study.rows(last, chain)), (study.id, 0))


def insert(study: StudyFile, rows: Iterable[Sequence[Parameter]]) -> None:
    """Each has the fields of an `EventRow`."""
    study.insert(f"event (id, {COLUMNS})", rows)


def chains(study: StudyFile) -> list[str]:
    return [chain for [chain] in study.rows("SELECT DISTINCT chain FROM event ORDER BY chain")]


def any_since(study: StudyFile, moment: datetime) -> bool:
    last = study.value("SELECT at FROM event ORDER BY arrival DESC LIMIT 1")
    return bool(last) and datetime.fromisoformat(last) > moment


def place(study: StudyFile, chain: str) -> str:
    """Where a chain was written, in words."""
    return "study" if chain.endswith(study.chain) else f"pack {chain[-6:]}"


def chain_rows(study: StudyFile, chain: str) -> Iterator[EventRow]:
    own = f"SELECT id, {COLUMNS} FROM event WHERE chain = ? ORDER BY sequence, id"
    return map(EventRow._make, study.each(own, chain))


def first_break(rows: Iterable[EventRow], study_id: str) -> EventRow | None:
    """The first event that was altered, or whose predecessor is not there. A chain may fork."""
    places = {study_id: 0}
    for row in rows:
        if digest(row[1:]) != row.id or places.get(row.previous) != row.sequence - 1:
            return row
        places[row.id] = row.sequence
    return None


def of_kind(study: StudyFile, *kinds: Kind, item: int | None = None) -> list[Event]:
    """Oldest first, in an order that does not depend on how they reached this file."""
    about = "" if item is None else f"AND item = {item:d}"
    rows = study.rows(
        f"""SELECT id, at, kind, body, person, assignment, item FROM (
               -- A clock that was set back must not reorder one chain.
               SELECT *, max(at) OVER (PARTITION BY chain ORDER BY sequence) AS since FROM event
               WHERE kind IN (SELECT value FROM json_each(?)) {about}
           ) ORDER BY since, chain, sequence, id""",
        compact(kinds),
    )
    return [
        Event(id_, datetime.fromisoformat(at), Act(Kind(kind), json.loads(body), *subjects))
        for id_, at, kind, body, *subjects in rows
    ]


def chain_heads(study: StudyFile) -> list[tuple[str, int, str]]:
    """Each chain with its length and the id of its last event, this file's own first."""
    return study.rows(
        """SELECT chain, max(sequence), id FROM event WHERE chain != ? GROUP BY chain
           ORDER BY chain != ?, chain""",
        ASIDE + study.chain,
        study.chain,
    )


def seal(study: StudyFile, words: str) -> str | None:
    """Stores free text apart, and returns the digest that stands for it in an event."""
    if not words:
        return None
    salt = secrets.token_hex(16)
    sealed = digest((salt, words))
    study.write("INSERT INTO free_text VALUES (?, ?, ?)", sealed, salt, words)
    return sealed


def unseal(study: StudyFile, sealed: str | None) -> str:
    if sealed is None:
        return ""
    return study.value("SELECT words FROM free_text WHERE digest = ?", sealed) or ERASED
