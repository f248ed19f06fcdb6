"""What the microphone hears, from its opening until its closing."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress

from .opus import Decoder

# Thirty seconds, the longest that the MCP firmware listens.
MAX_UNREAD_PACKETS = 500
# The robot streams even in silence, so after such a gap it has stopped or is stalled.
GAP_SECONDS = 1.0


class Recording:
    """Holds packets until they are read. Nothing is decoded unless it is."""

    def __init__(
        self, catch_up: Callable[[], Awaitable[None]], wake_word: str | None = None
    ) -> None:
        self.wake_word = wake_word
        self.unclaimed = True
        self.ended = False
        self._catch_up = catch_up
        self._decoder: Decoder | None = None
        self._put_back: deque[bytes] = deque()
        self._packets: asyncio.Queue[bytes] = asyncio.Queue(MAX_UNREAD_PACKETS)

    def add(self, packet: bytes) -> None:
        """Keep a packet, unless the recording has ended or is full."""
        with suppress(asyncio.QueueFull, asyncio.QueueShutDown):
            self._packets.put_nowait(packet)

    def put_back(self, pcm: list[bytes]) -> None:
        """Leave what was read, and all that follows, for the next listener."""
        self._put_back.extend(pcm)
        self.unclaimed = True

    def end(self) -> None:
        """Take no more packets."""
        self.ended = True
        self._packets.shutdown()

    def discard(self) -> None:
        """Take no more packets, and drop the unread ones."""
        self.ended, self.unclaimed = True, False
        self._put_back.clear()
        self._packets.shutdown(immediate=True)

    async def __aiter__(self) -> AsyncGenerator[bytes]:
        """Yield 16 kHz mono 16-bit PCM."""
        decoder = self._decoder = self._decoder or Decoder()
        while self._put_back:
            yield self._put_back.popleft()
        gap_seconds = None  # The listener decides how long to wait for a first sound.
        while True:
            try:
                async with asyncio.timeout(gap_seconds):
                    packet = await self._packets.get()
            except asyncio.QueueShutDown:
                return
            except TimeoutError:
                # Half a request could do the wrong thing, so wait out a stall.
                await self._catch_up()
                if self._packets.empty():
                    return
                continue
            gap_seconds = GAP_SECONDS
            if pcm := decoder.decode(packet):
                yield pcm
            # A burst after a network stall must not hog the loop.
            await asyncio.sleep(0)
