"""What a robot tells whoever drives it."""

from dataclasses import dataclass
from enum import Enum, auto

SHORTEST_SWUNG_MS = 400
SWING_SECONDS = 1.5


class Output(Enum):
    """A part of the body that the firmware also writes to."""

    CAPTION = auto()
    FACE = auto()
    HEAD = auto()
    LEDS = auto()


@dataclass(frozen=True, slots=True)
class Summoned:
    """A person tapped the screen or said the wake word, and wants to talk."""


@dataclass(frozen=True, slots=True)
class Touched:
    """A hand left the top of the head."""

    duration_ms: int
    uptime_ms: int

    @property
    def swing_seconds(self) -> float:
        """For how long the firmware now swings the head by itself."""
        return SWING_SECONDS if self.duration_ms >= SHORTEST_SWUNG_MS else 0.0


@dataclass(frozen=True, slots=True)
class Overwritten:
    """The firmware changed these outputs, so what we last sent no longer shows."""

    outputs: tuple[Output, ...]


type RobotEvent = Summoned | Touched | Overwritten
