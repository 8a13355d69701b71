"""Whether a file is sound, and its record as it was written."""

from collections.abc import Collection, Iterator
from pathlib import Path

from blindread.bulk import in_bulk
from blindread.store import assignments, attributes, events, items, labels, people, protocols
from blindread.store.erasure import SEALED, erased
from blindread.store.events import Kind
from blindread.store.file import StudyFile
from blindread.store.pack_contents import COPIED


@in_bulk()
def problems(study: StudyFile) -> list[str]:
    """Each stage relies on the one before, so it stops at the first that finds anything."""
    with study.snapshot():
        for stage in _damage, _broken_chains, _altered_texts, _altered_plan, _senseless_plan:
            if found := list(stage(study)):
                return found
    return []


def lacking(study: StudyFile, event_ids: Collection[str]) -> set[str]:
    held = "SELECT id FROM event WHERE id IN (SELECT value FROM json_each(?))"
    return set(event_ids) - {id_ for [id_] in study.rows(held, events.compact(list(event_ids)))}


def _damage(study: StudyFile) -> Iterator[str]:
    if (verdict := study.value("PRAGMA integrity_check(1)")) != "ok":
        yield f"The file is damaged: {' '.join(verdict.split())}"
    for table in sorted({row[0] for row in study.rows("PRAGMA foreign_key_check")}):
        yield f"The table {table} refers to rows that have been removed."


def _broken_chains(study: StudyFile) -> Iterator[str]:
    for chain in events.chains(study):
        if study.is_pack and chain == COPIED:
            continue
        if row := events.first_break(events.chain_rows(study, chain), study.id):
            yield (
                f"Event {row.sequence:,} of chain {chain[-8:]} ({row.kind}, {row.at[:10]}) was "
                "altered, or the one before it was removed."
            )


def _altered_texts(study: StudyFile) -> Iterator[str]:
    stored = study.rows("SELECT digest, salt, words FROM free_text")
    if altered := sum(events.digest(text) != digest for digest, *text in stored):
        yield f"Notes, rationales or reasons that were altered: {altered:,}."
    named = {
        digest for row in study.rows(f"SELECT {SEALED} FROM event") for digest in row if digest
    }
    if lost := named - erased(study, "texts") - {digest for digest, *_ in stored}:
        yield f"Notes, rationales or reasons that were removed with no record: {len(lost):,}."


def _altered_plan(study: StudyFile) -> Iterator[str]:
    """A pack's plan is a reduced copy, which no event vouches for."""
    if study.is_pack:
        return
    kinds = Kind.PROTOCOL, Kind.PERSON, Kind.ITEMS, Kind.ASSIGNED, Kind.LABELS, Kind.COLLECTION
    acts = {k: [e.act for e in events.of_kind(study, k)] for k in kinds}
    gone = erased(study, "items")
    batches = [act.body for act in acts[Kind.ASSIGNED]]
    sources = study.rows("SELECT DISTINCT kind, source FROM label")
    # Each is what the events vouch for, beside what the tables hold.
    comparisons: dict[str, tuple[object, object]] = {
        "The protocol": (
            {act.body["version"]: act.body["digest"] for act in acts[Kind.PROTOCOL]},
            {number: events.digest(text) for number, text in study.rows("SELECT * FROM protocol")},
        ),
        "A person's name": (
            {act.person: events.unseal(study, act.body["name"]) for act in acts[Kind.PERSON]},
            people.everyone(study),
        ),
        "An item, its patient or its region": (
            {i: d for act in acts[Kind.ITEMS] for i, d in act.body["digests"] if i not in gone},
            items.digests(study),
        ),
        "The assignment of items to readers": (
            ([b["digest"] for b in batches], sum(b["count"] for b in batches)),
            (
                [assignments.digest(study, b["first"], b["count"]) for b in batches],
                study.value("SELECT count(*) FROM assignment"),
            ),
        ),
        "A key, a reference or a model's output": (
            {(a.body["kind"], a.body["source"]): a.body["digest"] for a in acts[Kind.LABELS]},
            {source: labels.digest(study, *source) for source in sources},
        ),
        "What was collected from packs": (
            (sum(act.body["events"] for act in acts[Kind.COLLECTION]), set()),
            (
                study.value(
                    "SELECT count(*) FROM event WHERE chain NOT IN (?, ?)",
                    *(study.chain, events.ASIDE + study.chain),
                ),
                lacking(study, [act.body["head"] for act in acts[Kind.COLLECTION]]),
            ),
        ),
    }
    for what, (recorded, present) in comparisons.items():
        if recorded != present:
            yield f"{what} was changed outside Blindread."


def _senseless_plan(study: StudyFile) -> Iterator[str]:
    """What no event vouches for, a pack's plan and any slide's size, must at least be readable."""
    documents = "SELECT attributes FROM item UNION SELECT attributes FROM person"
    one_per_slide = "SELECT DISTINCT min(item) FROM image GROUP BY slide"
    try:
        protocols.current(study)
        for [document] in study.rows(documents):
            attributes.decoded(document)
        for [item] in study.rows("SELECT id FROM item" if study.is_pack else one_per_slide):
            items.images(study, item, Path())
    except (ValueError, TypeError):
        yield "The protocol, an attribute or an image's size was changed outside Blindread."
