"""Runs Typst, offline, on one of our templates. Users' text reaches it as data, never as source."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import typst

from blindread.report.writers.fonts import fonts_for
from blindread_resources.locations import RESOURCES

PRINT_DPI = 300


def typeset(name: str, files: Mapping[str, bytes], format: Literal["pdf", "png"]) -> bytes:
    texts = (content for file, content in files.items() if file.endswith((".json", ".svg")))
    fonts = fonts_for(b"".join(texts).decode())
    with TemporaryDirectory() as folder:
        shutil.copyfile(RESOURCES / "report" / name, Path(folder, name))
        for file, content in files.items():
            Path(folder, file).write_bytes(content)
        output = typst.compile(Path(folder, name), font_paths=fonts, format=format, ppi=PRINT_DPI)
    return output[0] if isinstance(output, list) else output


def png(drawing: bytes) -> bytes:
    """An SVG drawing at print resolution. Typst, unlike matplotlib, finds a font for any script."""
    return typeset("figure.typ", {"figure.svg": drawing}, "png")
