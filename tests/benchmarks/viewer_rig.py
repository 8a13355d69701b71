"""What the viewer's benchmarks share: the slides, the plain read, and timing to the last pixel."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import openslide
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer, Signal
from PySide6.QtGui import QCursor

from blindread.slides.tiff_tiles import SharedFile
from blindread_app.application import application

SHARED_SLIDES = Path(__file__).parents[3] / "shared" / "slides"
SIZES = {"large": (50_000, 40_000), "odd": (16_003, 12_003)}
WINDOW = (1920, 1080)
ZOOMS = {"level 0": 1.0, "between levels": 0.5}


def start(description, parts):
    """The application, the parts of the benchmark that were asked for, and the two slides."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument(
        "--slides",
        type=Path,
        default=Path(tempfile.gettempdir()) / "blindread-benchmark",
        help="where the generated slides (750 MB) are kept between runs",
    )
    arguments = parser.parse_args()
    os.environ["BLINDREAD_TRACEBACK"] = "1"
    app = application()
    if app.platformName() == "offscreen":
        sys.exit('This needs a 1920×1080 display, such as xvfb-run -s "-screen 0 1920x1080x24".')
    slides = {name: generated_slide(arguments.slides, name) for name in SIZES}
    return app, [parts[name] for name in arguments.parts or parts], slides


def generated_slide(folder, name):
    path = folder / f"{name}.svs"
    if not path.exists():
        if not SHARED_SLIDES.is_dir():
            sys.exit("The slides are generated from ../shared/slides, which is not there.")
        folder.mkdir(parents=True, exist_ok=True)
        script = SHARED_SLIDES / "make_large_slide.py"
        tissue = SHARED_SLIDES / "CMU-1-Small-Region.svs"
        size = map(str, SIZES[name])
        subprocess.run([sys.executable, script, tissue, path, "--size", *size], check=True)
    return path


def places(name, zoom, count, seed=0):
    """Centres of views that share no tile with each other."""
    width, height = SIZES[name]
    step_x, step_y = (round(side / zoom) + 1100 for side in WINDOW)
    grid = [
        (x, y)
        for x in range(step_x // 2, width - step_x // 2, step_x)
        for y in range(step_y // 2, height - step_y // 2, step_y)
    ]
    return [grid[index] for index in np.random.default_rng(seed).permutation(len(grid))[:count]]


def plain_read_seconds(path, camera):
    """One read_region of the camera's view, as an RGB array, with nothing in OpenSlide's cache."""
    field = camera.field.boundingRect()
    with openslide.OpenSlide(path) as slide:
        level = slide.get_best_level_for_downsample(1 / camera.zoom)
        downsample = slide.level_downsamples[level]
        size = round(field.width() / downsample), round(field.height() / downsample)
        began = time.perf_counter()
        np.asarray(slide.read_region((int(field.x()), int(field.y())), level, size).convert("RGB"))
        return time.perf_counter() - began


class Paints(QObject):
    painting = Signal()

    def eventFilter(self, _watched, event):
        if event.type() == QEvent.Type.Paint:
            self.painting.emit()
        return False


def seconds_until(signal, act):
    """From the start of `act` until `signal`, and until the display has the pixels."""
    loop, fired = QEventLoop(), []

    def finish():
        fired.append(True)
        loop.quit()

    signal.connect(finish)
    began = time.perf_counter()
    act()
    if not fired:
        loop.exec()
    QCursor.pos()  # A round trip, which the display answers after all that was sent before.
    seconds = time.perf_counter() - began
    signal.disconnect(finish)
    return seconds


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


@contextmanager
def slow_share(seconds=0.05):
    """Every read of a tile waits first."""
    prompt_read = SharedFile.read

    def slow_read(*arguments):
        time.sleep(seconds)
        return prompt_read(*arguments)

    SharedFile.read = slow_read
    try:
        yield
    finally:
        SharedFile.read = prompt_read


def report(what, seconds, plain_seconds, target, percentile=50):
    ours, plain = np.percentile(seconds, percentile), np.median(plain_seconds)
    verdict = "met" if plain / ours >= target else "MISSED"
    print(
        f"{what:<62}{ours * 1000:7.1f} ms   plain read {plain * 1000:4.0f} ms"
        f"{plain / ours:7.1f}×   target {target}× {verdict}",
        flush=True,
    )
