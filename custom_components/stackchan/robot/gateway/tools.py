"""The robot's tools, called by the names that the gateway has for them."""

import asyncio
import json
from typing import Any

from ..camera import PHOTO_TOOL, POSE_TOOL
from ..errors import RobotError, RobotUnreachableError
from ..lips import SEQUENCE_TOOL
from ..mcp_body import (
    ADDRESSES_TOOL,
    ALL_LEDS_TOOL,
    BLINK_TOOL,
    EACH_LED_TOOL,
    FACE_TOOL,
)
from ..robot import BRIGHTNESS_TOOL, HEAD_TOOL, STATUS_TOOL, VOLUME_TOOL
from .session import Session

GATEWAY_NAMES = {
    ADDRESSES_TOOL: "gateway_config_get",
    ALL_LEDS_TOOL: "set_all_leds",
    BLINK_TOOL: "set_blink",
    BRIGHTNESS_TOOL: "set_brightness",
    EACH_LED_TOOL: "set_leds",
    FACE_TOOL: "set_avatar",
    HEAD_TOOL: "move_head",
    PHOTO_TOOL: "take_photo",
    POSE_TOOL: "get_head_angles",
    SEQUENCE_TOOL: "set_mouth_sequence",
    STATUS_TOOL: "get_device_info",
    VOLUME_TOOL: "set_volume",
}


class RelayedTools:
    """Calls one robot's tools, until its connection is closed."""

    def __init__(self, session: Session, device_id: str) -> None:
        self.closed = asyncio.Event()
        self._session = session
        self._device_id = device_id

    async def call(
        self,
        tool: str,
        arguments: dict[str, Any] | None = None,
        *,
        timeout: float | None = None,
    ) -> object:
        """Run a tool and return its result, parsed."""
        if self.closed.is_set():
            raise RobotUnreachableError("the connection is closed")
        relayed = _relayed(arguments or {}) | {"device_id": self._device_id}
        try:
            return await self._session.call(
                GATEWAY_NAMES[tool], relayed, timeout=timeout
            )
        except RobotError:
            self._session.in_doubt.set()
            raise


def _relayed(arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the gateway's form, which has real arrays where the robot has text."""
    match arguments:
        case {"colors": colors}:
            return {"colors": json.loads(colors)}
        case {"steps_json": steps}:
            return {"steps": json.loads(steps)}
        case {"speed_dps": speed, **angles}:
            return {**angles, "speed": speed}
    return arguments
