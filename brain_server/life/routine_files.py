"""The folder of routines that users write, read again whenever a file changes."""

import logging
import re
import shutil
import tomllib
from datetime import time
from pathlib import Path
from typing import Any

import probatio
from probatio import All, Length, Match, Msg, Optional, Range, Required

from ..config_rules import describe, entries, needed, read_text, table
from ..errors import StartupError
from .routines import DAYS, Routine, Step, Text

_LOGGER = logging.getLogger(__name__)

MAX_FILES = 50
MAX_BYTES = 64 * 1024
MAX_STEPS = 50
MAX_MINUTES = 12 * 60
_EXAMPLES = Path(__file__).with_name("examples")
_EFFECTS = ("energy", "stress", "cheer")
_SENTENCE = All(str, lambda text: " ".join(text.split()), Length(min=1, max=200))
_TEXTS = probatio.Schema(All({Match(r"[a-z]{2}\Z"): _SENTENCE}, Length(min=1)))


def _text(value: object) -> Text:
    return dict(_TEXTS(value if isinstance(value, dict) else {"en": value}))


def _time(value: object) -> time:
    if not (match := re.fullmatch(r"(\d\d?):(\d\d)(?::00)?", str(value).strip())):
        raise ValueError
    return time(int(match[1]), int(match[2]))


def _number(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise probatio.Invalid("not a number")
    return value


_TEXT = Msg(
    _text, 'use up to 200 characters in quotes, or { en = "...", ja = "..." } of such'
)
_STEP = table(
    "[[step]]",
    {
        needed("doing", "watching the window"): _TEXT,
        Required("minutes", msg="missing; write, for example, minutes = 10"): Msg(
            All(_number, int, Range(1, MAX_MINUTES)),
            f"use a whole number from 1 to {MAX_MINUTES}",
        ),
        "tell": _TEXT,
        **dict.fromkeys(
            _EFFECTS,
            Msg(All(_number, Range(-0.9, 0.9)), "use a number from -0.9 to 0.9"),
        ),
    },
)


def _step(value: dict[str, Any]) -> Step:
    keys = _STEP(value)
    return Step(keys.pop("doing"), keys.pop("minutes"), keys.pop("tell", {}), keys)


_FILE = table(
    "a routine",
    {
        "version": Msg(probatio.In([1]), "this brain reads version 1 only"),
        needed("start", "07:30"): Msg(_time, 'use a 24-hour time, such as "07:30"'),
        Optional("days", default=list(DAYS)): Msg(
            All([All(str, str.lower, probatio.In(DAYS))], Length(min=1)),
            f"use a list of some of {', '.join(DAYS)}, each in quotes",
        ),
        Required("step", msg="missing; add a [[step]]"): All(
            entries("step", _step),
            Msg(Length(1, MAX_STEPS), f"use from 1 to {MAX_STEPS} steps"),
        ),
    },
)


def read_routine(path: Path) -> Routine:
    """Read one file, or raise `StartupError` with its name and every mistake."""
    if path.stat().st_size > MAX_BYTES:
        raise StartupError(f"{path} may have {MAX_BYTES} bytes at most")
    try:
        keys = _FILE(tomllib.loads(read_text(path)))
    except (ValueError, RecursionError) as error:
        raise StartupError(f"{path} is not valid TOML: {error}") from error
    except probatio.MultipleInvalid as error:
        mistakes = "; ".join(map(describe, error.errors))
        raise StartupError(f"Please correct {path}: {mistakes}") from error
    name = path.stem.encode(errors="replace").decode()
    return Routine(name, keys["start"], frozenset(keys["days"]), keys["step"])


class RoutineFolder:
    """A file with a mistake keeps its last good version. Both methods block."""

    def __init__(self, folder: Path) -> None:
        self.routines: tuple[Routine, ...] = ()
        self.problems: tuple[str, ...] = ()
        self._folder = folder
        # Each file's size and time, its last good version, and what is wrong with it.
        self._files: dict[Path, tuple[object, Routine | None, str]] = {}

    def furnish(self) -> None:
        """Make the folder, with the examples, unless the user has one."""
        try:
            if not self._folder.exists():
                shutil.copytree(_EXAMPLES, self._folder, copy_function=shutil.copyfile)
        except OSError as error:
            _LOGGER.warning("Cannot make %s: %s", self._folder, error)

    def reload(self) -> None:
        """Read what has changed."""
        paths = sorted(self._folder.glob("[!.]*.toml", case_sensitive=False))
        self._files = {path: self._read(path) for path in paths[:MAX_FILES]}
        self.routines = tuple(good for _, good, _ in self._files.values() if good)
        problems = [problem for _, _, problem in self._files.values() if problem]
        if paths[MAX_FILES:]:
            problems.append(f"Only {MAX_FILES} files of {self._folder} are read")
        for problem in set(problems) - set(self.problems):
            _LOGGER.warning("%s", problem)
        self.problems = tuple(problems)

    def _read(self, path: Path) -> tuple[object, Routine | None, str]:
        known, good, problem = self._files.get(path, (None, None, ""))
        try:
            status = path.stat()
            if (
                stamp := (status.st_size, status.st_ctime_ns, status.st_mtime_ns)
            ) == known:
                return known, good, problem
            return stamp, read_routine(path), ""
        except OSError as error:
            return None, good, f"Cannot read {path}: {error.strerror}"
        except StartupError as error:
            return stamp, good, str(error)
