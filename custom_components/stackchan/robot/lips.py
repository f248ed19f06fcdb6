"""Lip sync: mouth shapes read from the frames on their way to the speaker."""

import asyncio
import itertools
import json
from collections import deque
from contextlib import suppress

import numpy as np

from .errors import RobotError
from .mcp import ToolCaller
from .opus import FRAME_SECONDS

SEQUENCE_TOOL = "self.display.set_mouth_sequence"
SHORTEST_STEP_MS = 10
# A sequence replaces the last one, and goes out when that has this long left to run.
RENEW_SECONDS = 0.24
# Once a sequence ends the firmware flaps by itself, also through a gap in the audio.
CLOSING_MS = 3000
# Levels are shares of the recent peak, so that the quiet mode looks the same.
CLOSED_BELOW, WIDE_ABOVE = 0.15, 0.55
PEAK_DECAY = 0.97
SILENT_LEVEL = 60.0
# How much of a frame is treble: little in "oo", much in "ee" and "s".
ROUNDED_BELOW, SPREAD_ABOVE = 0.16, 0.55


class Lips:
    """Keeps the robot supplied with the shapes of the frames that it has queued.

    Shapes and audio share a socket, so the network delays both alike.
    """

    def __init__(self, mcp: ToolCaller) -> None:
        self._mcp = mcp
        self._now = asyncio.get_running_loop().time
        self._shapes: deque[tuple[float, str]] = deque()
        self._peak = 0.0
        self._supplied_until = 0.0
        self._due = asyncio.Event()

    def add(self, pcm: bytes, plays_at: float) -> None:
        """Take a frame that has just been sent."""
        self._shapes.append((plays_at, self._shape(pcm)))
        self._drop_played()
        if self._supplied_until - self._now() < RENEW_SECONDS:
            self._due.set()

    def repeat(self) -> None:
        """Send the shapes again, since a new face has cancelled them."""
        self._due.set()

    async def move(self) -> None:
        """Run for as long as one speech lasts."""
        self._shapes.clear()
        self._due.clear()
        self._peak = self._supplied_until = 0.0
        while True:
            unsent = self._shapes and self._supplied_until < self._known_until
            renew_at = self._supplied_until - RENEW_SECONDS if unsent else None
            with suppress(TimeoutError):
                async with asyncio.timeout_at(renew_at):
                    await self._due.wait()
            self._due.clear()
            self._supplied_until = self._known_until
            with suppress(RobotError):  # Speech matters more than its look.
                steps = json.dumps(self._steps())
                await self._mcp.call(SEQUENCE_TOOL, {"steps_json": steps})

    @property
    def _known_until(self) -> float:
        return self._shapes[-1][0] + FRAME_SECONDS if self._shapes else 0.0

    def _drop_played(self) -> None:
        while self._shapes and self._shapes[0][0] + FRAME_SECONDS < self._now():
            self._shapes.popleft()

    def _steps(self) -> list[dict[str, object]]:
        self._drop_played()
        steps: list[dict[str, object]] = []
        start = self._now()
        for shape, frames in itertools.groupby(self._shapes, lambda each: each[1]):
            end = max(frames)[0] + FRAME_SECONDS
            if (milliseconds := round((end - start) * 1000)) >= SHORTEST_STEP_MS:
                steps.append({"shape": shape, "duration_ms": milliseconds})
                start = end
        return [*steps, {"shape": "closed", "duration_ms": CLOSING_MS}]

    def _shape(self, pcm: bytes) -> str:
        samples = np.frombuffer(pcm, np.int16).astype(np.float32)
        level = _level(samples)
        self._peak = max(level, self._peak * PEAK_DECAY)
        if level < max(SILENT_LEVEL, self._peak * CLOSED_BELOW):
            return "closed"
        treble = _level(np.diff(samples)) / level
        if treble > SPREAD_ABOVE:
            return "e"
        if treble < ROUNDED_BELOW:
            return "u"
        return "open" if level > self._peak * WIDE_ABOVE else "half"


def _level(samples: np.ndarray) -> float:
    return float(np.sqrt(samples @ samples / len(samples)))
