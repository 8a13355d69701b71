"""A study's benches: with its imported models, its adjudications, and what readers drew."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from blindread.agreement.consensus.reference import Reference, Status
from blindread.agreement.consensus.rules import Rule
from blindread.audit.models.bench import Bench, Labels, Role
from blindread.audit.models.panel import as_labels, panel_bench
from blindread.store import (
    adjudications,
    items,
    labels,
    model_sight,
    protocols,
    ratings as stored_ratings,
)
from blindread.store.file import StudyFile
from blindread.store.labels import Label, LabelKind
from blindread.study.findings import Finding, OutlineFinding, PointsFinding
from blindread.workflow.results.references import study_references
from blindread.workflow.results.study_drawings import drawings_in, item_positions
from blindread.workflow.results.verdicts import LEFT_UNRESOLVED

BySource = Mapping[str, Mapping[int, Label]]


def study_benches(study: StudyFile, arm: str | None, aided: bool) -> list[Bench]:
    models, imported = (_stored(study, kind) for kind in (LabelKind.MODEL, LabelKind.REFERENCE))
    if not models or not (ratings := stored_ratings.ratings(study)).items:
        return []
    design, order = protocols.current(study)[1].design, list(item_positions(study, ratings))
    overlay = design.overlay.name if design.overlay else None
    aided_readings = model_sight.readings(study, overlay)
    standing = [made for made in adjudications.history(study) if made.stands]
    ignored = set() if aided else model_sight.adjudications(study, standing)
    decided = {(m.finding, m.subject.arm) for m in standing if m.subject not in ignored}
    adjudicated = study_references(study, ratings, Rule("adjudicated"), ignored) if decided else ()
    benches = []
    for name in (name for name in ratings.findings if name in models):
        if not (bench := panel_bench(ratings, name, design, arm, aided)):
            continue
        if isinstance(bench.finding, OutlineFinding | PointsFinding):
            bench = _with_drawings(study, bench, order)
        references = list(bench.references)
        if (name, bench.arm) in decided or (decided and bench.finding.derived):
            own = _of_bench(adjudicated, bench)
            # While cases wait, it lacks the hard ones, and the majority is preferred.
            waiting = _gaps(own) - own.grounds.count(LEFT_UNRESOLVED)
            place = sum(_gaps(each) < waiting for each in references)
            references.insert(place, as_labels(own, bench.ratings))
        benches.append(
            replace(
                bench,
                models=list(_labels(models[name], "model", bench.finding, order)),
                references=[
                    *_labels(imported[name], "reference", bench.finding, order),
                    *references,
                ],
                aided_readings=aided_readings * (bench.arm != overlay),
                aided_adjudications=sum((s.finding, s.arm) == (name, bench.arm) for s in ignored),
            )
        )
    return benches


def _of_bench(made: Sequence[Reference], bench: Bench) -> Reference:
    return next(m for m in made if (m.finding.name, m.arm) == (bench.finding.name, bench.arm))


def _gaps(reference: Reference | Labels) -> int:
    return int((reference.status == Status.UNRESOLVED).sum())


def _with_drawings(study: StudyFile, bench: Bench, order: Sequence[int]) -> Bench:
    """The consensus is then what over half of the readers marked, and no median of their sizes."""
    name, folder = bench.finding.name, items.slide_folder(study)
    only = replace(bench.ratings, findings={name: bench.ratings.findings[name]})
    drawn = drawings_in(study, only, [name]).get((name, bench.arm), {})
    readers = [
        replace(reader, shapes={i: d.by_reader.get(reader.name, ()) for i, d in drawn.items()})
        for reader in bench.readers
    ]
    majority = [
        replace(as_labels(made, bench.ratings), name="majority")
        for _ in bench.references
        for made in [_of_bench(study_references(study, only, Rule()), bench)]
    ]
    pixels = [[facts.calibration for _, facts in items.images(study, i, folder)] for i in order]
    return replace(bench, readers=readers, references=majority, calibrations=pixels)


def _stored(study: StudyFile, kind: LabelKind) -> dict[str, dict[str, dict[int, Label]]]:
    """By finding, source and item."""
    found: dict[str, dict[str, dict[int, Label]]] = defaultdict(lambda: defaultdict(dict))
    for source in labels.sources(study, kind):
        for label in labels.of_source(study, kind, source):
            found[label.finding][source][label.item] = label
    return found


def _labels(
    by_source: BySource, role: Role, finding: Finding, order: Sequence[int]
) -> Iterator[Labels]:
    for source, by_item in by_source.items():
        own = [by_item.get(item) for item in order]
        answers = [label.answer if label else None for label in own]
        scores = [label.scores if label else None for label in own]
        yield Labels.of_answers(source, role, finding, answers, scores)
