"""Home Assistant's voice timers, kept across restarts."""

import logging
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, override

from homeassistant.components.intent import (
    TimerEventType,
    TimerInfo,
    async_register_timer_handler,
)
from homeassistant.components.intent.const import TIMER_DATA
from homeassistant.core import callback
from homeassistant.helpers import intent
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..settings import robot_store
from .reflex import Reflex

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

_LOGGER = logging.getLogger(__name__)

# Home Assistant takes any length, and the calendar ends.
MAX_SECONDS = 100 * 365 * 86_400


@dataclass(frozen=True, slots=True, kw_only=True)
class Timer:
    """One timer, with its length as it was asked for."""

    name: str | None
    language: str
    hours: int
    minutes: int
    seconds: int
    # None while it is paused.
    ends_at: float | None
    seconds_when_paused: int = 0

    @property
    def seconds_left(self) -> float:
        """How long it has to run, which is negative once it is overdue."""
        if self.ends_at is None:
            return self.seconds_when_paused
        return self.ends_at - dt_util.utcnow().timestamp()

    @property
    def end(self) -> datetime | None:
        """When it will ring."""
        return (
            None if self.ends_at is None else datetime.fromtimestamp(self.ends_at, UTC)
        )


class Timers(Reflex[dict[str, Timer]]):
    """Follows the timers of this robot, which Home Assistant holds only in memory."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, {})
        self._store: Store[dict[str, Any]] = robot_store(self.hass, robot.mac, "timers")
        # Those that have ended, until the user has been told.
        self._untold: list[Timer] = []

    @override
    async def async_start(self) -> None:
        stored = await self._store.async_load() or self._stored()
        try:
            self.data = {key: Timer(**each) for key, each in stored["timers"].items()}
            self._untold = [Timer(**each) for each in stored["untold"]]
        except AttributeError, KeyError, TypeError:
            _LOGGER.warning("The timers in %s are damaged", self._store.key)
        self.follow(self.robot.signals.started, lambda: self.spawn(self._restore()))

    @override
    async def async_stop(self) -> None:
        await super().async_stop()
        await self._store.async_save(self._stored())

    async def _restore(self) -> None:
        device_id, manager = self.robot.device_id, self.hass.data[TIMER_DATA]
        self.on_stop(async_register_timer_handler(self.hass, device_id, self._follow))
        for timer in self._untold:
            self.spawn(self._tell(timer))
        # After a reload, Home Assistant still has them.
        lost = {
            key: each for key, each in self.data.items() if key not in manager.timers
        }
        # The paused ones go first, so that each is the only one there is to pause.
        for key, timer in sorted(lost.items(), key=lambda row: row[1].end is not None):
            self._put(key, None)
            if timer.seconds_left < 1:
                self._finish(timer)
                continue
            left = round(timer.seconds_left)
            info = manager.timers[
                manager.start_timer(device_id, 0, 0, left, timer.language, timer.name)
            ]
            # People name a timer by the length that they asked for.
            info.start_hours = timer.hours or None
            info.start_minutes = timer.minutes or None
            info.start_seconds = timer.seconds or None
            self._put(info.id, timer)
            if timer.ends_at is None:
                await self._pause(timer)

    async def _pause(self, timer: Timer) -> None:
        # The manager's own method has another name in each release.
        try:
            await intent.async_handle(
                self.hass,
                DOMAIN,
                intent.INTENT_PAUSE_TIMER,
                language=timer.language,
                device_id=self.robot.device_id,
            )
        except intent.IntentError:
            _LOGGER.warning("A timer that was paused is running again")

    @callback
    def _follow(self, event: TimerEventType, info: TimerInfo) -> None:
        left, now = min(info.seconds_left, MAX_SECONDS), dt_util.utcnow().timestamp()
        timer = Timer(
            name=info.name,
            language=info.language,
            hours=info.start_hours or 0,
            minutes=info.start_minutes or 0,
            seconds=info.start_seconds or 0,
            ends_at=now + left if info.is_active else None,
            seconds_when_paused=0 if info.is_active else left,
        )
        over = event in {TimerEventType.CANCELLED, TimerEventType.FINISHED}
        self._put(info.id, None if over else timer)
        if event is TimerEventType.FINISHED:
            self._finish(replace(timer, ends_at=now))

    def _finish(self, timer: Timer) -> None:
        async_dispatcher_send(self.hass, self.robot.signals.timer, timer.name)
        self._untold.append(timer)
        self.spawn(self._tell(timer))

    async def _tell(self, timer: Timer) -> None:
        await self.reflexes.alarm.tell(timer)
        self._untold.remove(timer)
        self._store.async_delay_save(self._stored)

    def _put(self, key: str, timer: Timer | None) -> None:
        timers = self.data | {key: timer}
        self.publish({key: each for key, each in timers.items() if each is not None})
        self._store.async_delay_save(self._stored)

    def _stored(self) -> dict[str, Any]:
        return {
            "timers": {key: asdict(each) for key, each in self.data.items()},
            "untold": [asdict(each) for each in self._untold],
        }
