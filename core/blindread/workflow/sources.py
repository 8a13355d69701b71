"""Ratings from a study or from a table. Every look at a study's answers passes through here."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pandas as pd

from blindread.agreement.ratings import Ratings
from blindread.errors import InputError
from blindread.exchange.protocol_file import read_protocol
from blindread.exchange.ratings_table import read_ratings
from blindread.store import exposure, protocols, ratings, record
from blindread.store.file import StudyFile, is_study
from blindread.study.protocol import Protocol
from blindread.workflow.access import require_coordinator

Source = str | PathLike[str] | pd.DataFrame
ProtocolSource = str | PathLike[str] | Protocol | None


@contextmanager
def looking_at(path: Path, what: str) -> Iterator[StudyFile]:
    """Opens a study for its answers, and records that."""
    with StudyFile.open(path) as study:
        require_coordinator(study)
        exposure.record_look(study, what)
        yield study


def load_ratings(
    source: Source, protocol: ProtocolSource = None, what: str = "agreement"
) -> Ratings:
    """`what` is the purpose, which the record of a look at a study names."""
    if path := study_path(source):
        with looking_at(path, what) as study:
            return _ratings_of(study, protocol)
    table = source if isinstance(source, pd.DataFrame) else Path(source)
    return read_ratings(table, given_protocol(protocol))


def load_with_record(
    source: Source, protocol: ProtocolSource = None, what: str = "report"
) -> tuple[Ratings, record.StudyRecord | None]:
    """A table has no record."""
    if path := study_path(source):
        with looking_at(path, what) as study, study.snapshot():
            if study.is_pack:
                raise InputError(f"{path} is a pack. Collect it, and analyse its study.")
            return _ratings_of(study, protocol), record.record(study)
    return load_ratings(source, protocol), None


def study_path(source: Source) -> Path | None:
    return None if isinstance(source, pd.DataFrame) or not is_study(Path(source)) else Path(source)


def given_protocol(protocol: ProtocolSource) -> Protocol | None:
    return read_protocol(Path(protocol)) if isinstance(protocol, str | PathLike) else protocol


def _ratings_of(study: StudyFile, protocol: ProtocolSource) -> Ratings:
    if (given := given_protocol(protocol)) and given.findings != protocols.current(study)[
        1
    ].findings:
        raise InputError(
            f"{study.path} holds its own protocol, whose findings differ from the one given. "
            "A study needs no --protocol: leave it out."
        )
    return ratings.ratings(study)
