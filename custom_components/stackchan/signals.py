"""What happens to one robot, for whoever wants to know."""

from dataclasses import dataclass
from enum import StrEnum

from homeassistant.util.signal_type import SignalType

from .body.decisions import ModeDecision
from .const import DOMAIN


class TouchKind(StrEnum):
    """How a hand met the head."""

    PAT = "pat"
    DOUBLE_PAT = "double_pat"
    STROKE = "stroke"


@dataclass(frozen=True, slots=True)
class Touch:
    """A hand has left the head."""

    kind: TouchKind
    duration_ms: int


@dataclass(frozen=True, slots=True)
class Said:
    """Words that the robot has spoken or shown."""

    text: str
    aloud: bool


@dataclass(frozen=True, slots=True)
class Waited:
    """An announcement that had to wait has been delivered, or has expired."""

    text: str
    delivered: bool
    notifier: str | None


class Signals:
    """One robot's dispatcher signals."""

    def __init__(self, mac: str) -> None:
        prefix = f"{DOMAIN}_{mac}"
        self.touch = SignalType[Touch](f"{prefix}_touch")
        # Someone has called the robot, or begun a request.
        self.talk = SignalType[()](f"{prefix}_talk")
        self.said = SignalType[Said](f"{prefix}_said")
        self.decision = SignalType[ModeDecision](f"{prefix}_decision")
        self.latency = SignalType[dict[str, int]](f"{prefix}_latency")
        # Home Assistant is running, and the robot's entities exist.
        self.started = SignalType[()](f"{prefix}_started")
        self.timer = SignalType[str | None](f"{prefix}_timer")
        self.waited = SignalType[Waited](f"{prefix}_waited")
        self.policy = SignalType[()](f"{prefix}_policy")
