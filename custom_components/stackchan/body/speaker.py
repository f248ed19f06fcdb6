"""The one way to the robot's speaker."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

import numpy as np

from ..robot import Robot
from .interruption import Interrupter
from .policy import Policy
from .sound import Sound
from .tone import Samples

TAIL_FRAMES = 25
MIN_FRAMES_BETWEEN_PAUSES = 100
PAUSE_LEVEL = 0.01
PAUSE_FRAMES = 2

# Called in a pause of the speech. It returns whether to stop there.
type PauseHandler = Callable[[], Awaitable[bool]]


class Speaker:
    """Plays one sound at a time, and asks the policy before every frame."""

    def __init__(self, policy: Callable[[], Policy]) -> None:
        self._policy = policy
        self._turn = asyncio.Lock()
        self._cut = Interrupter()
        self._tail: deque[Samples] = deque(maxlen=TAIL_FRAMES)

    @property
    def playing(self) -> bool:
        """Whether a sound has the speaker."""
        return self._turn.locked()

    @property
    def tail(self) -> Samples:
        """The last second and a half that was played."""
        return np.concatenate([np.zeros(0, np.float32), *self._tail])

    async def play(
        self,
        robot: Robot,
        *sounds: Sound,
        quiet: bool = False,
        on_start: Callable[[], None] = lambda: None,
        on_pause: PauseHandler | None = None,
    ) -> bool:
        """Play sounds in a row until heard. Return False if the policy stopped them."""
        async with self._turn, self._cut.block() as block:
            while self._policy().may_sound and await _next_sound(sounds):
                frames = self._frames(
                    sounds, on_start, quiet=quiet, pausing=bool(on_pause)
                )
                async with aclosing(frames):
                    await robot.speak(frames)
                on_start = lambda: None  # noqa: E731 - it has been called
                if on_pause and await _next_sound(sounds) and await on_pause():
                    break
        return self._policy().may_sound and not block.expired()

    def reconsider(self) -> None:
        """Stop at once if sound is no longer allowed, whatever is being waited for."""
        if not self._policy().may_sound:
            self._cut.interrupt()

    async def _frames(
        self,
        sounds: tuple[Sound, ...],
        on_start: Callable[[], None],
        *,
        quiet: bool,
        pausing: bool,
    ) -> AsyncGenerator[bytes]:
        on_start()
        played = silent = 0
        while (sound := await _next_sound(sounds)) and (
            gain := self._policy().gain(quiet=quiet)
        ):
            frame = sound.take()
            self._tail.append(frame)
            yield (frame * (gain * 32767)).astype(np.int16).tobytes()
            played += 1
            silent = silent + 1 if pausing and np.abs(frame).max() < PAUSE_LEVEL else 0
            if silent >= PAUSE_FRAMES and played >= MIN_FRAMES_BETWEEN_PAUSES:
                return


async def _next_sound(sounds: tuple[Sound, ...]) -> Sound | None:
    """Wait for the first of the sounds that has a frame left."""
    for sound in sounds:
        if await sound.ready():
            return sound
    return None
