"""Photos, which come by way of the gateway's disk."""

from functools import partial
from typing import override

from ..camera import PHOTO_TOOL, Camera
from ..mcp import ToolCaller
from ..transfers import UPLOAD_SECONDS
from .captures import Captures
from .errors import CapturesError


class GatewayCamera(Camera):
    """Takes no photo without a folder to delete it from."""

    def __init__(self, mcp: ToolCaller, captures: Captures | None) -> None:
        self._mcp = mcp
        self._captures = captures

    @override
    async def take_photo(self) -> bytes:
        if self._captures is None:
            raise CapturesError("the gateway's folder of photos is not known")
        return await self._captures.collect(
            partial(
                self._mcp.call, PHOTO_TOOL, {"question": "-"}, timeout=UPLOAD_SECONDS
            )
        )
