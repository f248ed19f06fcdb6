"""Photos, which come by way of the gateway's disk."""

from contextlib import suppress
from functools import partial

from ..errors import RobotRefusedError
from ..mcp import ToolCaller
from ..models import Pose
from ..robot import PHOTO_TOOL
from ..transfers import UPLOAD_SECONDS
from .captures import Captures
from .errors import CapturesError
from .tools import POSE_TOOL


class GatewayCamera:
    """Takes no photo without a folder to delete it from."""

    def __init__(self, mcp: ToolCaller, captures: Captures | None) -> None:
        self._mcp = mcp
        self._captures = captures

    async def take_photo(self) -> bytes:
        """Return a JPEG, which is no longer on the gateway's disk."""
        if self._captures is None:
            raise CapturesError("the gateway's folder of photos is not known")
        return await self._captures.collect(
            partial(
                self._mcp.call, PHOTO_TOOL, {"question": "-"}, timeout=UPLOAD_SECONDS
            )
        )

    async def read_pose(self) -> Pose | None:
        """Ask the servos where the lens points."""
        with suppress(RobotRefusedError):
            match await self._mcp.call(POSE_TOOL):
                case {"yaw": int(yaw), "pitch": int(pitch)}:
                    return Pose.nearest(yaw, pitch)
        return None
