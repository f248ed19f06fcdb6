"""Ringing for a timer: on the robot, or wherever else the user can be reached."""

import asyncio
from contextlib import suppress
from typing import override

from homeassistant.components import persistent_notification
from homeassistant.exceptions import HomeAssistantError

from .. import fallback
from ..robot import Face
from ..voice import Announcement, Outcome
from ..voice.media import BELL
from .reflex import Reflex
from .sayings import saying
from .timers import Timer

RING_SECONDS = 120.0
RECONNECT_SECONDS = 15.0
# While Home Assistant was down, the robot has come to try only once a minute.
FIRST_CONNECT_SECONDS = 70.0
# One that ended longer ago, while Home Assistant was down, is only reported.
MAX_OVERDUE_SECONDS = 3600.0


class Alarm(Reflex[bool]):
    """Whether the robot is ringing. Several timers take turns."""

    _ringing: set[asyncio.Task[None]]
    _has_rung = False
    _started_at = 0.0

    @override
    async def async_start(self) -> None:
        self._ringing = set()
        self._started_at = self.hass.loop.time()
        self.follow(self.robot.signals.talk, self.answer)

    async def tell(self, timer: Timer) -> None:
        """Return once the user has been told that a timer has ended."""
        recent = timer.seconds_left > -MAX_OVERDUE_SECONDS
        heard = False
        if recent and self.body.policy.may_act_unprompted and await self._is_there():
            ringing = self.spawn(self._ring(timer))
            self._ringing.add(ringing)
            self.publish(state=True)
            await asyncio.wait([ringing])
            self._ringing.discard(ringing)
            self._has_rung &= bool(self._ringing)
            self.publish(bool(self._ringing))
            heard = ringing.cancelled()
        if not heard:
            await self._fall_back(timer, aloud=recent)

    def silence(self) -> None:
        """Stop ringing."""
        for task in self._ringing:
            task.cancel()

    def answer(self) -> None:
        """Take a pat or a call, which is no answer while the first ring is held up."""
        sounding = self.robot.conversation.playing and self.body.speaker.playing
        if sounding or self._has_rung:
            self.silence()

    async def _is_there(self) -> bool:
        now = self.hass.loop.time
        until = max(now() + RECONNECT_SECONDS, self._started_at + FIRST_CONNECT_SECONDS)
        if self.robot.profile.firmware.stays_connected:
            while not self.robot.data.reachable and now() < until:  # noqa: ASYNC110 - brief and rare
                await asyncio.sleep(1)
        return self.robot.data.reachable

    async def _ring(self, timer: Timer) -> None:
        """Return once it is clear that nobody is going to answer."""
        self.body.express(Face.SURPRISED)
        if not await self._play(self._spoken(timer), BELL):
            return
        self._has_rung = True
        await self._play(self._spoken(timer))
        with suppress(TimeoutError):
            async with asyncio.timeout(RING_SECONDS):
                while await self._play("", BELL):
                    pass

    async def _play(self, text: str, media_id: str | None = None) -> bool:
        announcement = Announcement(message=text, media_id=media_id, urgent=True)
        with suppress(HomeAssistantError):  # Such as for want of a voice.
            outcome = await self.robot.conversation.announce(announcement)
            return outcome is Outcome.SPOKEN
        return False

    def _spoken(self, timer: Timer) -> str:
        return _sentence(timer, None if self.body.policy.has_guest else timer.name)

    async def _fall_back(self, timer: Timer, *, aloud: bool) -> None:
        hass, text = self.hass, _sentence(timer, timer.name)
        speaker, notifier = self.tuning.timer_speaker, self.tuning.timer_notifier
        ways = [fallback.async_notify(hass, notifier, text)] if notifier else []
        if speaker and aloud and self.body.policy.may_sound:
            ways.append(fallback.async_speak(hass, speaker, self._spoken(timer)))
        if not any(await asyncio.gather(*ways)):
            persistent_notification.async_create(hass, text, self.robot.display_name)


def _sentence(timer: Timer, name: str | None) -> str:
    if name:
        return saying("named timer", timer.language, name=name)
    units = {"hours": timer.hours, "minutes": timer.minutes, "seconds": timer.seconds}
    length = "".join(
        saying(unit, timer.language, count=count)
        for unit, count in units.items()
        if count
    )
    return saying("timer", timer.language, length=length.strip())
