"""What has been reported about the room. It is kept in memory only."""

import time
from collections.abc import Iterator
from datetime import datetime

_OBSERVATION_SECONDS = 3600


class Surroundings:
    """The latest report of presence, and the latest observation."""

    def __init__(self) -> None:
        self._presence: tuple[bool, float] | None = None
        self._observation = ("", 0.0)

    def set_presence(self, *, present: bool, since: float) -> None:
        """Note that the user came or left, at a time in seconds since the epoch."""
        self._presence = present, since

    def saw(self, sentence: str) -> None:
        """Note what the camera has just seen."""
        self._observation = sentence, time.time()

    def notes(self, now: datetime) -> Iterator[str]:
        """Yield sentences for a prompt."""

        def minutes_since(moment: float) -> str:
            return f"{max(0, now.timestamp() - moment) / 60:.0f} min"

        if self._presence:
            present, since = self._presence
            where = "in sight" if present else "out of sight"
            yield f"The user has been {where} for {minutes_since(since)}."
        sentence, at = self._observation
        if sentence and now.timestamp() - at < _OBSERVATION_SECONDS:
            yield f"Your camera saw, {minutes_since(at)} ago: {sentence}"
