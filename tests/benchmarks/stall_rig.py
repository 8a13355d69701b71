"""A user at the windows, with a stopwatch on the event loop.

It knows windows only by name, so that the application pays for its own imports.
"""

import time
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from blindread_app.widgets.tasks import Worker

TICK_MS, LOOK_MS = 2, 10


@dataclass(frozen=True)
class Watched:
    seconds: float
    stall: float
    """The longest time for which the event loop did not turn."""
    computed: float
    """The same, without time in which no thread of this process was computing."""


def watched(act):
    """Runs the event loop from `act` until all that it set off has ended and is painted."""
    loop, turns, idle = QEventLoop(), [], []

    def turn():
        turns.append((time.perf_counter(), time.process_time()))

    def look():
        idle[:] = [] if _is_busy() else [*idle, time.perf_counter()]
        # A new window may have more to come, on timers that cannot be found.
        if len(idle) >= (2 if _windows() == windows else 8):
            loop.quit()

    tick = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer, timeout=turn)
    looking = QTimer(interval=LOOK_MS, timeout=look)
    windows = _windows()
    turn()
    act()
    tick.start()
    looking.start()
    loop.exec()
    turn()
    tick.stop()
    looking.stop()
    gaps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(turns)]
    return Watched(idle[0] - turns[0][0], max(gaps)[0], max(map(min, gaps)))


def _is_busy():
    return any(
        any(worker.busy for worker in each.findChildren(Worker))
        or any(t.isActive() and t.isSingleShot() for t in each.findChildren(QTimer))
        for each in _windows()
    )


def _windows():
    return {each for each in QApplication.topLevelWidgets() if each.isVisible()}


def window(kind):
    [found] = [each for each in _windows() if type(each).__name__ == kind]
    return found


class User:
    """Keeps, for each action, its name and what was measured."""

    def __init__(self):
        self.actions = []

    def do(self, name, act):
        self.actions.append((name, watched(act)))

    def click(self, within, words, name=""):
        buttons = within.findChildren(QAbstractButton)
        found = next(b for b in buttons if b.isVisible() and b.text().startswith(words))
        assert found.isEnabled(), words
        self.do(name or found.text(), found.click)

    def give_file(self, path):
        dialog = window("QFileDialog")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.do(f"{dialog.windowTitle()}: {path.name}", dialog.accept)

    def with_file(self, within, words, path):
        self.click(within, words)
        self.give_file(path)

    def fill_prompt(self, action, fields):
        prompt = window("Prompt")
        for name, text in fields.items():
            field = prompt.fields[name]
            (field.setText if isinstance(field, QLineEdit) else field.setCurrentText)(text)
        self.click(prompt, action)

    def dismiss(self, kind="QMessageBox"):
        self.do(f"Close {kind}", window(kind).close)

    def choose(self, box, place):
        def act():
            box.setCurrentIndex(place)
            box.activated.emit(place)

        self.do(f"Choose {box.itemText(place)}", act)

    def scroll_through(self, name, area):
        bar = area.verticalScrollBar()
        if bar.maximum():
            self.do(f"Scroll {name}", lambda: bar.setValue(bar.maximum()))
