"""Chores of a connection: the avatar, the status readings, volume and brightness."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from .body import Body
from .body.portrait import layered_set
from .robot import (
    McpRobot,
    Robot,
    RobotError,
    RobotRefusedError,
    RobotUnreachableError,
    Status,
    Transfers,
)

_LOGGER = logging.getLogger(__name__)

# The poll is also the only sign of a dead peer, since pongs cannot be relied on.
POLL_SECONDS = 60.0
MAX_MISSED_POLLS = 3
AVATAR_RETRY_SECONDS = (5, 30, 300)


class AvatarKeeper:
    """Sends our face whenever the robot may have lost it, which a reboot does."""

    def __init__(self, body: Body, transfers: Transfers) -> None:
        self._body = body
        self._transfers = transfers
        self._missing = asyncio.Event()
        self._uptime_ms = 0

    def doubt(self) -> None:
        """Assume that it has rebooted: no tool says which set is loaded."""
        self._uptime_ms = 0
        self._missing.set()

    def note_uptime(self, uptime_ms: int) -> None:
        """Notice a reboot by the robot's clock going backwards."""
        if uptime_ms < self._uptime_ms:
            self.doubt()
        self._uptime_ms = uptime_ms

    async def keep(self, robot: McpRobot) -> None:
        """Run for as long as the robot is connected."""
        delays = iter(AVATAR_RETRY_SECONDS)
        while await self._missing.wait():
            try:
                await robot.load_avatar(
                    await asyncio.to_thread(layered_set), self._transfers
                )
            except RobotError as error:
                if (delay := next(delays, None)) is None:
                    _LOGGER.warning("The robot cannot download its face: %s", error)
                    return
                await asyncio.sleep(delay)
            else:
                self._missing.clear()
            finally:
                self._body.blinking.forget()  # Any download stops it.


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
