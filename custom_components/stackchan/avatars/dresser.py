"""The downloads that take a robot from the set that it has to another."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from ..robot import McpRobot, RobotRefusedError, Transfers
from ..robot.avatar_loader import NoRoomError
from ..robot.avatar_set import AvatarSet, SetMode
from ..robot.transfers import Download
from .library import Library, UnreadableSetError
from .wearing import Wearing

# How often a download is looked in on, and so how long it may hold up a conversation.
WATCH_SECONDS = 2.0


class Dresser:
    """Loads sets, and keeps `wearing` true to what the robot then has."""

    def __init__(
        self,
        wearing: Wearing,
        library: Library,
        transfers: Transfers,
        on_progress: Callable[[float], None],
    ) -> None:
        self._wearing = wearing
        self._library = library
        self._transfers = transfers
        self._on_progress = on_progress
        self._download: Download | None = None

    def break_off(self) -> None:
        """End the download that may be under way."""
        if self._download is not None:
            self._download.withdraw()

    async def dress(
        self, link: McpRobot, checksum: str, must_give_way: Callable[[], bool]
    ) -> None:
        """Load a set. A matrix freezes the face for long, so it can be given up."""
        worn = self._wearing.checksum
        if self._download is not None:
            await self._download.finished()  # It fetches one set at a time.
        try:
            new = await self._library.async_read(checksum)
        except UnreadableSetError:
            if worn is None:
                await self._send_stand_in(link, self._library.default)
            raise
        if new.mode is SetMode.LAYERED:
            await self._send(link, new, new)
            return
        if worn is None or self._wearing.crowded:
            # The small set gives a bare robot a face at once, and frees an old matrix.
            # Made from the old set, it keeps that face should the new one fail.
            old = new
            with suppress(UnreadableSetError):
                old = await self._library.async_read(worn or checksum)
            await self._send_stand_in(link, old)
        if not must_give_way():
            await self._send(link, new, new, must_give_way)

    async def _send_stand_in(self, link: McpRobot, full: AvatarSet) -> None:
        await self._send(link, await asyncio.to_thread(full.as_layered), full)
        self._wearing.in_full = False

    async def _send(
        self,
        link: McpRobot,
        sent: AvatarSet,
        full: AvatarSet,
        must_give_way: Callable[[], bool] = lambda: False,
    ) -> None:
        wearing, large = self._wearing, sent.mode is SetMode.MATRIX
        # If the connection ends meanwhile, we never learn which set it has.
        was_in_full, was_crowded = wearing.in_full, wearing.crowded
        wearing.in_full, wearing.crowded = False, was_crowded or large
        download = self._download = self._transfers.offer_avatar(sent.data)

        async def watch() -> None:
            while not must_give_way():
                self._on_progress(download.share if sent is full else 0)
                await asyncio.sleep(WATCH_SECONDS)
            download.withdraw()

        watching = asyncio.create_task(watch())
        try:
            await link.avatar.load(sent, download)
        except RobotRefusedError as error:
            wearing.in_full = was_in_full and wearing.checksum is not None
            wearing.crowded = was_crowded or isinstance(error, NoRoomError)
            if not (large and download.withdrawn):
                raise
        else:
            wearing.checksum, wearing.loaded_at = full.checksum, time.time()
            wearing.in_full, wearing.crowded = True, large
        finally:
            watching.cancel()
