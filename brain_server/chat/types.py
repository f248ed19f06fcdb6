"""What goes into a reply, and what comes out of it."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from .tokens import count_json

_TOOL_FRAME_TOKENS = 18

type ToolRunner = Callable[[str, dict[str, Any]], Awaitable[object]]


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as a model sees it. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]
    # How much of a request it takes. Counted once, while the turn still listens.
    tokens: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        tokens = count_json(self.as_json("input_schema")) + _TOOL_FRAME_TOKENS
        object.__setattr__(self, "tokens", tokens)

    def as_json(self, schema_key: str) -> dict[str, Any]:
        """Return the tool for a vendor, each of which has its name for the schema."""
        return {
            "name": self.name,
            "description": self.description,
            schema_key: self.parameters,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    """Who is being spoken to, where, and what it may do."""

    # Each robot, or other surface, has its own history.
    robot: str
    language: str = "en"
    time_zone: str | None = None
    place: str = ""
    mode: str = "voice"
    led_mode: str = "auto"
    at_home: bool = True
    long_form: bool = False
    shaking: bool = False
    child_safe: bool = False
    guest: bool = False
    # The household members who are known to be there.
    people: tuple[str, ...] = ()
    # Home Assistant's description of the home, and its tools.
    instructions: str = ""
    tools: tuple[ToolSpec, ...] = ()
    began: float = field(default_factory=time.monotonic, compare=False)

    @property
    def speaker(self) -> str:
        """Who is speaking, if only one person can be."""
        return self.people[0] if len(self.people) == 1 and not self.guest else ""


@dataclass(frozen=True, slots=True)
class Words:
    """More of the reply, free of reasoning, tags and tool calls."""

    text: str


class Settled(Words):
    """The answer to a command about memory, which has stored all that it should."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Cue:
    """What the model chose for the body. Home Assistant decides what is allowed."""

    channel: str | None = None
    gesture: str | None = None
    face: str | None = None
    set_mode: str | None = None
    set_led_mode: str | None = None
