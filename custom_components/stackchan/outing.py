"""Away from home: the way in from outside, and the way back."""

import asyncio
import logging
from typing import override

from .hub.addresses import WEBSOCKET_PATH, public_origin, websocket_url
from .layer import Layer
from .robot import McpRobot, Robot, RobotError

_LOGGER = logging.getLogger(__name__)

TRY_HOME_SECONDS = 600.0


class Outing(Layer[bool | None]):
    """Whether the robot was away from the home network when it last connected.

    MCP firmware tries its address, and then its fallback. So the first is the one at
    home, and the second our public one.
    """

    @override
    async def keep(self, link: Robot) -> None:
        self.publish(not self.robot.body.policy.at_home)
        if not isinstance(link, McpRobot):
            return
        try:
            match await link.gateway_config():
                case {"url": url, "fallback_url": str(fallback), "connected_url": used}:
                    if used == url:
                        await self._offer_way_in(link, fallback)
                    elif url and used == fallback:
                        await self._try_home_later(link)
        except RobotError as error:
            _LOGGER.debug("The robot's addresses could not be read or set: %s", error)

    async def _offer_way_in(self, link: McpRobot, fallback: str) -> None:
        origin = public_origin(self.hass)
        wanted = websocket_url(origin) if origin else ""
        # One that leads elsewhere is the owner's. Every change is written to flash.
        ours = not fallback or fallback.endswith(WEBSOCKET_PATH)
        if ours and fallback != wanted:
            await link.set_gateway(fallback_url=wanted)

    async def _try_home_later(self, link: McpRobot) -> None:
        """Hang up at a quiet moment: only a redial tries the home address."""
        await asyncio.sleep(TRY_HOME_SECONDS)
        link.needs_hang_up = True
        self.robot.conversation.reconsider()
