"""Starting: the reading window against an empty one, and `blindread --help`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from blindread.workflow.setting_up.study_from_files import study_from_files
from tests.benchmarks import viewer_rig as rig

RUNS = 7
ITEMS = 300
PROTOCOL = Path(__file__).parents[2] / "studies" / "gleason.toml"
EMPTY_WINDOW = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import pyqtgraph as pg

class Window(pg.GraphicsView):
    def paintEvent(self, event):
        super().paintEvent(event)
        QTimer.singleShot(0, lambda: os._exit(0))

application = QApplication([])
window = Window()
window.setGeometry(window.screen().availableGeometry())
window.show()
application.exec()
"""
# The command itself, ended once its first region has been painted sharp.
READING_WINDOW = """
import os
from blindread_app.cli import desktop

def run_window(make, run=desktop.run_window):
    def watched():
        window = make()
        window.viewer.seen.connect(lambda: os._exit(0))
        return window
    run(watched)

desktop.run_window = run_window
from blindread_app.cli.main import main
main()
"""


def medians(folder, *commands):
    """In turns, and with compiled modules at hand, as after an installation."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}

    def seconds(command):
        began = time.perf_counter()
        subprocess.run([sys.executable, *command], env=environment, check=True, capture_output=True)
        return time.perf_counter() - began

    _compiling, *turns = ([seconds(command) for command in commands] for _ in range(RUNS + 1))
    return map(median, zip(*turns, strict=True))


def reading_window(slides):
    with tempfile.TemporaryDirectory() as folder:
        study, items = Path(folder, "study.blindread"), Path(folder, "items.csv")
        rows = (
            f"{item},{item},{slides['large']},{2000 + 150 * item},{2000 + 100 * item},1500,1000"
            for item in range(ITEMS)
        )
        items.write_text("\n".join(["item,patient,slide,x,y,width,height", *rows]), "utf-8")
        study_from_files(study, PROTOCOL, items, lambda *_: None, whole_slides=False)
        read = "-c", READING_WINDOW, "read", study, "--reader", "reader 1"
        empty, ours = medians(folder, ("-c", EMPTY_WINDOW), read)
    print(
        f"first region {ours:.2f} s   empty window {empty:.2f} s   {ours / empty:.2f}×   "
        f"target at most 1.5× {'met' if ours <= 1.5 * empty else 'MISSED'}"
    )


def help_text(_slides):
    with tempfile.TemporaryDirectory() as folder:
        [ours] = medians(folder, ("-m", "blindread_app", "--help"))
    print(f"--help {ours:.3f} s   target under 0.2 s {'met' if ours < 0.2 else 'MISSED'}")


if __name__ == "__main__":
    _application, parts, slides = rig.start(__doc__, {"read": reading_window, "help": help_text})
    for part in parts:
        part(slides)
