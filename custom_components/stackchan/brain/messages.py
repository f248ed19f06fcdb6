"""What is asked of a turn, and the events that it answers with."""

from dataclasses import dataclass
from typing import Any

from .errors import BrainError


@dataclass(frozen=True)
class Tool:
    """A tool that the model may call. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class TurnRequest:
    """One turn's circumstances. With `text`, no audio is sent."""

    robot: str
    language: str
    text: str | None = None
    aloud: bool = True
    # "aggressive", "default" or "relaxed".
    patience: str = "default"
    long_form: bool = False
    mode: str = "voice"
    led_mode: str = "auto"
    at_home: bool = True
    child_safe: bool = False
    guest: bool = False
    # The household members who are known to be there.
    people: tuple[str, ...] = ()
    shaking: bool = False
    time_zone: str | None = None
    place: str = ""
    instructions: str = ""
    tools: tuple[Tool, ...] = ()
    vocabulary: tuple[str, ...] = ()
    voice: str | None = None


@dataclass(frozen=True)
class SpeechStarted:
    """Somebody may be speaking. It comes again if the sound held no words."""


@dataclass(frozen=True)
class Draft:
    """The request so far, which the speaker may yet add to. Answer with `claim`."""

    number: int
    text: str


@dataclass(frozen=True)
class SpeechEnded:
    """The pause has outlasted the patience, and no more audio is wanted."""


@dataclass(frozen=True)
class Committed:
    """The draft that turned out to be the request."""

    number: int
    text: str
    # Whether the reply was made for a guest's ears.
    guest: bool = False


@dataclass(frozen=True)
class Cue:
    """What the model chose for the body."""

    channel: str | None = None
    gesture: str | None = None
    face: str | None = None
    set_mode: str | None = None
    set_led_mode: str | None = None


@dataclass(frozen=True)
class Words:
    """More of the reply's text."""

    text: str


@dataclass(frozen=True)
class Audio:
    """The next piece of the reply's one WAV stream."""

    data: bytes


@dataclass(frozen=True)
class ToolCall:
    """The model calls an offered tool. Answer with `tool_result`."""

    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Done:
    """The last event. Without a `Committed` before it, nobody spoke.

    `timings_ms` has "pause", "hearing", "thinking" and "speaking", for those that ran.
    """

    expects_answer: bool
    timings_ms: dict[str, int]
    voice_failed: bool = False


type TurnEvent = (
    SpeechStarted
    | Draft
    | SpeechEnded
    | Committed
    | Cue
    | Words
    | Audio
    | ToolCall
    | Done
)


def read_event(message: dict[str, Any]) -> TurnEvent:
    """Read a turn's message, or raise the `BrainError` that it amounts to."""
    event: TurnEvent
    match message:
        case {"type": "speech_started"}:
            event = SpeechStarted()
        case {"type": "draft", "number": int(number), "text": str(text)}:
            event = Draft(number, text)
        case {"type": "speech_ended"}:
            event = SpeechEnded()
        case {"type": "committed", "number": int(number), "text": str(text)}:
            event = Committed(number, text, message.get("guest") is True)
        case {
            "type": "cue",
            "channel": str() | None as channel,
            "gesture": str() | None as gesture,
            "face": str() | None as face,
            "set_mode": str() | None as mode,
            "set_led_mode": str() | None as led_mode,
        }:
            event = Cue(channel, gesture, face, mode, led_mode)
        case {"type": "words", "text": str(text)}:
            event = Words(text)
        case {
            "type": "tool_call",
            "id": str(call_id),
            "name": str(name),
            "arguments": dict(arguments),
        }:
            event = ToolCall(call_id, name, arguments)
        case {
            "type": "done",
            "expects_answer": bool(expects_answer),
            "timings_ms": dict(timings),
        } if all(isinstance(each, int) for each in timings.values()):
            event = Done(expects_answer, timings, message.get("voice_failed") is True)
        case {"type": "error", "error": str(reason)}:
            raise BrainError(reason)
        case _:
            raise BrainError("The brain sent a message that makes no sense")
    return event
