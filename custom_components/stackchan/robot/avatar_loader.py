"""Having a robot on MCP firmware download a face set."""

import asyncio
import hashlib
from collections.abc import Callable

from yarl import URL

from .errors import RobotRefusedError, RobotUnreachableError
from .link import Link
from .protocol import AvatarLoaded
from .transfers import AVATAR_PATH, Transfers

AVATAR_LOAD_SECONDS = 120.0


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

    async def load(self, layered_set: bytes, transfers: Transfers) -> None:
        """Have it download a face. The old one survives any failure."""
        self._link.send(
            {
                "type": "avatar_set_fetch",
                "url": f"{self._origin()}{AVATAR_PATH}",
                "token": transfers.offer_avatar(layered_set),
                "mode": "layered",
                "checksum": f"sha256:{hashlib.sha256(layered_set).hexdigest()}",
                "expected_size": len(layered_set),
            }
        )
        self._results = asyncio.Queue(1)
        try:
            async with asyncio.timeout(AVATAR_LOAD_SECONDS):
                result = await self._results.get()
        except TimeoutError as error:
            raise RobotUnreachableError("the download did not end") from error
        if result.error is not None:
            raise RobotRefusedError(f"{result.error} at {self._origin()}")
        self._on_loaded()
