"""Writing a file so that it is there whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from blindread.errors import BlindreadError, InputError

STUDY_SUFFIX, RETURN_SUFFIX = ".blindread", ".blindreturn"


def require_place_for(path: Path) -> None:
    """For a caller that would know before it starts on the work."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Create it, or choose another.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if path.suffix.lower() == STUDY_SUFFIX and path.exists():
        raise InputError(f"{path} is a study, and is left as it is. Choose another name.")


def unfinished(path: Path) -> Path:
    """A hidden name beside `path`, for a file that is not to be found until it is whole."""
    return path.with_name(f".{secrets.token_hex(8)}.partial{path.suffix}")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields an empty file beside `path`, which takes its place if the block succeeds."""
    require_place_for(path)
    partial = unfinished(path)
    try:
        partial.touch(exist_ok=False)
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise BlindreadError(
            f"{path} could not be written: {error.strerror or error}. Choose a folder that you may "
            "write to and that has room, and close the file if another program has it open."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def made_folder(folder: Path, *, parents: bool = False) -> Path:
    try:
        folder.mkdir(parents=parents, exist_ok=True)
    except OSError as error:
        raise BlindreadError(
            f"The folder {folder} could not be made: {error.strerror}. "
            "Choose a place where you may write."
        ) from error
    return folder


def is_there(path: Path) -> bool:
    """Not `Path.exists`, which raises for another user's folder or an impossible name."""
    return os.path.exists(path)  # noqa: PTH110
