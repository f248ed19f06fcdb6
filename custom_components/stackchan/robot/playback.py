"""Pace audio so that the robot's queue neither overflows nor runs dry.

The robot holds 40 packets and silently drops any more. It reports nothing, so we keep
its clock ourselves, and learn what has arrived from the replies to small probes.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable

from .errors import RobotError
from .opus import FRAME_SECONDS, Encoder

# What is queued plays on after we stop, so this also bounds how fast we fall silent.
LEAD_SECONDS = 0.48
PROBE_EVERY_FRAMES = 10
# After a network stall everything in flight lands at once, and must fit the queue.
MAX_FRAMES_IN_FLIGHT = 36
# A longer stall fills that window, and moves our clock instead.
MAX_LAG_SECONDS = MAX_FRAMES_IN_FLIGHT * FRAME_SECONDS
# The decoder and the amplifier run a little behind the queue.
OUTPUT_DELAY_SECONDS = 0.12

# Called with a frame's PCM, and the time at which it will play.
type FrameWatcher = Callable[[bytes, float], None]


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

    async def play(self, frames: AsyncIterator[bytes], on_frame: FrameWatcher) -> None:
        """Send every frame when it is due, and tell `on_frame` when it will play."""
        encoder = Encoder()
        sent = arrived = 0
        probes: deque[asyncio.Task[RobotError | None]] = deque()
        self._slowest_probe_seconds = 0.0
        try:
            async for frame in frames:
                self._send(encoder.encode(frame))
                self._ends_at = max(self._ends_at, self._now()) + FRAME_SECONDS
                on_frame(frame, self._ends_at - FRAME_SECONDS)
                sent += 1
                if sent % PROBE_EVERY_FRAMES == 0:
                    probes.append(asyncio.create_task(self._time_probe()))
                while probes and probes[0].done():
                    await _confirm(probes)
                    arrived += PROBE_EVERY_FRAMES
                if (in_flight := sent - arrived) >= MAX_FRAMES_IN_FLIGHT:
                    await _confirm(probes)
                    arrived += PROBE_EVERY_FRAMES
                    # They may all have landed only now.
                    self._ends_at = self._now() + in_flight * FRAME_SECONDS
                due_at = self._ends_at + FRAME_SECONDS - LEAD_SECONDS
                await asyncio.sleep(due_at - self._now())
            probes.append(asyncio.create_task(self._time_probe()))
            while probes:
                await _confirm(probes)
        finally:
            for probe in probes:
                probe.cancel()

    async def finished(self) -> None:
        """Wait until the last frame has been heard, allowing for a slow network."""
        delay = min(self._slowest_probe_seconds, MAX_LAG_SECONDS) + OUTPUT_DELAY_SECONDS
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


async def _confirm(probes: deque[asyncio.Task[RobotError | None]]) -> None:
    """Wait for the oldest probe, and raise its failure."""
    if error := await probes.popleft():
        raise error
