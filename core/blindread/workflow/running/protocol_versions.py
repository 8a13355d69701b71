"""A study's protocol as it has been, for the coordinator who may amend it."""

from dataclasses import dataclass
from pathlib import Path

from blindread.store import items, protocols, readings
from blindread.workflow.access import as_coordinator


@dataclass(frozen=True, slots=True)
class Versions:
    history: list[protocols.ProtocolVersion]
    has_readings: bool
    columns: list[str]
    """The items' further columns, which an amendment could make context."""


def versions(path: Path) -> Versions:
    with as_coordinator(path) as study, study.snapshot():
        return Versions(protocols.history(study), readings.may_exist(study), items.columns(study))
