"""Memory over a sitting of 2,000 items on 50 slides, each one graded, measured and drawn on."""

import gc
import os
import resource
import subprocess
import sys

import numpy as np
from PySide6.QtCore import QObject
from shiboken6 import getAllValidWrappers

from blindread.study.geometry import Region
from tests.benchmarks import viewer_rig as rig
from tests.benchmarks.bench_viewer_reading import PROTOCOL, enter_seconds, reading_window
from tests.readers import Reader

ITEMS, SLIDES, EVERY = 2000, 50, 500
LIMIT_MB = 700
DRAWN = [
    {"name": "length", "scale": "continuous", "unit": "µm", "tool": "ruler"},
    {"name": "mitoses", "scale": "points"},
    {"name": "tumour", "scale": "outline"},
]


class BusyReader(Reader):
    def __init__(self, window):
        self.window = window
        window.activateWindow()
        rig.pause(0.1)

    def read(self, *, at_length):
        region = self.pane.picture.region
        shares = np.array([(0.2, 0.2), (0.8, 0.3), (0.7, 0.8), (0.3, 0.7)])
        places = (shares * region.width + (region.x, region.y)).tolist()
        if at_length:
            self.press("F2", *"Note", "Tab", "a")
            self.drag(*places[:2])
        self.press("1")
        self.drag(*places[2:])
        self.press("Tab")
        self.click(*places)
        self.press("Tab")
        self.drag(*places)
        self.press("Tab")
        for key in "+]-" if at_length else "":
            rig.seconds_until(self.pane.painted_sharp, lambda key=key: self.press(key))
        assert self.form.complete, self.window.status.text()
        enter_seconds(self.window)


def held(window):
    """Resident memory as the sitting left it, and what a collection of cycles cannot free."""
    rig.pause(0.5)
    kibibytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())]))
    gc.collect()
    return (
        f"resident {kibibytes * 1024 / 1e6:.0f} MB   Python blocks {sys.getallocatedblocks():,}   "
        f"Qt objects {len(window.findChildren(QObject))}   wrappers {len(getAllValidWrappers())}"
    )


def sitting(slides):
    rng = np.random.default_rng(0)
    width, height = rig.SIZES["odd"]
    regions = [
        Region(int(rng.integers(width - side)), int(rng.integers(height - side)), side, side)
        for side in rng.choice(
            [800, 1650, 2500, 5000], ITEMS + 1, p=[0.4, 0.4, 0.15, 0.05]
        ).tolist()
    ]
    protocol = PROTOCOL | {"findings": [*PROTOCOL["findings"], *DRAWN]}
    with reading_window(list(slides.values()), SLIDES, regions, protocol) as window:
        reader = BusyReader(window)
        for number in range(1, ITEMS + 1):
            reader.read(at_length=number % 5 == 1)
            if number % EVERY == 0:
                print(f"after {number:>4} items   {held(window)}", flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    verdict = "met" if megabytes < LIMIT_MB else "MISSED"
    print(f"peak {megabytes:.0f} MB   limit {LIMIT_MB} MB {verdict}")


if __name__ == "__main__":
    _application, parts, slides = rig.start(__doc__, {"sitting": sitting})
    for part in parts:
        part(slides)
