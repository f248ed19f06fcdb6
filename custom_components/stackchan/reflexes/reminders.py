"""Copies of the timers in a factory robot, which can ring them while disconnected."""

import asyncio
import logging
import math
from typing import override

from homeassistant.util import dt as dt_util

from ..robot import FactoryRobot, Robot, RobotError
from .reflex import Reflex
from .sayings import SAYINGS, saying

_LOGGER = logging.getLogger(__name__)


class Reminders(Reflex[None]):
    """They chime in any mode, so they need the user's consent."""

    _changed: asyncio.Event | None = None
    # The robot may still hold some from before we started.
    _may_hold_some = True

    @override
    async def keep(self, link: Robot) -> None:
        if not isinstance(link, FactoryRobot):
            return
        changed = self._changed = asyncio.Event()
        mirrored = None
        while True:
            changed.clear()
            ends = self._ends()
            if ends != mirrored and (ends or self._may_hold_some):
                mirrored = ends
                await self._mirror(link, ends)
            await changed.wait()

    @override
    def reconsider(self) -> None:
        if self._changed is not None:
            self._changed.set()

    def _ends(self) -> list[float]:
        if not (self.tuning.mirror_timers and self.body.policy.may_sound):
            return []
        return [
            each.ends_at for each in self.reflexes.timers.data.values() if each.ends_at
        ]

    async def _mirror(self, link: FactoryRobot, ends: list[float]) -> None:
        self._may_hold_some = True
        message = saying("reminder", self.robot.assist.language)
        now = dt_util.utcnow().timestamp()
        try:
            await link.stop_reminders(SAYINGS["reminder"])
            for end in ends:
                await link.create_reminder(math.ceil(end - now), message)
        except RobotError as error:
            _LOGGER.debug("The timers could not be mirrored: %s", error)
        else:
            self._may_hold_some = bool(ends)
