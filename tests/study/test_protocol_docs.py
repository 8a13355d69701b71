import re
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from blindread.study.protocol import Protocol

REFERENCE = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text("utf-8")


def keys(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from keys(field.annotation)
    for argument in get_args(annotation):
        yield from keys(argument)


def test_every_key_is_in_the_reference():
    assert {key for key in keys(Protocol) if not re.search(rf"[`\[]{key}\b", REFERENCE)} == set()
