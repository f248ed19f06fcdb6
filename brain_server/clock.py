"""The household's local time."""

import time
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


class Clock:
    """Goes by a turn's zone, the config's, Home Assistant's, or the machine's."""

    def __init__(self, configured: str | None) -> None:
        self._configured = configured
        self.reported: str | None = None

    def now(self, time_zone: str | None = None) -> datetime:
        """Return the time in the first zone that exists."""
        for name in filter(None, (time_zone, self._configured, self.reported)):
            with suppress(ZoneInfoNotFoundError, ValueError, OSError):
                return datetime.fromtimestamp(time.time(), ZoneInfo(name))
        return datetime.fromtimestamp(time.time()).astimezone()
