"""How the study was run: its findings, readers, amendments and looks at results."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from blindread.report.content.facts import Facts
from blindread.report.content.names import Names
from blindread.report.document import Block, Paragraph
from blindread.report.tables import Table, row
from blindread.store.record import StudyRecord
from blindread.study.findings import CategoricalFinding, Finding
from blindread.study.protocol import Protocol
from blindread.wording import capitalised, counted, day


def conduct_blocks(record: StudyRecord, names: Names) -> Iterator[Block]:
    if len(record.versions) == 1:
        yield Paragraph(f"The protocol of {day(record.versions[0].at)} was never amended.")
    else:
        yield _amendments(record, names)
    if record.withdrawals:
        yield _withdrawals(record, names)
    if record.looks:
        yield _looks(record, names)
    else:
        yield Paragraph("The record holds no look at results while reading was open.")
    if failures := len({problem.item for problem in record.slide_problems}):
        yield Paragraph(f"A slide failed, or had a damaged tile, for {counted(failures, 'item')}.")
    rows = [row(f"Chain {n}", length, head) for n, (_, length, head) in enumerate(record.chains, 1)]
    note = (
        "Each digest (SHA-256) seals every event before it in its chain, so a later change to this "
        "record can be detected. It does not prove who made an entry, or when. "
        f"{'The first seals all the others. ' * (len(rows) > 1)}"
        "To verify it, run: blindread check STUDY --receipt DIGEST"
    )
    yield Table("Receipt for the record", ["", "Events", "Digest of the last event"], rows, note)


def findings_table(facts: Facts) -> Table:
    findings = {view.finding.name: view.finding for view in facts.views}.values()
    rows = [row(f.title, _scale(f), _definition(f)) for f in findings]
    columns = ["Finding", "Scale", "Question and definitions"]
    shown = 3 if any(cells[2].value for cells in rows) else 2
    return Table("The findings", columns[:shown], [cells[:shown] for cells in rows])


def readers_key(facts: Facts) -> Table:
    """For the report that shows names: who is who in the one that does not."""
    ratings = facts.ratings
    readers = np.concatenate([rows.reader for rows in ratings.findings.values()])
    answers = np.bincount(readers, minlength=len(ratings.readers)).tolist()
    rows = [
        row(name, facts.names.pseudonyms[name], count)
        for name, count in zip(ratings.readers, answers, strict=True)
    ]
    return Table("The readers", ["Reader", "In the pseudonymous report", "Answers"], rows)


def _scale(finding: Finding) -> str:
    if finding.categories:
        link = " < " if finding.scale == "ordinal" else "; "
        return f"{capitalised(finding.scale)}: {link.join(finding.categories)}"
    unit = getattr(finding, "unit", "")
    kind = {"outline": "Outline, with its area", "points": "Points, counted"}.get(
        finding.scale, "Measurement"
    )
    return f"{kind} in {unit}" if unit else kind


def _definition(finding: Finding) -> str:
    meanings = finding.definitions if isinstance(finding, CategoricalFinding) else {}
    lines = (f"{capitalised(category)}: {meaning}" for category, meaning in meanings.items())
    return "\n".join(filter(None, [finding.question, finding.definition, *lines]))


def _amendments(record: StudyRecord, names: Names) -> Table:
    first, *later = record.versions
    rows = [row("1", day(first.at), "", "The original protocol", "")]
    for before, version in zip(record.versions, later, strict=False):
        begun = record.first_reading is not None and record.first_reading < version.at
        changed = ", ".join(_changes(before.protocol, version.protocol))
        when = "After reading began" if begun else "Before reading began"
        rows.append(
            row(str(version.number), day(version.at), when, changed, names.redacted(version.reason))
        )
    return Table("Versions of the protocol", ["Version", "Date", "When", "Changed", "Reason"], rows)


def _changes(before: Protocol, after: Protocol) -> Iterator[str]:
    for key in Protocol.model_fields:
        if key == "findings":
            old, new = ({f.title: f for f in protocol.findings} for protocol in (before, after))
            yield from (title for title in old | new if old.get(title) != new.get(title))
        elif getattr(before, key) != getattr(after, key):
            yield key.replace("_", " ")


def _withdrawals(record: StudyRecord, names: Names) -> Table:
    rows = [
        row(
            day(one.at),
            names.person(one.reader) if one.reader else str(one.item) if names.shown else "An item",
            names.redacted(one.reason),
        )
        for one in record.withdrawals
    ]
    note = "What a withdrawn reader had read still counts. A withdrawn item counts in no result."
    return Table("Withdrawals", ["Date", "Withdrawn", "Reason"], rows, note)


def _looks(record: StudyRecord, names: Names) -> Table:
    looks = Counter((day(look.at), look.who, look.what) for look in record.looks)
    rows = [
        row(date, names.person(who) if who else "Coordinator", capitalised(names.redacted(what)), n)
        for (date, who, what), n in looks.items()
    ]
    note = "Making a report while reading is open is itself a look. Dates are in UTC."
    return Table(
        "Looks at results while reading was open", ["Date", "Who", "For", "Times"], rows, note
    )
