"""The brain's folder and what it keeps there. Nothing is changed."""

import os
import shlex
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..chat import choice
from ..errors import StartupError
from ..identity import read_secret
from ..life.routine_files import RoutineFolder
from ..memory import database
from .finding import Finding, fault, fine, note

MIN_FREE_BYTES = 100 << 20
_PRIVATE = ("token", choice.FILE_NAME, database.FILE_NAME, "household.json")


def why_not_writable(folder: Path, needed_bytes: int) -> str | None:
    """Return what would keep a folder from being made, or filled."""
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        return f"This user cannot write to {nearest}"
    if (free := shutil.disk_usage(nearest).free) < needed_bytes:
        return f"The disk of {nearest} has only {free >> 20} MB free"
    return None


def check_folder(folder: Path) -> Iterator[Finding]:
    """Check the folder, the identity in it, and who can read its secrets."""
    if problem := why_not_writable(folder, MIN_FREE_BYTES):
        fix = "Run as the brain's user, free some space, or choose another --dir."
        yield fault("Folder", problem, fix)
        return
    if not (folder / "token").exists():
        fix = "If the brain has run before, give the same --dir as to serve."
        yield note(
            "Folder", f"{folder} has no token yet; the first start makes it", fix
        )
    else:
        yield fine("Folder", str(folder))
    for file in filter(Path.exists, (folder / "id", folder / "token")):
        try:
            read_secret(file)
        except (StartupError, OSError) as error:
            yield fault("Folder", str(error))
    if folder.exists() and folder.stat().st_mode & stat.S_IXOTH:
        for file in filter(Path.exists, (folder / name for name in _PRIVATE)):
            if file.stat().st_mode & stat.S_IROTH:
                fix = f"Run chmod 600 {shlex.quote(str(file))}"
                yield fault("Folder", f"Every user can read {file}", fix)


def check_memory(folder: Path) -> Iterator[Finding]:
    """Check the memory's file as the brain does, which may have it open."""
    file = folder.absolute() / database.FILE_NAME
    if not file.exists():
        yield fine("Memory", "There is none yet")
        return
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as db:
            reason = database.objection(db)
    except sqlite3.Error as error:
        reason = database.why_not_opened(error)
    yield fault("Memory", f"{file} {reason}.") if reason else fine("Memory", str(file))


def check_routines(folder: Path) -> Iterator[Finding]:
    """Read the routine files."""
    routines = RoutineFolder(folder / "routines")
    if (folder / "routines").is_dir():
        routines.reload()
    for problem in routines.problems:
        yield fault("Routines", problem)
