"""Ringing for a timer: on the robot, or wherever else the user can be reached."""

import asyncio
from contextlib import suppress
from typing import override

from homeassistant.components import persistent_notification
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.dispatcher import async_dispatcher_send

from .. import fallback
from ..robot import Face
from ..voice import Announcement, Outcome
from ..voice.media import BELL
from .reflex import Reflex
from .sayings import saying
from .timers import Timer

RING_SECONDS = 120.0
# After a restart, a robot that stays connected needs a moment to find us again.
RECONNECT_SECONDS = 15
# One that ended longer ago, while Home Assistant was down, is only reported.
MAX_OVERDUE_SECONDS = 3600.0


class Alarm(Reflex[bool]):
    """Whether the robot is ringing. Several timers take turns."""

    _ringing: set[asyncio.Task[None]]
    _has_rung = False

    @override
    async def async_start(self) -> None:
        self._ringing = set()
        self.follow(self.robot.signals.talk, self._called)

    def ring(self, timer: Timer) -> None:
        """Tell the user that a timer has ended."""
        async_dispatcher_send(self.hass, self.robot.signals.timer, timer.name)
        self.spawn(self._tell(timer))

    def silence(self) -> None:
        """Stop ringing."""
        for task in self._ringing:
            task.cancel()

    def _called(self) -> None:
        # A conversation that holds back the first ring is no answer to it.
        if self.robot.conversation.playing or self._has_rung:
            self.silence()

    async def _tell(self, timer: Timer) -> None:
        recent = timer.seconds_left > -MAX_OVERDUE_SECONDS
        heard = False
        if recent and self.body.policy.may_act_unprompted and await self._is_there():
            ringing = self.spawn(self._ring(timer))
            self._ringing.add(ringing)
            self.publish(state=True)
            await asyncio.wait([ringing])
            self._ringing.discard(ringing)
            self._has_rung = False
            self.publish(bool(self._ringing))
            heard = ringing.cancelled()
        if not heard:
            await self._fall_back(timer, aloud=recent)

    async def _is_there(self) -> bool:
        if self.robot.profile.firmware.stays_connected:
            for _ in range(RECONNECT_SECONDS):
                if self.robot.data.reachable:
                    break
                await asyncio.sleep(1)
        return self.robot.data.reachable

    async def _ring(self, timer: Timer) -> None:
        """Return once it is clear that nobody is going to answer."""
        announce, text = self.robot.conversation.announce, _sentence(timer, timer.name)
        self.body.express(Face.SURPRISED)
        first = Announcement(message=text, media_id=BELL, urgent=True)
        if await announce(first) is not Outcome.SPOKEN:
            return
        self._has_rung = True
        with suppress(HomeAssistantError):  # The bell needs no voice.
            await announce(Announcement(message=text, urgent=True))
        with suppress(TimeoutError):
            async with asyncio.timeout(RING_SECONDS):
                again = Announcement(media_id=BELL, urgent=True)
                while await announce(again) is Outcome.SPOKEN:
                    pass

    async def _fall_back(self, timer: Timer, *, aloud: bool) -> None:
        # Without its name, as the recorder keeps what an action is called with.
        hass, text = self.hass, _sentence(timer, None)
        speaker, notifier = self.tuning.timer_speaker, self.tuning.timer_notifier
        ways = [fallback.async_notify(hass, notifier, text)] if notifier else []
        if speaker and aloud and self.body.policy.may_sound:
            ways.append(fallback.async_speak(hass, speaker, text))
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
