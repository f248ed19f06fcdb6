"""How an action is described: what it runs, and the fields that it takes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

import probatio
from homeassistant.core import SupportsResponse
from homeassistant.helpers import config_validation as cv
from homeassistant.util.json import JsonObjectType

from .voice import MAX_MESSAGE_LENGTH

MAX_EXPIRY = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Field:
    """One item of action data, and the translated way to say that it is wrong."""

    validator: Callable[[Any], Any]
    error: str
    hints: dict[str, object]
    required: bool = False


@dataclass(frozen=True, slots=True)
class Action:
    """`run` gets each targeted robot or brain in turn, and the fields by name."""

    run: Callable[..., Awaitable[JsonObjectType | None]]
    fields: dict[str, Field]
    response: SupportsResponse = SupportsResponse.NONE
    on_brain: bool = False
    admin_only: bool = False


def text(limit: int, *, required: bool = False) -> Field:
    """Return a field for text that is not blank."""
    validator = probatio.All(cv.string, str.strip, probatio.Length(1, limit))
    return Field(validator, "invalid_text", {"limit": limit}, required)


def choice(kind: type[StrEnum], *, required: bool = False) -> Field:
    """Return a field for one of some names."""
    hints: dict[str, object] = {"choices": ", ".join(kind)}
    return Field(probatio.Coerce(kind), "invalid_choice", hints, required)


def number(low: int, high: int) -> Field:
    """Return a field for a number within bounds."""
    validator = probatio.All(probatio.Coerce(float), probatio.Range(low, high))
    return Field(validator, "invalid_number", {"low": low, "high": high})


MESSAGE = text(MAX_MESSAGE_LENGTH, required=True)
FLAG = Field(cv.boolean, "invalid_choice", {"choices": "true, false"})
EXPIRY = Field(
    probatio.All(cv.time_period, probatio.Range(timedelta(seconds=1), MAX_EXPIRY)),
    "invalid_duration",
    {"days": MAX_EXPIRY.days},
)
