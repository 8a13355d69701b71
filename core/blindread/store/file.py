"""An open study file: its connection, its transactions, and what its failures mean."""

import itertools
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote
from weakref import WeakSet

from blindread.errors import BlindreadError
from blindread.files import is_file, is_there
from blindread.store.definition import DEFINITIONS, expected_definitions

APPLICATION_ID = int.from_bytes(b"BLRD")
FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 10
LONGEST_VALUE = 256 << 20
ROWS_AT_ONCE = 250
# The journal stays at its default, not WAL: people copy the study file alone.
SETTINGS = (
    *("synchronous = extra", "fullfsync = on", "foreign_keys = on"),
    *("secure_delete = on", "cache_size = -65536", "temp_store = memory"),
)

NOT_A_STUDY = "is not a Blindread study. Choose a .blindread file, or make one with blindread new."
NOT_THERE = "is not there. Check the name, and that you may open its folder."
READ_ONLY = "cannot be written to. Move it to a folder where you may write, or ask for access."
ALTERED = (
    "has had its tables or their guards changed by another program, and was left as it is. "
    "Go back to a copy or a backup."
)
DAMAGED = "is damaged, and was left as it is. Go back to a copy or a backup."
CAUSES = {
    sqlite3.SQLITE_NOTADB: NOT_A_STUDY,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_TOOBIG: "holds a value of more than 256 MB, which no study does.",
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program and try again.",
    sqlite3.SQLITE_FULL: "is on a disk that is full. Make room and try again.",
    sqlite3.SQLITE_IOERR: "cannot be reached. Check its drive or network share and try again.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that you may read and write in its folder.",
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_PERM: READ_ONLY,
}
# These come with no error code of their own.
GARBLED = "Could not decode to UTF-8", "malformed JSON", "unsupported file format"
# What code raises when the rows that it is given make no sense.
SYMPTOMS = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, sqlite3.Error

Parameter = str | int | float | bytes | None


class FileKind(StrEnum):
    STUDY = "study"
    READERS_PACK = "reader's pack"
    ADJUDICATORS_PACK = "adjudicator's pack"


class StoreError(BlindreadError):
    """The file could not be read or written. `cause` goes on from its name, and omits it."""

    def __init__(self, path: Path, cause: str) -> None:
        self.path, self.cause = path, cause
        super().__init__(f"{path} {cause}")


def connect(path: Path) -> sqlite3.Connection:
    # Not Path.as_uri, which turns a Windows share into a host name that SQLite refuses.
    address = f"file:{quote(os.fsencode(path.absolute()), safe='')}"
    with explaining(path):
        connection = sqlite3.connect(
            f"{address}?mode=rw",  # A mistyped path must not create an empty study.
            uri=True,
            isolation_level=None,
            timeout=LOCK_WAIT_SECONDS,
            check_same_thread=False,
        )
        try:
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
            for setting in SETTINGS:
                connection.execute(f"PRAGMA {setting}")
        except sqlite3.Error:
            connection.close()
            raise
    return connection


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if cause := CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise StoreError(path, cause) from error
        if str(error).startswith(GARBLED):
            raise StoreError(path, DAMAGED) from None
        raise
    except UnicodeDecodeError:  # SQLite's own message quotes a garbled schema.
        raise StoreError(path, DAMAGED) from None


class StudyFile:
    """For one thread at a time."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.connection = connection
        self.path = path
        self._cursors = WeakSet[sqlite3.Cursor]()

    @classmethod
    def open(cls, path: Path) -> Self:
        if not is_file(path):
            raise StoreError(path, NOT_A_STUDY if is_there(path) else NOT_THERE)
        with ExitStack() as on_failure:
            study = cls(connect(path), path)
            on_failure.callback(study.close)
            with study.snapshot():
                if cause := study._why_unusable():
                    raise StoreError(path, cause)
            on_failure.pop_all()
        return study

    def _why_unusable(self) -> str | None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            return NOT_A_STUDY
        if self.value("PRAGMA user_version") > FORMAT_VERSION:
            return "was made by a newer Blindread. Update this one to open it."
        # SQLite would read what is missing of the last page as zeros.
        if self.path.stat().st_size % self.value("PRAGMA page_size"):
            return DAMAGED
        # Before any query, so that no view or trigger of a stranger's making is ever run.
        if set(self.rows(DEFINITIONS)) != expected_definitions():
            return ALTERED
        is_known = self.rows("SELECT kind FROM study") in [[(kind,)] for kind in FileKind]
        return None if is_known else DAMAGED

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        with closing(self):
            self.blame_damage(error)

    def blame_damage(self, error: BaseException | None) -> None:
        """Raises if an unforeseen error is this file's fault. A sound file pays for no check."""
        if isinstance(error, SYMPTOMS) and not isinstance(error, BlindreadError):
            from blindread.store.verification import problems

            if problems(self):
                raise StoreError(self.path, DAMAGED) from None

    def close(self) -> None:
        while self._cursors:  # One that was left midway would keep the file locked.
            self._cursors.pop().close()
        self.connection.close()

    @cached_property
    def id(self) -> str:
        return str(self.value("SELECT id FROM study"))

    @cached_property
    def chain(self) -> str:
        return str(self.value("SELECT chain FROM study"))

    @cached_property
    def kind(self) -> FileKind:
        return FileKind(self.value("SELECT kind FROM study"))

    @property
    def is_pack(self) -> bool:
        return self.kind is not FileKind.STUDY

    @property
    def is_writable(self) -> bool:
        """The journal needs the folder too."""
        return all(os.access(path, os.W_OK) for path in (self.path, self.path.absolute().parent))

    def require_writable(self) -> None:
        """So that nobody starts on work that could not be saved."""
        if not self.is_writable:
            raise StoreError(self.path, READ_ONLY)

    def rows(self, sql: str, *parameters: Parameter) -> list[Any]:
        with explaining(self.path):
            return self.connection.execute(sql, parameters).fetchall()

    def each(self, sql: str, *parameters: Parameter) -> Iterator[Any]:
        """One row at a time, for those that may not fit in memory together."""
        with explaining(self.path):
            self._cursors.add(cursor := self.connection.execute(sql, parameters))
            yield from iter(cursor.fetchone, None)

    def value(self, sql: str, *parameters: Parameter) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, *parameters)), None)

    def write(self, sql: str, *parameters: Parameter) -> None:
        self.write_many(sql, [parameters])

    def write_many(self, sql: str, rows: Iterable[Sequence[Parameter]]) -> None:
        with self.writing():
            self.connection.executemany(sql, rows)

    def insert(self, table: str, rows: Iterable[Sequence[Parameter]]) -> None:
        """Many to a statement: for a table with guards, SQLite keeps a journal of each one."""
        remaining = iter(rows)
        with self.writing():
            while some := list(itertools.islice(remaining, ROWS_AT_ONCE)):
                places = ", ".join([f"(?{', ?' * (len(some[0]) - 1)})"] * len(some))
                self.write(f"INSERT INTO {table} VALUES {places}", *itertools.chain(*some))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All that is written in the block is committed, or none of it. Blocks may nest."""
        with self._transaction("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """The queries in the block see one state of the file, whoever else is writing."""
        with self._transaction("BEGIN"):
            yield

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with explaining(self.path):
            self.connection.execute(begin)
            try:
                yield
                self.connection.commit()
            finally:
                self.connection.rollback()
