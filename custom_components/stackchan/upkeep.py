"""Chores of a connection: the status readings, volume and brightness."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from .robot import (
    Robot,
    RobotRefusedError,
    RobotUnreachableError,
    Status,
)

_LOGGER = logging.getLogger(__name__)

# The poll is also the only sign of a dead peer, since pongs cannot be relied on.
POLL_SECONDS = 60.0
MAX_MISSED_POLLS = 3


class StatusKeeper:
    """Polls the readings, and writes volume and brightness as seldom as it can."""

    def __init__(
        self,
        unsent: Callable[[], tuple[int | None, int | None]],
        on_status: Callable[[Status], None],
    ) -> None:
        self._unsent = unsent
        self._on_status = on_status
        self._due = asyncio.Event()

    def refresh(self) -> None:
        """Do not wait for the next poll."""
        self._due.set()

    async def keep(self, robot: Robot) -> None:
        """Run for as long as the robot is connected, and close it if it is dead."""
        missed = 0
        while missed < MAX_MISSED_POLLS:
            self._due.clear()
            try:
                self._on_status(await self._synchronise(robot))
            except RobotUnreachableError:
                missed += 1
                continue
            except RobotRefusedError as error:
                _LOGGER.debug("The robot refused a setting or a poll: %s", error)
            missed = 0
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._due.wait()
        robot.close()

    async def _synchronise(self, robot: Robot) -> Status:
        status = await robot.read_status()
        self._on_status(status)  # The readings count even if a setting is refused.
        volume, brightness = self._unsent()
        if volume is not None and volume != status.volume:
            await robot.set_volume(volume)
            status = replace(status, volume=volume)
        if brightness is not None and brightness != status.brightness:
            await robot.set_brightness(brightness)
            status = replace(status, brightness=brightness)
        return status
