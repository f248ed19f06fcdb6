"""What the microphone hears, from its opening until its closing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from .opus import Decoder

# Thirty seconds, the longest that the MCP firmware listens.
MAX_UNREAD_PACKETS = 500
# The robot streams even in silence, so a gap this long means that it has stopped.
GAP_SECONDS = 2.5


class Recording:
    """Holds packets until they are read. Nothing is decoded unless it is."""

    def __init__(self, wake_word: str | None = None) -> None:
        self.wake_word = wake_word
        self.ended = False
        self._packets: asyncio.Queue[bytes] = asyncio.Queue(MAX_UNREAD_PACKETS)

    def add(self, packet: bytes) -> None:
        """Keep a packet, unless the recording has ended or is full."""
        with suppress(asyncio.QueueFull, asyncio.QueueShutDown):
            self._packets.put_nowait(packet)

    def end(self, *, discard: bool = False) -> None:
        """Take no more packets, and optionally drop the unread ones."""
        self.ended = True
        self._packets.shutdown(immediate=discard)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Yield 16 kHz mono 16-bit PCM."""
        decoder = Decoder()
        gap_seconds = None  # The listener decides how long to wait for a first sound.
        while True:
            try:
                async with asyncio.timeout(gap_seconds):
                    packet = await self._packets.get()
            except asyncio.QueueShutDown, TimeoutError:
                return
            gap_seconds = GAP_SECONDS
            if pcm := decoder.decode(packet):
                yield pcm
            # A burst after a network stall must not hog the loop.
            await asyncio.sleep(0)
