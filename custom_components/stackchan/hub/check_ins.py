"""What the OTA checks reveal: a robot that keeps restarting, or cannot connect."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later

from ..issues import set_issue

MAX_ROBOTS = 32
LOOP_BOOTS = 5
LOOP_SECONDS = 600.0


@dataclass(slots=True)
class _History:
    boots: deque[float] = field(default_factory=lambda: deque(maxlen=LOOP_BOOTS))
    timers: dict[str, CALLBACK_TYPE] = field(default_factory=dict)


class CheckIns:
    """Follows robots whether or not they are paired, as the first one never is."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._robots: dict[str, _History] = {}

    def note_boot(self, mac: str, name: str) -> None:
        """Take a check, which a robot makes once after each start."""
        history = self._robots[mac] = self._robots.pop(mac, _History())
        if len(self._robots) > MAX_ROBOTS:
            self.forget(next(iter(self._robots)))
        now = self._hass.loop.time()
        history.boots.append(now)
        if len(history.boots) == LOOP_BOOTS and now - history.boots[0] < LOOP_SECONDS:
            set_issue(self._hass, "reboot_loop", mac, present=True, name=name)
            self._later(LOOP_SECONDS, "reboot_loop", mac, present=False)

    def expect(self, mac: str, name: str, url: str, within_seconds: float) -> None:
        """Raise an issue unless a robot that has just checked in connects in time."""
        self._later(
            within_seconds, "unreachable", mac, present=True, name=name, url=url
        )

    def note_connection(self, mac: str) -> None:
        """Take the proof that a robot can reach us."""
        if history := self._robots.get(mac):
            history.timers.pop("unreachable", lambda: None)()
            set_issue(self._hass, "unreachable", mac, present=False)

    def forget(self, mac: str) -> None:
        """Drop all that is known of a robot."""
        for key, stop in self._robots.pop(mac, _History()).timers.items():
            stop()
            set_issue(self._hass, key, mac, present=False)

    def _later(
        self, seconds: float, key: str, mac: str, *, present: bool, **details: str
    ) -> None:
        @callback
        def decide(_now: datetime) -> None:
            set_issue(self._hass, key, mac, present=present, **details)

        timers = self._robots[mac].timers
        timers.pop(key, lambda: None)()
        job = HassJob(decide, cancel_on_shutdown=True)
        timers[key] = async_call_later(self._hass, seconds, job)
