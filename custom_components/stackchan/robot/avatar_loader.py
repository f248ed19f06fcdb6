"""Having a robot on MCP firmware download a face set."""

import asyncio
from collections.abc import Callable

from yarl import URL

from .avatar_set import AvatarSet
from .errors import RobotRefusedError, RobotUnreachableError
from .link import Link
from .protocol import AvatarLoaded
from .transfers import AVATAR_PATH, Download

START_SECONDS = 60.0
SLOWEST_BYTES_PER_SECOND = 8000
MAX_REASON_LENGTH = 64


class NoRoomError(RobotRefusedError):
    """The set does not fit beside the one that the robot has."""


class AvatarLoader:
    """Asks for one download at a time, and waits for its result."""

    def __init__(
        self, link: Link, origin: Callable[[], URL], on_loaded: Callable[[], None]
    ) -> None:
        self._link = link
        self._origin = origin
        self._on_loaded = on_loaded
        self._results: asyncio.Queue[AvatarLoaded] = asyncio.Queue(1)

    def take(self, result: AvatarLoaded) -> None:
        """Take the robot's report of a download."""
        if self._results.empty():
            self._results.put_nowait(result)

    async def load(self, new: AvatarSet, download: Download) -> None:
        """Have it download a set. The old one survives a RobotRefusedError."""
        self._link.send(
            {
                "type": "avatar_set_fetch",
                "url": f"{self._origin()}{AVATAR_PATH}",
                "token": download.token,
                "mode": new.mode,
                "checksum": f"sha256:{new.checksum}",
                "expected_size": len(new.data),
            }
        )
        self._results = asyncio.Queue(1)
        patience = START_SECONDS + len(new.data) / SLOWEST_BYTES_PER_SECOND
        try:
            async with asyncio.timeout(patience):
                result = await self._results.get()
                # A download from an earlier connection may report on this one.
                while result.error is None and download.share < 1:
                    result = await self._results.get()
        except TimeoutError as error:
            download.withdraw()
            raise RobotUnreachableError("the download did not end") from error
        if result.error == "psram_oom":
            raise NoRoomError(result.error)
        if result.error is not None:
            reason = result.error[:MAX_REASON_LENGTH]
            raise RobotRefusedError(f"{reason} at {self._origin()}")
        self._on_loaded()
