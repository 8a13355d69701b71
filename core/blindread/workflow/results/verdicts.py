"""The labels that adjudication leads to, for every item and finding of a study."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from blindread.agreement.consensus.reference import Reference, Status
from blindread.store import adjudications, assignments
from blindread.store.adjudications import Subject
from blindread.store.file import StudyFile
from blindread.study.answers import Answer, NotAssessable, Skipped, Value
from blindread.study.checklist import YES, Checklist
from blindread.study.decisions import Unresolved
from blindread.study.logic import course, ruled_out
from blindread.study.protocol import Protocol
from blindread.workflow.sittings import queue

DECIDED = "decided by adjudication"
LEFT_UNRESOLVED = "left unresolved by adjudication"


class Verdict(NamedTuple):
    answer: Answer | None
    """None is unresolved."""
    grounds: str


Verdicts = dict[tuple[int, str], dict[str, Verdict]]
"""By an item's position and the arm, and then by finding."""


def adjudicated(
    study: StudyFile,
    protocol: Protocol,
    unqueued: Collection[Reference],
    position: Mapping[int, int],
    ignored: Collection[Subject] = (),
) -> Verdicts:
    """`unqueued` has the label that stands where there was nothing to adjudicate.

    The adjudications of the `ignored` subjects count as not yet made.
    """
    verdicts: Verdicts = defaultdict(dict)
    unread = {position.get(item) for item in assignments.items_awaiting_readings(study)}
    for made in unqueued:
        for item, answer in zip(made.item.tolist(), _answers(made), strict=True):
            grounds = "not in the queue" if answer else "not in the queue, and no majority"
            verdicts[item, made.arm][made.finding.name] = (
                Verdict(None, "still being read") if item in unread else Verdict(answer, grounds)
            )
    queued = {case.subject: Verdict(None, "in the queue") for case in queue.cases(study, protocol)}
    for one in adjudications.history(study):
        if one.stands and one.subject in queued and one.subject not in ignored:
            outcome = one.decision.outcome
            queued[one.subject] = (
                Verdict(None, LEFT_UNRESOLVED)
                if isinstance(outcome, Unresolved)
                else Verdict(outcome, DECIDED)
            )
    for subject, verdict in queued.items():
        verdicts[position[subject.item], subject.arm][subject.finding] = verdict
    if any(finding.ask_if or finding.derived for finding in protocol.findings):
        for of_item in verdicts.values():
            _follow_the_form(protocol, of_item)
    return verdicts


def _answers(made: Reference) -> Iterator[Answer | None]:
    categories = made.finding.categories
    states = {Status.NOT_ASSESSABLE: NotAssessable(), Status.SKIPPED: Skipped()}
    for item, status, value in zip(made.item, made.status, made.value.tolist(), strict=True):
        if status == Status.RESOLVED:
            given = categories[int(value)] if categories else value
            yield Value(given, shapes=made.shapes.get(item, ()))
        else:
            yield states.get(status)  # type: ignore[misc]


def _ruled_out(protocol: Protocol, verdicts: Mapping[str, Verdict]) -> set[str]:
    labels = {name: one.answer for name, one in verdicts.items() if one.answer}
    return ruled_out(protocol.findings, labels)


def _follow_the_form(protocol: Protocol, verdicts: dict[str, Verdict]) -> None:
    """Makes each dependent or derived finding agree with the labels that it hangs on."""
    settled: dict[str, Answer] = {}
    for finding in protocol.findings:
        parts = finding.parts if isinstance(finding, Checklist) else (finding,)
        if parents := [*finding.ask_if, *(finding.derived.of if finding.derived else ())]:
            way, after = course(protocol.findings, settled), " and ".join(dict.fromkeys(parents))
            is_open = not all(parent in settled for parent in parents)
            waits = is_open and finding.name not in _ruled_out(protocol, verdicts)
            for part in parts:
                own = verdicts.get(part.name, Verdict(Skipped(), ""))
                if waits:
                    own = Verdict(None, f"waits for {after}")
                elif finding not in way.reached:
                    own = Verdict(Skipped(), f"follows from {after}")
                elif finding.derived and own.grounds != DECIDED:
                    own = Verdict(way.derived.get(finding.name), f"follows from {after}")
                elif isinstance(own.answer, Skipped):
                    own = Verdict(None, "no reader was asked")
                verdicts[part.name] = own
        answers = [verdicts[part.name].answer if part.name in verdicts else None for part in parts]
        values = [answer.value for answer in answers if isinstance(answer, Value)]
        if isinstance(finding, Checklist) and len(values) == len(parts):
            ticked = [
                c for c, value in zip(finding.categories, values, strict=True) if value == YES
            ]
            settled[finding.name] = Value(finding.value_of(ticked))
        elif all(answers):
            settled[finding.name] = next(
                (a for a in answers if a and not isinstance(a, Value)), answers[0] or Skipped()
            )
