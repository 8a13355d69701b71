"""The manual's pages, and the fenced examples in them."""

import re
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    page: page.read_text("utf-8")
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


class Example(NamedTuple):
    place: str
    language: str
    text: str


def text_of(name):
    return PAGES[ROOT / "docs" / name]


def examples():
    for page, text in PAGES.items():
        for number, (language, body) in enumerate(FENCED.findall(text), 1):
            yield Example(f"{page.stem}-{number}", language, dedent(body))
