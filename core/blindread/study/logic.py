"""Which findings a form asks, and what follows from the answers."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap

from blindread.study.answers import Answer, NotAssessable, Value
from blindread.study.checklist import YES, Checklist, FormFinding
from blindread.study.derivation import Derivation
from blindread.study.findings import ListedFinding


@dataclass(frozen=True, slots=True)
class Course:
    """The way through a form, given the answers so far."""

    reached: tuple[FormFinding, ...]
    derived: Mapping[str, Answer]
    """Of those reached, the derived findings whose sources have all been answered."""


def course(findings: Sequence[FormFinding], answers: Mapping[str, Answer]) -> Course:
    reached: dict[str, FormFinding] = {}
    derived: dict[str, Answer] = {}

    def answer_to(name: str) -> Answer | None:
        return (derived if reached[name].derived else answers).get(name)

    def leads_on(name: str, categories: tuple[str, ...]) -> bool:
        answer = answer_to(name) if name in reached else None
        return isinstance(answer, Value) and reached[name].is_among(answer.value, categories)

    for finding in findings:
        names = finding.derived.of if finding.derived else ()
        conditions = (leads_on(*condition) for condition in finding.ask_if.items())
        if all(conditions) and all(name in reached for name in names):
            reached[finding.name] = finding
            given = [answer for name in names if (answer := answer_to(name))]
            if finding.derived and len(given) == len(names):
                sources = [reached[name] for name in names]
                derived[finding.name] = _following(finding, finding.derived, sources, given)
    return Course(tuple(reached.values()), derived)


def ruled_out(findings: Sequence[FormFinding], decided: Mapping[str, Answer]) -> set[str]:
    """The findings that are not asked, whatever becomes of those that are not `decided`."""
    by_name: dict[str, FormFinding] = {}
    skipped: set[str] = set()

    def rules_out(name: str, wanted: Collection[str]) -> bool:
        if isinstance(source := by_name.get(name), Checklist):
            return all(rules_out(source.part_name(category), [YES]) for category in wanted)
        answer = decided.get(name)
        return answer is not None and not (isinstance(answer, Value) and answer.value in wanted)

    for finding in findings:
        by_name[finding.name] = finding
        sources = *finding.ask_if, *(finding.derived.of if finding.derived else ())
        if skipped.intersection(sources) or any(starmap(rules_out, finding.ask_if.items())):
            skipped.add(finding.name)
            if isinstance(finding, Checklist):
                skipped.update(map(finding.part_name, finding.categories))
    return skipped


def check_logic(findings: Sequence[FormFinding]) -> None:
    """Raises unless each finding builds on earlier ones alone, and on answers that they have."""
    earlier: dict[str, FormFinding] = {}
    for finding in findings:
        for name, categories in finding.ask_if.items():
            if not isinstance(source := earlier.get(name), ListedFinding):
                raise ValueError(
                    f'ask_if of {finding.name} names "{name}". '
                    "It must name an earlier finding that has categories."
                )
            for category in categories:
                source.category(category)
        if finding.derived:
            _check_derivation(finding, finding.derived, earlier)
        earlier[finding.name] = finding


def _check_derivation(
    finding: FormFinding, derivation: Derivation, earlier: Mapping[str, FormFinding]
) -> None:
    for name in *derivation.of, *finding.ask_if:
        if name not in earlier or isinstance(earlier[name], Checklist):
            raise ValueError(
                f'{finding.name} is derived, and depends on "{name}". '
                "That must be an earlier finding that has one answer."
            )
    try:
        derivation.check(finding, [earlier[name] for name in derivation.of])
    except ValueError as error:
        raise ValueError(f"{finding.name} cannot be derived: {error}") from None


def _following(
    finding: FormFinding,
    derivation: Derivation,
    sources: Sequence[FormFinding],
    answers: Sequence[Answer],
) -> Answer:
    import numpy as np

    if lacking := [answer for answer in answers if not isinstance(answer, Value)]:
        return NotAssessable() if isinstance(lacking[0], NotAssessable) else lacking[0]
    given = [
        [source.categories.index(str(answer.value)) if source.categories else answer.value]
        for source, answer in zip(sources, answers, strict=True)
        if isinstance(answer, Value)
    ]
    [result] = derivation.values(finding, sources, np.array(given, float)).tolist()
    if math.isnan(result):
        return NotAssessable()
    return Value(finding.categories[int(result)] if finding.categories else result)
