"""The messages that a robot sends, parsed."""

import json
from dataclasses import dataclass
from typing import Any

from .events import Touched

MAX_WAKE_WORD_LENGTH = 64


@dataclass(frozen=True, slots=True)
class Hello:
    """The robot's opening message."""


@dataclass(frozen=True, slots=True)
class Audio:
    """One Opus packet from the microphone."""

    packet: bytes


@dataclass(frozen=True, slots=True)
class WakeWordHeard:
    """The wake word was spoken; listening starts next."""

    phrase: str


@dataclass(frozen=True, slots=True)
class ListenStarted:
    """The microphone opened."""


@dataclass(frozen=True, slots=True)
class ListenStopped:
    """The microphone closed."""


@dataclass(frozen=True, slots=True)
class Aborted:
    """A person interrupted the robot; listening starts next."""


@dataclass(frozen=True, slots=True)
class AvatarLoaded:
    """An avatar download ended, with the firmware's reason if it failed."""

    error: str | None


@dataclass(frozen=True, slots=True)
class McpReply:
    """The answer to one of our requests."""

    request_id: int
    result: dict[str, Any]
    error: str | None = None


type Message = (
    Hello
    | Audio
    | WakeWordHeard
    | ListenStarted
    | ListenStopped
    | Aborted
    | Touched
    | AvatarLoaded
    | McpReply
)


def parse_touch(event: object) -> Touched | None:
    """Parse the fields of a touch, which a gateway passes on unchanged."""
    match event:
        case {
            "event_type": "touch",
            "duration_ms": int(duration_ms),
            "ts": int(uptime_ms),
        } if 0 <= duration_ms < 2**32:
            return Touched(duration_ms, uptime_ms)
    return None


def parse_message(text: str) -> Message | None:  # noqa: C901, PLR0911 - one flat table
    """Parse a text frame. Like the firmware, ignore what is unknown or malformed."""
    try:
        data = json.loads(text)
    except ValueError, RecursionError:
        return None
    match data:
        case {"type": "hello"}:
            return Hello()
        case {"type": "listen", "state": "start"}:
            return ListenStarted()
        case {"type": "listen", "state": "stop"}:
            return ListenStopped()
        case {"type": "listen", "state": "detect", "text": str(phrase)}:
            return WakeWordHeard(phrase[:MAX_WAKE_WORD_LENGTH])
        case {"type": "abort"}:
            return Aborted()
        case {"type": "stackchan-event"}:
            return parse_touch(data)
        case {"type": "avatar_set_loaded", "ok": ok}:
            return AvatarLoaded(None if ok is True else str(data.get("error")))
        case {"type": "mcp", "payload": {"id": int(id_), "result": dict(result)}}:
            return McpReply(id_, result)
        case {"type": "mcp", "payload": {"id": int(id_), "error": dict(error)}}:
            return McpReply(id_, {}, str(error.get("message")))
    return None
