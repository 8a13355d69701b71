"""The fonts that PDF and PNG are set in, and the letters that none of them has."""

import atexit
import re
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import matplotlib
import typst
from matplotlib.font_manager import fontManager, get_font
from matplotlib.ft2font import FT2Font

PREFERRED = "Arial", "Helvetica", "Liberation Sans"
_BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
"""It has the one sans-serif that every installation has."""
_ALWAYS_PRINTED = 0x500
"""Matplotlib's own font has the letters below this: Latin, Greek and Cyrillic."""
_ALL_BOXES = "LastResort"
_INDIC = re.compile("[\u0900-\u0dff\u1000-\u109f\u1780-\u17ff]")


def fonts_for(text: str) -> typst.Fonts:
    """Typst stops every thread while it looks through a computer's fonts, so it seldom has to."""
    bundled = get_font(_BUNDLED / "DejaVuSans.ttf")
    is_usual = all(c.isspace() or bundled.get_char_index(ord(c)) for c in set(text))
    return _usual_fonts() if is_usual and not _unusual(text) else _all_fonts()


@cache
def _usual_fonts() -> typst.Fonts:
    folder = Path(mkdtemp(prefix="blindread-fonts-"))  # Typst takes only folders.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path in {font.fname for font in fontManager.ttflist if font.name in PREFERRED}:
        with suppress(OSError):  # Matplotlib remembers fonts that have since been removed.
            shutil.copyfile(path, folder / Path(path).name)
    return typst.Fonts(include_system_fonts=False, font_paths=[folder, _BUNDLED])


@cache
def _all_fonts() -> typst.Fonts:
    return typst.Fonts(font_paths=[_BUNDLED])


def missing_font(content: object) -> str:
    """A warning if a document, or any part of one, has letters that would print as boxes."""
    _, letters = _covering(_unusual("".join(_texts(content))))
    if not letters:
        return ""
    examples = {unicodedata.name(letter, "?").split()[0]: letter for letter in sorted(letters)}
    kinds = ", ".join(
        f"{script if script == 'CJK' else script.title()} U+{ord(letter):04X}"
        for script, letter in list(examples.items())[:6]
    )
    return (
        f"This computer has no font for some characters (such as {kinds}), so PDF and PNG print "
        "them as boxes. Install a font that has them, such as Noto Sans for that script, and "
        "export again from a fresh start of Blindread. HTML, SVG and XLSX are not affected."
    )


def families_to_outline(content: object) -> list[str]:
    """Fonts for a plot with Indic letters, which overlap if Typst meets them as text in an SVG."""
    text = "".join(_texts(content))
    paths, _ = _covering(_unusual(text) if _INDIC.search(text) else set())
    for path in paths:
        fontManager.addfont(path)
    return [FT2Font(path).family_name for path in paths]


def _unusual(text: str) -> set[str]:
    """Letters, their marks and symbols that a computer may have no font for."""
    kinds = {c: unicodedata.category(c) for c in set(text) if ord(c) >= _ALWAYS_PRINTED}
    return {c for c, kind in kinds.items() if kind.startswith(("L", "Mc", "So"))}


def _covering(letters: set[str]) -> tuple[list[str], set[str]]:
    """Font files that between them have these letters, and the letters that none has."""
    found = []
    paths = {font.path for font in _all_fonts().fonts() if font.path} if letters else ()
    for path in sorted(paths, key=lambda path: ("Sans" not in path, path)):
        if letters and _ALL_BOXES not in path:
            with suppress(OSError, RuntimeError):  # Typst reads some that FreeType does not.
                font = FT2Font(path)
                if held := {letter for letter in letters if font.get_char_index(ord(letter))}:
                    found.append(path)
                    letters = letters - held
    return found, letters


def _texts(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list | tuple):
        for part in content:
            yield from _texts(part)
    elif is_dataclass(content):
        yield from _texts([getattr(content, field.name) for field in fields(content)])
