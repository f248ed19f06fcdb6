"""The face sets that a robot on MCP firmware can wear."""

import asyncio
import logging
from typing import TYPE_CHECKING, override

from ..body.portrait import layered_set
from ..layer import Layer
from ..robot import Feature, McpRobot, Robot, RobotError, Transfers

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

_LOGGER = logging.getLogger(__name__)

AVATAR_RETRY_SECONDS = (5, 30, 300)


class AvatarKeeper(Layer[None]):
    """Sends our face whenever the robot may have lost it, which a reboot does."""

    def __init__(self, robot: RobotCoordinator, transfers: Transfers) -> None:
        super().__init__(robot, None)
        self._body = robot.body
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

    @override
    async def keep(self, link: Robot) -> None:
        if not isinstance(link, McpRobot) or Feature.FACE not in link.profile.features:
            return
        delays = iter(AVATAR_RETRY_SECONDS)
        while await self._missing.wait():
            try:
                await link.avatar.load(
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
