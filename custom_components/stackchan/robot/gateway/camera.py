"""Photos, which come by way of the gateway's disk."""

import asyncio
from contextlib import suppress
from typing import override

from ..camera import PHOTO_TOOL, Camera
from ..errors import RobotRefusedError
from ..mcp import ToolCaller
from ..transfers import UPLOAD_SECONDS
from .captures import Captures
from .errors import CapturesError


class GatewayCamera(Camera):
    """Takes no photo without a folder to delete it from."""

    def __init__(self, mcp: ToolCaller, captures: Captures | None) -> None:
        self._mcp = mcp
        self._captures = captures
        self._allowed = True
        self._asking: asyncio.Timeout | None = None

    def allow(self, *, allowed: bool) -> None:
        """Follow the policy, since a photo can wait long in the gateway's queue."""
        self._allowed = allowed
        if not allowed and self._asking and not self._asking.expired():
            self._asking.reschedule(0)

    @override
    async def take_photo(self) -> bytes:
        if self._captures is None:
            raise CapturesError("the gateway's folder of photos is not known")
        return await self._captures.collect(self._ask)

    async def _ask(self) -> object:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as self._asking:
                    if self._allowed:
                        return await self._mcp.call(
                            PHOTO_TOOL, {"question": "-"}, timeout=UPLOAD_SECONDS
                        )
        finally:
            self._asking = None
        raise RobotRefusedError("the photo was called off")
