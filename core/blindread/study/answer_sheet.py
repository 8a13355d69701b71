"""The answers to one item so far, what they still lack, and what is recorded of them."""

from dataclasses import replace
from enum import Enum, auto

from blindread.errors import InputError
from blindread.study.answers import Answer, NotAssessable, Skipped, Value
from blindread.study.checklist import Checklist, FormFinding
from blindread.study.drawings import Drawing, Drawings
from blindread.study.logic import Course, course
from blindread.study.protocol import Protocol
from blindread.study.shapes import without_arrows

MAX_NOTE = 10_000


class Step(Enum):
    VALUE = auto()
    CONFIDENCE = auto()
    REASON = auto()


class AnswerSheet:
    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol.model_copy(update={"readers": ()})
        self.answers: dict[str, Answer] = {}
        """Without their shapes, which `completed` takes from `drawings`."""
        self.drawings = Drawings()
        self.note = ""

    @property
    def course(self) -> Course:
        return course(self.protocol.findings, self.answers)

    @property
    def asked(self) -> tuple[FormFinding, ...]:
        return self.protocol.asked(self.answers)

    def missing(self, finding: FormFinding) -> Step | None:
        match self.answers.get(finding.name):
            case Value(confidence=None) if self.protocol.asks_confidence(finding):
                return Step.CONFIDENCE
            case NotAssessable(reason=None) if self.protocol.require_reason:
                return Step.REASON
            case Value() | NotAssessable():
                return None
        return Step.VALUE

    def completed(self) -> dict[str, Answer]:
        """An answer for each of `protocol.recorded`. Those that logic passed over are skipped."""
        if lacking := [finding.title for finding in self.asked if self.missing(finding)]:
            raise InputError(f"Still to answer: {', '.join(lacking)}.")
        if len(self.note) > MAX_NOTE:
            raise InputError(f"A note can be {MAX_NOTE:,} characters long. Shorten it.")
        recorded: dict[str, Answer] = {f.name: Skipped() for f in self.protocol.recorded}
        for finding in self.asked:
            answer = self._with_shapes(finding)
            if isinstance(finding, Checklist):
                recorded |= finding.split(answer)
            else:
                recorded[finding.name] = answer
        return recorded | dict(self.course.derived)

    def _enter(self, finding: FormFinding, answer: Answer) -> None:
        drawing = self.drawings[finding.name].arrows_only
        if answer.shapes and not isinstance(answer, Skipped):
            measured = isinstance(answer, Value) and without_arrows(answer.shapes) and answer.value
            drawing = Drawing(answer.shapes, measured if isinstance(measured, float) else None)
            answer = replace(answer, shapes=())
        self.drawings[finding.name] = drawing
        self.answers[finding.name] = answer

    def _with_shapes(self, finding: FormFinding) -> Answer:
        answer = self.answers.get(finding.name, Skipped())
        shapes = self.drawings[finding.name].shapes
        return answer if isinstance(answer, Skipped) else replace(answer, shapes=shapes)
