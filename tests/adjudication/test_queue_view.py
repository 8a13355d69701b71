from blindread.study.answers import Value
from blindread.study.decisions import Cause, Decision
from blindread.workflow.sittings.adjudication import AdjudicationSession
from blindread.workflow.sittings.reading import ReadingSession
from blindread_app.adjudication.queue_view import QueueView
from tests.made_studies import GRADE, answer, read_all
from tests.windows import opened


def test_the_queue_moves_on_from_a_case_that_its_own_revision_took_out(qtbot, make_study):
    gate = {"name": "evaluable", "scale": "binary", "categories": ["yes", "no"]}
    findings = [gate, GRADE | {"ask_if": {"evaluable": ["yes"]}}]
    path = make_study(items=1, readers=["ana", "ben", "cho"], findings=findings)
    read_all(path, "ben", [("yes", "high")])
    read_all(path, "cho", ["no"])
    with ReadingSession.open(path, "ana") as reading:
        answer(reading, "yes", "low")
        with AdjudicationSession.open(path, "judge") as session:

            def decide(hearing, value):
                return session.decide(hearing, Decision(Value(value), Cause.BORDERLINE, "Why."))

            evaluable, grade = session.cases
            decide(session.hear(grade), "low")
            decide(session.hear(evaluable), "no")
            queue = opened(qtbot, QueueView(session))
            queue.states.setCurrentText("Decided")
            hearing = session.hear(grade)
            reading.go_back()
            reading.current().form.note = "Corrected meanwhile."
            reading.submit()
            queue.move_on(decide(hearing, "high"))
            qtbot.waitUntil(lambda: bool(queue.table.rows))
            assert [case.subject.finding for case in queue.table.rows] == ["evaluable"]
