"""The members' names and features. Nobody else's ever enter."""

import unicodedata
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import store
from .config import RECOGNISERS, Recogniser
from .errors import Code, VisionError
from .face import Floats

MAX_PEOPLE = 32
MAX_PHOTOS = 20
MAX_NAME_CHARACTERS = 60

# For each name and recogniser, one row a photo.
type _People = dict[str, dict[str, Floats]]


def tidy_name(typed: str) -> str:
    """Return a name as it is kept, or raise `VisionError`."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    kinds = set(map(unicodedata.category, name))
    invisible = kinds <= {"Cf", "Zs"}
    if invisible or len(name) > MAX_NAME_CHARACTERS or kinds & {"Cc", "Cs"}:
        raise VisionError(
            Code.BAD_NAME, f"A name is 1 to {MAX_NAME_CHARACTERS} printable characters"
        )
    return name


class Household:
    """For one thread. Every method raises `VisionError` while the file is unusable."""

    def __init__(self, file: Path) -> None:
        self._file = file

    @cached_property
    def _people(self) -> _People:
        return store.read(self._file, _parse)

    def photos(self, recogniser: str) -> dict[str, int]:
        """Return how many photos of each member a recogniser has seen."""
        return {
            name: len(features.get(recogniser, ()))
            for name, features in self._people.items()
        }

    def known_as(self, name: str) -> str:
        """Return the spelling under which someone is enrolled, or else `name`."""
        return next((n for n in self._people if _folded(n) == _folded(name)), name)

    def likeness(self, recogniser: Recogniser, features: Floats) -> dict[str, float]:
        """Return a face's similarity to the average of each member's photos."""
        # Taking the nearest photo instead would give a stranger a chance with each.
        averages = {
            name: seen[recogniser.name].mean(axis=0)
            for name, seen in self._people.items()
            if recogniser.name in seen
        }
        return {
            name: float(features @ average / np.linalg.norm(average))
            for name, average in averages.items()
        }

    def add(self, name: str, recogniser: Recogniser, features: Floats) -> None:
        """Keep one more photo's features, in place of the oldest if need be."""
        if name not in self._people and len(self._people) >= MAX_PEOPLE:
            raise VisionError(
                Code.HOUSEHOLD_FULL,
                f"A household has {MAX_PEOPLE} people at most. Delete someone first",
            )
        seen = self._people.get(name, {})
        rows = [*seen.get(recogniser.name, ()), features.astype(float).round(5)]
        seen = seen | {recogniser.name: np.array(rows[-MAX_PHOTOS:])}
        self._replace(self._people | {name: seen})

    def remove(self, name: str) -> None:
        """Forget a member, for every recogniser."""
        if name not in self._people:
            raise VisionError(Code.UNKNOWN_PERSON, "Nobody is enrolled by that name")
        self._replace({n: seen for n, seen in self._people.items() if n != name})

    def _replace(self, people: _People) -> None:
        store.write(
            self._file,
            {
                name: {recogniser: rows.tolist() for recogniser, rows in seen.items()}
                for name, seen in people.items()
            },
        )
        self._people = people


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _parse(stored: dict[str, dict[str, Any]]) -> _People:
    return {
        name: {
            recogniser: np.asarray_chkfinite(rows, float).reshape(
                max(len(rows), 1), RECOGNISERS[recogniser].features
            )
            for recogniser, rows in seen.items()
        }
        for name, seen in stored.items()
    }
