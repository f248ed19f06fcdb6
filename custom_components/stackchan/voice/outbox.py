"""Announcements that wait for their turn, or for the robot, across restarts."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from ..body import Policy
from ..errors import failure, mistake
from ..settings import SAVE_DELAY_SECONDS, robot_store
from ..signals import Waited

_LOGGER = logging.getLogger(__name__)

MAX_WAITING = 20
MAX_MESSAGE_LENGTH = 2000
DEFAULT_EXPIRY = timedelta(hours=1)
RETRY_SECONDS = 15.0


class Outcome(StrEnum):
    """What became of an announcement, as its caller is told."""

    SPOKEN = "spoken"
    SILENCED = "silenced"
    QUEUED = "queued"
    DROPPED = "dropped"


@dataclass(frozen=True, slots=True, kw_only=True)
class Announcement:
    """Words to speak, or media to play with the words as its caption."""

    message: str = ""
    media_id: str | None = None
    chime_id: str | None = None
    # Speech that Home Assistant has already begun to make, and keeps for a while.
    tts_token: str | None = None
    quiet: bool = False
    needs_presence: bool = False
    # Who gets the message if it expires.
    notifier: str | None = None
    is_question: bool = False
    # The robot's own idea, which is not for a guest, nor for the mode `off`.
    unprompted: bool = False
    urgent: bool = False

    @property
    def is_fleeting(self) -> bool:
        """Whether it ends with its caller, and so is never queued or stored."""
        return self.is_question or self.unprompted or self.urgent


@dataclass(eq=False, slots=True)
class Letter:
    """An announcement in the outbox."""

    announcement: Announcement
    expires_at: float
    retry_at: float = 0.0
    being_made: bool = False
    result: Outcome | HomeAssistantError = Outcome.QUEUED
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_waiting(self) -> bool:
        """Whether it is not made at once, and so is private."""
        queued = self.answered.is_set() or self.announcement.needs_presence
        return (
            queued
            and self.result is Outcome.QUEUED
            and not self.announcement.is_fleeting
        )


class Outbox:
    """First in, first out, except that one which failed steps back for a while."""

    def __init__(self, hass: HomeAssistant, mac: str) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.on_waited: Callable[[Waited], None] = lambda _waited: None
        self._hass = hass
        self._policy = Policy()
        self._present = False
        self._started = False
        self._store: Store[dict[str, Any]] = robot_store(hass, mac, "outbox")
        self._letters: list[Letter] = []
        self._closed = False
        self._stop_timer: CALLBACK_TYPE = lambda: None

    @property
    def waiting(self) -> int:
        """How many could not be made at once."""
        return sum(letter.answered.is_set() for letter in self._letters)

    async def async_load(self) -> None:
        """Take up what was waiting at the last shutdown."""
        stored = await self._store.async_load() or {"waiting": []}
        try:
            self._letters = [
                Letter(Announcement(**item["announcement"]), float(item["expires_at"]))
                for item in stored["waiting"]
            ]
        except KeyError, TypeError, ValueError:
            _LOGGER.warning(
                "The waiting announcements in %s are damaged", self._store.key
            )
        self.release_callers()

    def start(self) -> None:
        """Let announcements expire, now that their notifiers can be told."""
        self._started = True
        self._changed()

    def admit(self, policy: Policy, *, present: bool) -> None:
        """Follow who is there to hear."""
        if (policy, present) != (self._policy, self._present):
            self._policy, self._present = policy, present
            self._changed()

    def forbids(self, letter: Letter) -> bool:
        """Whether an announcement must not go on, even if it has begun."""
        if letter.announcement.unprompted and not self._policy.may_act_unprompted:
            return True
        private = letter.is_waiting or letter.announcement.unprompted
        return letter.result is Outcome.DROPPED or (private and self._policy.has_guest)

    async def async_close(self) -> None:
        """Stop, leaving what is waiting on disk."""
        self.release_callers()
        self._closed = True
        self._stop_timer()
        await self._store.async_save(self._stored())

    def add(self, announcement: Announcement, expires_in: timedelta) -> Letter:
        """Put an announcement at the back."""
        too_long = len(announcement.message) > MAX_MESSAGE_LENGTH
        if too_long or not (announcement.message.strip() or announcement.media_id):
            raise mistake("invalid_text", field="message", limit=MAX_MESSAGE_LENGTH)
        if len(self._letters) >= MAX_WAITING and not announcement.urgent:
            raise failure("outbox_full", limit=MAX_WAITING)
        letter = Letter(announcement, _now() + expires_in.total_seconds())
        self._letters.append(letter)
        self._changed()
        return letter

    def next_due(self) -> Letter | None:
        """Return the announcement to make now. It stays in until it is finished."""
        now = _now()
        return next(
            (
                each
                for each in self._letters
                if each.retry_at <= now < each.expires_at and not self._withholds(each)
            ),
            None,
        )

    @contextmanager
    def making(self, letter: Letter) -> Iterator[None]:
        """Keep an announcement from expiring while it is being made."""
        letter.being_made = True
        try:
            yield
        finally:
            letter.being_made = False
            self._changed()

    def finish(self, letter: Letter, result: Outcome | HomeAssistantError) -> None:
        """Take an announcement out, and tell its caller."""
        if letter.is_waiting and isinstance(result, Outcome):
            self._report(letter, delivered=True)
        letter.result = result
        letter.answered.set()
        if letter in self._letters:
            self._letters.remove(letter)
            self._changed()

    def postpone(self, letter: Letter) -> None:
        """Try again later, and let the caller go."""
        letter.retry_at = _now() + RETRY_SECONDS
        letter.announcement = replace(letter.announcement, tts_token=None)
        letter.answered.set()
        self._changed()

    def release_callers(self) -> None:
        """Tell everyone who waits that theirs is queued."""
        for letter in self._letters:
            letter.answered.set()
        self._changed()

    async def async_leave_queued(self, letter: Letter) -> None:
        """Make sure that an announcement outlives its caller, and a crash."""
        letter.answered.set()
        self._changed()
        if not self._closed:
            await self._store.async_save(self._stored())

    @callback
    def _changed(self, _fired_at: datetime | None = None) -> None:
        if self._closed:
            return
        now = _now()
        moments = []
        for letter in [each for each in self._letters if not each.being_made]:
            if self._withholds(letter):
                letter.answered.set()
            if letter.expires_at <= now and self._started:
                if not letter.announcement.is_fleeting:
                    self._report(letter, delivered=False)
                letter.result = failure("expired")
                letter.answered.set()
                self._letters.remove(letter)
            else:
                moments += [
                    at for at in (letter.retry_at, letter.expires_at) if now < at
                ]
        self._stop_timer()
        if moments:
            self._stop_timer = async_call_later(
                self._hass, min(moments) - now, self._changed
            )
        self._store.async_delay_save(self._stored, SAVE_DELAY_SECONDS)
        self.on_change()

    def _withholds(self, letter: Letter) -> bool:
        unheard = letter.announcement.needs_presence and not self._present
        return unheard or self.forbids(letter)

    def _report(self, letter: Letter, *, delivered: bool) -> None:
        announcement = letter.announcement
        self.on_waited(Waited(announcement.message, delivered, announcement.notifier))

    def _stored(self) -> dict[str, Any]:
        return {
            "waiting": [
                {
                    "announcement": asdict(each.announcement),
                    "expires_at": each.expires_at,
                }
                for each in self._letters
                if not each.announcement.is_fleeting
            ]
        }


def _now() -> float:
    return dt_util.utcnow().timestamp()
