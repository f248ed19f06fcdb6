"""The MCP firmware's face: which frame of an avatar set is on the screen."""

import asyncio
import itertools
import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..hardware.screen import Screen
from ..records import Log
from ..tasks import Slot, Tasks

FACES = ("idle", "happy", "thinking", "sad", "surprised", "embarrassed")
EYES = ("open", "half", "closed")
MOUTHS = ("closed", "half", "open", "e", "u")
LIFTED = "off"
FRAME_WIDTH, FRAME_HEIGHT = 160, 120
FRAME_BYTES = FRAME_WIDTH * FRAME_HEIGHT * 2
FRAME_COUNTS = {"layered": 14, "matrix": 90}
TALKING = [(shape, 0.15) for shape in ("closed", "half", "open", "half")]


@dataclass(frozen=True)
class AvatarSet:
    """Frames of little-endian RGB565, one after another."""

    mode: str
    checksum: str
    data: bytes = field(repr=False)


class Avatar:
    """A face, eyes and a mouth, each animated as the firmware does it."""

    def __init__(self, screen: Screen, tasks: Tasks) -> None:
        self._screen = screen
        self._blink = Slot(tasks)
        self._talk = Slot(tasks)
        self._sequence = Slot(tasks)
        self._deferred: dict[str, Callable[[], None]] | None = None
        # A layered set shows only the part that changed last.
        self._layer = 0
        self.set: AvatarSet | None = None
        self.face = "idle"
        self.eyes = "open"
        self.mouth = "closed"
        # Each shape that was drawn, and when.
        self.mouth_log = Log[tuple[float, str]]()

    @property
    def blinking(self) -> bool:
        """Whether blinking is switched on."""
        return self._blink.busy

    @property
    def loading(self) -> bool:
        """Whether a set is on its way."""
        return self._deferred is not None

    @property
    def frame(self) -> int | None:
        """The index of the frame on the screen, if one is."""
        if not self.set or not self._screen.covered:
            return None
        if self.set.mode == "layered":
            return self._layer
        row = FACES.index(self.face) * len(EYES) + EYES.index(self.eyes)
        return row * len(MOUTHS) + MOUTHS.index(self.mouth)

    def set_face(self, face: str) -> None:
        """Show a face, or lift the avatar."""
        if self._deferred is not None:
            self._deferred["face"] = lambda: self.set_face(face)
            return
        self._sequence.cancel()
        self.face = face
        self._screen.cover(covered=face != LIFTED)
        self._draw_face()

    def set_mouth(self, shape: str) -> None:
        """Show a mouth shape."""
        self.play_mouth([(shape, 0)])

    def play_mouth(self, steps: list[tuple[str, float]]) -> None:
        """Show shapes for so many seconds each; the last one stays."""
        if self._deferred is not None:
            self._deferred["mouth"] = lambda: self.set_mouth(steps[-1][0])
            return
        self._draw_mouth(steps[0][0])
        self._sequence.start(self._animate(steps, overridden=lambda: False))

    def set_blink(self, *, enabled: bool) -> None:
        """Switch blinking on or off."""
        if self._deferred is not None:
            self._deferred["blink"] = lambda: self.set_blink(enabled=enabled)
        elif not enabled:
            self._blink.cancel()
            if self.eyes != "open":
                self.eyes = "open"
                self._draw_face()
        elif not self.blinking:
            self._blink.start(self._keep_blinking())

    def start_talking(self) -> None:
        """Flap the mouth. The first speech also draws the face."""
        self._screen.cover(covered=self.face != LIFTED)
        steps = itertools.cycle(TALKING)
        self._talk.start(self._animate(steps, lambda: self._sequence.busy))

    def stop_talking(self) -> None:
        """Close the mouth."""
        if self._talk.busy:
            self._talk.cancel()
            self._draw_mouth("closed")

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """Stop all animation, and put changes off until a set has loaded."""
        self.set_blink(enabled=False)
        self._talk.cancel()
        self._sequence.cancel()
        deferred = self._deferred = {}
        try:
            yield
        finally:
            self._deferred = None
            self._draw_face()
            for change in deferred.values():
                change()

    def _draw_face(self) -> None:
        if self.face != LIFTED:
            self._layer = FACES.index(self.face)

    def _draw_mouth(self, shape: str) -> None:
        self.mouth = shape
        self.mouth_log.append((time.monotonic(), shape))
        self._layer = len(FACES) + len(EYES) + MOUTHS.index(shape)

    async def _animate(
        self, steps: Iterable[tuple[str, float]], overridden: Callable[[], bool]
    ) -> None:
        for shape, seconds in steps:
            if not overridden():
                self._draw_mouth(shape)
            await asyncio.sleep(seconds)

    async def _keep_blinking(self) -> None:
        while True:
            await asyncio.sleep(random.uniform(3, 6))  # noqa: S311 - not a secret
            if self._talk.busy or self._sequence.busy:
                continue
            for self.eyes in ("half", "closed", "half"):
                self._layer = len(FACES) + EYES.index(self.eyes)
                await asyncio.sleep(0.1)
            self.eyes = "open"
            self._draw_face()
