"""What happened to the robot, kept across reboots for tests to read."""

import logging
import time
from dataclasses import dataclass, field
from typing import NoReturn, override

from .model import Json, Restart

_LOGGER = logging.getLogger(__name__)

MAX_RECORDS = 10_000
MAX_TRAFFIC_LINES = 40
MAX_TRAFFIC_CHARACTERS = 220


class Log[T](list[T]):
    """A list that forgets its oldest items."""

    def __init__(self, limit: int = MAX_RECORDS) -> None:
        super().__init__()
        self._limit = limit
        self._appended = 0

    @override
    def append(self, item: T) -> None:
        super().append(item)
        self._appended += 1
        del self[: -self._limit]

    def since(self, mark: int) -> tuple[list[T], int]:
        """Return the items appended after a mark, and the next mark."""
        return self[max(0, len(self) - self._appended + mark) :], self._appended


@dataclass(frozen=True)
class ToolCall:
    """A call that reached its tool; `at` is when it arrived at the robot."""

    name: str
    arguments: Json
    at: float


@dataclass
class Records:
    """Counters and logs."""

    connections: int = 0
    avatar_loads: int = 0
    last_refusal: int | None = None
    pairing_code: str | None = None
    messages: Log[Json] = field(default_factory=Log)
    tool_calls: Log[ToolCall] = field(default_factory=Log)
    sounds: Log[str] = field(default_factory=Log)
    faults: Log[str] = field(default_factory=Log)
    # Every text sent for the screen, visible or not, as (role, text).
    captions: Log[tuple[str, str]] = field(default_factory=lambda: Log(100))
    traffic: Log[str] = field(default_factory=lambda: Log(MAX_TRAFFIC_LINES))

    def trace(self, line: str) -> None:
        """Keep a line for the report of a failed wait."""
        self.traffic.append(f"{time.monotonic():.3f} {line[:MAX_TRAFFIC_CHARACTERS]}")

    def fault(self, description: str) -> None:
        """Note a mistake by the server; a run of the same one counts once."""
        if self.faults[-1:] != [description]:
            self.faults.append(description)
            self.trace(f"!! {description}")
            _LOGGER.warning("Server fault: %s", description)

    def crash(self, cause: str) -> NoReturn:
        """Note a mistake that the firmware does not survive, and reboot."""
        self.fault(f"crash: {cause}")
        raise Restart
