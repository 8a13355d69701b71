"""Taking identifiers and free text out of a study, with a record that it was done."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from blindread.store import events, withdrawals
from blindread.store.events import Act, Kind, compact
from blindread.store.file import StudyFile, explaining

SEALED = ", ".join(f"json_extract(body, '$.{key}')" for key in ("note", "rationale", "reason"))
ABOUT = "ifnull(event.item, (SELECT item FROM assignment WHERE assignment.id = event.assignment))"


@dataclass(frozen=True, slots=True)
class Text:
    digest: str
    at: str
    kind: str
    item: str
    words: str


def texts(study: StudyFile) -> list[Text]:
    """Every note, rationale and reason, oldest first."""
    rows = study.rows(
        f"""SELECT digest, at, kind, ifnull((SELECT name FROM item WHERE id = {ABOUT}), ''), words
            FROM event JOIN free_text ON digest IN ({SEALED}) ORDER BY at, digest"""
    )
    return [Text(*row) for row in rows]


def erased(study: StudyFile, what: Literal["texts", "items"]) -> set[str | int]:
    """The digests of the texts, or the ids of the items."""
    return {one for event in events.of_kind(study, Kind.ERASURE) for one in event.act.body[what]}


def patient_id(study: StudyFile, name: str) -> int | None:
    found: int | None = study.value("SELECT id FROM patient WHERE name = ?", name)
    return found


def erase_texts(study: StudyFile, digests: Collection[str]) -> None:
    with study.writing():
        events.append(study, Act(Kind.ERASURE, {"texts": sorted(digests), "items": []}))
        study.write_many("DELETE FROM free_text WHERE digest = ?", ([each] for each in digests))


def erase_patient(study: StudyFile, name: str) -> None:
    """The answers stay in their chains, as those to nameless items that count in no result."""
    with study.writing():
        if (patient := patient_id(study, name)) is None:
            return
        items = [item for [item] in study.rows("SELECT id FROM item WHERE patient = ?", patient)]
        own = "IN (SELECT value FROM json_each(?))"
        for item in sorted(set(items) - withdrawals.item_ids(study)):
            withdrawals.add(study, "", item=item)
        events.append(study, Act(Kind.ERASURE, {"texts": [], "items": items}))
        study.write("UPDATE patient SET name = 'erased patient ' || id WHERE id = ?", patient)
        for statement in (
            "UPDATE item SET name = 'erased item ' || id, attributes = '{}', salt = '' WHERE id",
            "DELETE FROM draft WHERE (SELECT item FROM assignment WHERE id = draft.assignment)",
            "DELETE FROM decision_draft WHERE item",
            "DELETE FROM image WHERE item",
        ):
            study.write(f"{statement} {own}", compact(items))
        study.write("DELETE FROM slide WHERE id NOT IN (SELECT slide FROM image)")
        erase_texts_of_erased_items(study)


def erase_texts_of_erased_items(study: StudyFile) -> None:
    """Also after a collection, which may bring notes on a patient who has since been erased."""
    if gone := erased(study, "items"):
        rows = study.rows(
            f"""SELECT digest FROM event JOIN free_text ON digest IN ({SEALED})
                WHERE {ABOUT} IN (SELECT value FROM json_each(?))""",
            compact(list(gone)),
        )
        if rows:
            erase_texts(study, [digest for [digest] in rows])


def scrub(study: StudyFile) -> None:
    """Rewrites the file, so that no remnant is left between its rows."""
    with explaining(study.path):
        study.connection.execute("VACUUM")
