"""When to speak first. There is one quota and one back-off for the whole household."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
ANSWER_SECONDS = 15 * _MINUTE
# The gap after an answered attempt. Each that is ignored makes it four times as long.
GAP_SECONDS, MAX_GAP_SECONDS = _HOUR, 7 * _DAY
LEAVE_IN_PEACE_SECONDS = 30 * _MINUTE
ABSENCE_SECONDS = 3 * _HOUR
SILENCE_SECONDS = 3 * _DAY
WELCOME_SECONDS = 20 * _MINUTE
# A phone reports its arrival before its owner is through the door.
DOORSTEP_SECONDS = 3 * _MINUTE
_SOCIAL_HOURS = range(9, 21)
_NOON = 12


class Occasion(StrEnum):
    """A reason to speak, from the most pressing to the least."""

    WELCOME = "welcome"
    FOLLOW_UP = "follow_up"
    SILENCE = "silence"
    MORNING = "morning"
    EVENING = "evening"
    DOUBT = "doubt"


# In minutes of the day.
_WINDOWS = {
    Occasion.MORNING: range(8 * 60, 10 * 60),
    Occasion.EVENING: range(19 * 60, 21 * 60),
}


@dataclass
class Outreach:
    """Times are in seconds since the epoch, and 0 is never."""

    last_contact: float = 0
    away_since: float = 0
    returned_at: float = 0
    ignored: int = 0
    day: str = ""
    count_today: int = 0
    last: dict[str, float] = field(default_factory=dict)

    def contact(self, now: datetime) -> None:
        """Note a talk or a pat."""
        self.last_contact = now.timestamp()
        if self.last_contact - self._last_attempt <= ANSWER_SECONDS:
            self.ignored = 0

    def presence(self, now: datetime, *, around: bool) -> None:
        """Note whether anybody is there. A night's sleep is not a time away."""
        if not around:
            self.away_since = self.away_since or now.timestamp()
        elif self.away_since:
            away = now.timestamp() - max(self.away_since, self.last_contact)
            if away >= (ABSENCE_SECONDS if now.hour >= _NOON else _DAY):
                self.returned_at = now.timestamp()
            self.away_since = 0

    def occasions(self, now: datetime, quota: int, *, seen: bool) -> Iterator[Occasion]:
        """Yield each reason that allows a word now."""
        moment = now.timestamp()
        gap = min(GAP_SECONDS * 4**self.ignored, MAX_GAP_SECONDS)
        used = self.count_today if self.day == now.date().isoformat() else 0
        if (
            used >= quota
            or moment - self._last_attempt < gap
            or moment - self.last_contact < LEAVE_IN_PEACE_SECONDS
        ):
            return
        if (home_for := moment - self.returned_at) < DOORSTEP_SECONDS and not seen:
            return
        social = now.hour in _SOCIAL_HOURS
        due = {
            Occasion.WELCOME: home_for <= WELCOME_SECONDS,
            Occasion.FOLLOW_UP: social,
            Occasion.SILENCE: social
            and self.last.get(Occasion.SILENCE, 0) < self.last_contact
            and moment - self.last_contact >= SILENCE_SECONDS,
            Occasion.DOUBT: social and moment - self.last.get(Occasion.DOUBT, 0) > _DAY,
        }
        yield from (
            each for each in Occasion if due.get(each) or self._greets(each, now)
        )

    def attempt(self, occasion: Occasion, now: datetime) -> None:
        """Count an attempt, as ignored until somebody answers it."""
        today = now.date().isoformat()
        self.count_today = self.count_today + 1 if self.day == today else 1
        self.day, self.last[occasion.value] = today, now.timestamp()
        self.ignored += GAP_SECONDS * 4**self.ignored < MAX_GAP_SECONDS

    @property
    def _last_attempt(self) -> float:
        return max(self.last.values(), default=0)

    def _greets(self, occasion: Occasion, now: datetime) -> bool:
        if not (window := _WINDOWS.get(occasion)):
            return False
        # Another minute each day, and the same one after a restart.
        delay = zlib.crc32(f"{now.date()} {occasion}".encode()) % (len(window) // 2)
        minute = now.hour * 60 + now.minute
        greeted = max(self.last.get(occasion, 0), self.last_contact)
        return minute in window[delay:] and now.timestamp() - greeted > ABSENCE_SECONDS
