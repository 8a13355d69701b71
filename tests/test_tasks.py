"""Work off the UI thread, when its window goes first."""

from threading import Event

from PySide6.QtWidgets import QWidget
from shiboken6 import delete

from blindread_app.widgets.tasks import Cancelled, Worker


def test_work_is_cancelled_and_unheard_once_its_window_has_gone(qtbot):
    heard, began, cancelled = [], Event(), Event()

    def work(progress):
        began.set()
        try:
            for done in range(10**6):
                progress(done, 0, f"Step {done}")
        except Cancelled:
            cancelled.set()
            raise

    for _ in range(30):
        worker = Worker(window := QWidget())
        worker.progressed.connect(lambda *news: heard.append(news))
        worker.start(work, heard.append)
        assert began.wait(10)
        delete(window)
        assert cancelled.wait(10)
        began.clear()
        cancelled.clear()
    qtbot.wait(20)
    assert heard == []
