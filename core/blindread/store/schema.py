"""Making a new study file."""

import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database, Migrations

from blindread.errors import BlindreadError
from blindread.files import is_there, written_whole
from blindread.store import definition
from blindread.store.file import (
    APPLICATION_ID,
    FORMAT_VERSION,
    FileKind,
    StudyFile,
    connect,
    explaining,
)

migrations = Migrations("blindread")


@migrations()
def format_1(database: Database) -> None:
    database.executescript(definition.script())


@contextmanager
def new_study_file(
    path: Path, kind: FileKind = FileKind.STUDY, study_id: str = "", key: str = ""
) -> Iterator[StudyFile]:
    """An empty study, or a pack of the study with that id, that appears if the block succeeds."""
    if is_there(path):
        raise BlindreadError(f"{path} is already there, and is left as it is. Choose another name.")
    with written_whole(path) as partial, closing(StudyFile(connect(partial), path)) as study:
        with explaining(path):
            database = Database(study.connection, execute_plugins=False)
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            # Until it has its name nobody can open it, and it is flushed before it gets that.
            database.execute("PRAGMA synchronous = off")
            migrations.apply(database)
        with study.writing():
            home = str(path.parent.resolve()) if kind is FileKind.STUDY else ""
            identity = study_id or uuid.uuid4().hex, uuid.uuid4().hex, kind, home, key
            study.write("INSERT INTO study VALUES (?, ?, ?, ?, ?, 0)", *identity)
            yield study
