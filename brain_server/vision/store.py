"""A private, versioned JSON file that is replaced whole, or not at all."""

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import Code, VisionError

VERSION = 1


def read[T](file: Path, parse: Callable[[Any], T]) -> T:
    """Return what `parse` makes of the file's people, or of none if it is missing."""
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] > VERSION:
            raise VisionError(
                Code.STORAGE_FAILED,
                f"{file} is from a newer version. Update the brain, or move it away",
            )
        return parse(stored["people"])
    except FileNotFoundError:
        return parse({})
    except OSError as error:
        reason = f"Cannot read {file}: {error.strerror}"
        raise VisionError(Code.STORAGE_FAILED, reason) from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        reason = f"{file} is damaged. Restore it, or move it away to start afresh"
        raise VisionError(Code.STORAGE_FAILED, reason) from error


def write(file: Path, people: dict[str, Any]) -> None:
    """Replace the file. Only one that `read` has accepted may be written."""
    try:
        # It has mode 600 from the start, and is deleted unless it was moved.
        with tempfile.NamedTemporaryFile(
            "w", dir=file.parent, prefix=file.name, delete_on_close=False
        ) as draft:
            json.dump({"version": VERSION, "people": people}, draft)
            draft.flush()
            os.fsync(draft)
            draft.close()
            Path(draft.name).replace(file)
    except OSError as error:
        reason = f"Cannot write {file}: {error.strerror}"
        raise VisionError(Code.STORAGE_FAILED, reason) from error
