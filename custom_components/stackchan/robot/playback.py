"""Pace audio so that the robot's queue neither overflows nor runs dry.

The robot holds 40 packets and silently drops any more. It reports nothing, so we keep
its clock ourselves, and learn what has arrived from the replies to small probes.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from .errors import RobotError
from .opus import FRAME_SECONDS, Encoder

# What is queued plays on after we stop, so this also bounds how fast we fall silent.
LEAD_SECONDS = 0.48
PROBE_EVERY_FRAMES = 10
# After a network stall everything in flight lands at once, and must fit the queue.
MAX_FRAMES_IN_FLIGHT = 32
# The decoder and the amplifier run a little behind the queue.
OUTPUT_DELAY_SECONDS = 0.12


class Playback:
    """Sends frames to one robot in real time."""

    def __init__(
        self, send: Callable[[bytes], None], probe: Callable[[], Awaitable[object]]
    ) -> None:
        self._send = send
        self._probe = probe
        self._now = asyncio.get_running_loop().time
        self._ends_at = 0.0
        self._slowest_probe_seconds = 0.0

    async def play(self, frames: AsyncIterator[bytes]) -> None:
        """Send every frame, taking each from the source only when it is due."""
        encoder = Encoder()
        sent = arrived = probed = 0
        probe: asyncio.Task[RobotError | None] | None = None
        self._slowest_probe_seconds = 0.0
        try:
            async for frame in frames:
                self._send(encoder.encode(frame))
                self._ends_at = max(self._ends_at, self._now()) + FRAME_SECONDS
                sent += 1
                stalled = sent - arrived >= MAX_FRAMES_IN_FLIGHT
                if probe is not None and (stalled or probe.done()):
                    if error := await probe:
                        raise error
                    if stalled:  # The frames in flight have only just landed.
                        self._ends_at = self._now() + (sent - arrived) * FRAME_SECONDS
                        self._slowest_probe_seconds = 0.0
                    arrived, probe = probed, None
                if probe is None and sent - probed >= PROBE_EVERY_FRAMES:
                    probed, probe = sent, asyncio.create_task(self._time_probe())
                due_at = self._ends_at + FRAME_SECONDS - LEAD_SECONDS
                await asyncio.sleep(due_at - self._now())
            if probe is not None:
                await probe
            await self._time_probe()
        finally:
            if probe is not None:
                probe.cancel()

    async def finished(self) -> None:
        """Wait until the last frame has been heard, allowing for a slow network."""
        delay = self._slowest_probe_seconds + OUTPUT_DELAY_SECONDS
        await asyncio.sleep(self._ends_at + delay - self._now())

    async def _time_probe(self) -> RobotError | None:
        started_at = self._now()
        try:
            await self._probe()
        except RobotError as error:
            return error
        seconds = self._now() - started_at
        self._slowest_probe_seconds = max(self._slowest_probe_seconds, seconds)
        return None
