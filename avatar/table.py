"""Reading a TOML table, with errors that name the key."""

import difflib
from collections.abc import Collection
from typing import Any, NamedTuple, override

from .errors import AvatarError

MAX_PIXELS_ACROSS = 100_000


class Box(NamedTuple):
    """A rectangle. Its right and bottom edges are just outside it."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def start(self) -> complex:
        """The top left corner."""
        return complex(self.left, self.top)

    @property
    def end(self) -> complex:
        """The bottom right corner."""
        return complex(self.right, self.bottom)

    @override
    def __str__(self) -> str:
        return f"[{', '.join(f'{edge:g}' for edge in self)}]"


def suggestion(word: str, known: Collection[str]) -> str:
    """Return a sentence with the nearest known word, or else with all of them."""
    if close := difflib.get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(known)}."


class Table:
    """One table. A key that is left out reads as None, or as the given default."""

    def __init__(self, name: str, values: object, known: Collection[str]) -> None:
        if not isinstance(values, dict):
            raise AvatarError(f"{name} must be a table, with keys: {', '.join(known)}")
        self.name = name
        self.values: dict[str, Any] = values
        for key in values:
            if key not in known:
                hint = suggestion(key, known)
                raise AvatarError(f"unknown key {self.path(key)}. {hint}")

    def path(self, key: str) -> str:
        """Return a key's full name."""
        return f"{self.name}.{key}" if self.name else key

    def wrong(self, key: str, expected: str) -> AvatarError:
        """Return the error for a missing or wrong value."""
        found = f"not {self.values[key]!r}" if key in self.values else "but is missing"
        return AvatarError(f"{self.path(key)} must be {expected}, {found}")

    def table(self, key: str, known: Collection[str]) -> Table:
        """Read a table, which is empty if left out."""
        return Table(self.path(key), self.values.get(key, {}), known)

    def flag(self, key: str) -> bool:
        """Read a switch, which is on if left out."""
        if not isinstance(value := self.values.get(key, True), bool):
            raise self.wrong(key, "true or false")
        return value

    def number(self, key: str, low: float, high: float, default: float) -> float:
        """Read a number within bounds."""
        if key not in self.values:
            return default
        if not _is_number(value := self.values[key]) or not low <= value <= high:
            raise self.wrong(key, f"a number from {low:g} to {high:g}")
        return float(value)

    def count(self, key: str, high: int) -> int:
        """Read a whole number, which is 1 if left out."""
        value = self.values.get(key, 1)
        if not _is_number(value) or value % 1 or not 1 <= value <= high:
            raise self.wrong(key, f"a whole number from 1 to {high}")
        return int(value)

    def choice(self, key: str, known: Collection[str]) -> str | None:
        """Read one of a few words."""
        if (value := self.values.get(key)) is None:
            return None
        if (word := str(value).strip().lower()) not in known:
            hint = suggestion(word, known)
            raise AvatarError(f"{self.path(key)} cannot be {value!r}. {hint}")
        return word

    def point(self, key: str) -> complex | None:
        """Read [x, y]."""
        if (value := self.values.get(key)) is None:
            return None
        if not _are_numbers(value, 2):
            raise self.wrong(key, "[x, y]")
        return complex(*value)

    def pair(self, key: str) -> tuple[complex, complex] | None:
        """Read two points that lie apart, and return the left one first."""
        match self.values.get(key):
            case None:
                return None
            case [one, other] if (
                _are_numbers(one, 2)
                and _are_numbers(other, 2)
                and abs(one[0] - other[0]) >= 1
            ):
                return complex(*min(one, other)), complex(*max(one, other))
        raise self.wrong(key, "two points side by side, as [[x, y], [x, y]]")

    def box(self, key: str) -> Box | None:
        """Read [left, top, right, bottom]."""
        return self._box(key, self.values[key]) if key in self.values else None

    def boxes(self, key: str) -> tuple[Box, ...]:
        """Read a box, or a list of them."""
        match self.values.get(key):
            case None:
                return ()
            case [list(), *_] as several:
                return tuple(self._box(key, each) for each in several)
            case one:
                return (self._box(key, one),)

    def _box(self, key: str, value: Any) -> Box:  # noqa: ANN401 - as the user wrote it
        if not _are_numbers(value, 4):
            raise self.wrong(key, "[left, top, right, bottom]")
        box = Box(*value)
        if box.right - box.left < 1 or box.bottom - box.top < 1:
            raise self.wrong(key, "[left, top, right, bottom], in that order")
        if box.left < 0 or box.top < 0:
            raise AvatarError(f"{self.path(key)} {box} lies off the picture")
        return box


def _is_number(value: Any) -> bool:  # noqa: ANN401 - as the user wrote it
    return type(value) in {int, float} and abs(value) <= MAX_PIXELS_ACROSS


def _are_numbers(value: object, count: int) -> bool:
    return (
        isinstance(value, list) and len(value) == count and all(map(_is_number, value))
    )
