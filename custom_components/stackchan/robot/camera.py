"""Photos, which are asked for on the socket and arrive over HTTP."""

import secrets
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from typing import override

from yarl import URL

from .errors import RobotRefusedError
from .mcp import McpClient, ToolCaller
from .models import Pose
from .transfers import PHOTO_PATH, UPLOAD_SECONDS, Transfers

POSE_TOOL = "self.robot.get_head_angles"
PHOTO_TOOL = "self.camera.take_photo"


class Camera(ABC):
    """A robot's camera."""

    _mcp: ToolCaller

    @abstractmethod
    async def take_photo(self) -> bytes:
        """Return a JPEG, and leave no copy. The robot can do nothing else meanwhile."""

    async def read_pose(self) -> Pose | None:
        """Ask the servos where the lens points, which a hand may have changed."""
        with suppress(RobotRefusedError):
            match await self._mcp.call(POSE_TOOL):
                case {"yaw": int(yaw), "pitch": int(pitch)}:
                    return Pose.nearest(yaw, pitch)
        return None


class DirectCamera(Camera):
    """Keeps a photo only while someone waits for that very photo."""

    _mcp: McpClient

    def __init__(self, mcp: McpClient) -> None:
        self._mcp = mcp
        self._awaited: dict[str, bytes] = {}

    async def point_at(
        self, origin: URL, transfers: Transfers, cleanup: ExitStack
    ) -> None:
        """Tell the robot where to upload, with a token that lasts until the cleanup."""
        token = cleanup.enter_context(transfers.accept_photos(self._receive))
        await self._mcp.initialize(
            {"vision": {"url": f"{origin}{PHOTO_PATH}", "token": token}}
        )

    @property
    def busy(self) -> bool:
        """Whether a photo is holding up the robot's main loop."""
        return bool(self._awaited)

    @override
    async def take_photo(self) -> bytes:
        ticket = secrets.token_hex(8)
        self._awaited[ticket] = b""
        try:
            await self._mcp.call(
                PHOTO_TOOL, {"question": ticket}, timeout=UPLOAD_SECONDS
            )
        finally:
            jpeg = self._awaited.pop(ticket)
        if not jpeg:
            raise RobotRefusedError("no photo arrived")
        return jpeg

    def _receive(self, question: str, jpeg: bytes) -> None:
        if question in self._awaited:
            self._awaited[question] = jpeg
