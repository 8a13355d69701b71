"""Counts and lists as they are written in a sentence."""

from collections.abc import Iterable
from datetime import datetime


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Iterable[str], most: int = 8) -> str:
    *first, last = every = list(words)
    if len(every) > most:
        first, last = every[: most - 1], f"{len(every) - most + 1:,} others"
    return f"{', '.join(first)} and {last}" if first else last


def panel(readers: int) -> str:
    """To begin a sentence."""
    return "One reader" if readers == 1 else f"A panel of {readers:,} readers"


def quoted(text: str) -> str:
    return f"“{text}”"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def closed(text: str) -> str:
    return text if text.endswith((".", "?", "!", "。")) else f"{text}."


def joined(sentences: Iterable[str]) -> str:
    """Those that are not empty, as a paragraph."""
    return " ".join(filter(None, sentences))
