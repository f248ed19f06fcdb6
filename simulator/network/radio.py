"""What Wi-Fi does to traffic: stalls, and the naps of power saving."""

import asyncio
import random
import time

from ..model import Timings
from ..tasks import Slot, Tasks

DEEP_POWER_SAVE = "max_modem"
# An estimate of how long traffic keeps the radio from napping.
AWAKE_SECONDS = 0.3
MAX_UNSENT_BYTES = 16 << 20


class Radio:
    """Lets bytes through, at once or late."""

    def __init__(self, timings: Timings, tasks: Tasks) -> None:
        self._timings = timings
        self._stall = Slot(tasks)
        self._clear = asyncio.Event()
        self._clear.set()
        self._held: dict[asyncio.StreamWriter, bytearray] = {}
        self._awake_until = 0.0
        self.power_save = DEEP_POWER_SAVE

    def stall(self, seconds: float) -> None:
        """Hold all traffic for a while."""
        self._clear.clear()
        self._stall.after(seconds, self._resume)

    def transmit(self, writer: asyncio.StreamWriter, data: bytes) -> None:
        """Write now, or when the stall is over."""
        self._awake_until = time.monotonic() + AWAKE_SECONDS
        if not self._clear.is_set():
            self._held.setdefault(writer, bytearray()).extend(data)
        elif writer.transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
            writer.transport.abort()
        elif not writer.is_closing():
            writer.write(data)

    async def deliver(self, *, idle: bool) -> None:
        """Wait until something that was sent to the robot would reach it."""
        napping = idle and self.power_save == DEEP_POWER_SAVE
        if napping and time.monotonic() > self._awake_until:
            longest = self._timings.power_save_jitter_seconds
            await asyncio.sleep(random.uniform(0, longest))  # noqa: S311 - not a secret
        await self._clear.wait()
        self._awake_until = time.monotonic() + AWAKE_SECONDS

    def _resume(self) -> None:
        self._clear.set()
        while self._held:
            writer, data = self._held.popitem()
            self.transmit(writer, bytes(data))
