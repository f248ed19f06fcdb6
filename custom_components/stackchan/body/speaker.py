"""The one way to the robot's speaker."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

import numpy as np

from ..robot import Robot
from .interruption import Interrupter
from .policy import Policy
from .sound import Sound


class Speaker:
    """Plays one sound at a time, and asks the policy before every frame."""

    def __init__(self, policy: Callable[[], Policy]) -> None:
        self._policy = policy
        self._turn = asyncio.Lock()
        self._cut = Interrupter()

    @property
    def playing(self) -> bool:
        """Whether a sound has the speaker."""
        return self._turn.locked()

    async def play(
        self,
        robot: Robot,
        *sounds: Sound,
        quiet: bool = False,
        on_start: Callable[[], None] = lambda: None,
    ) -> bool:
        """Play sounds in a row until heard. Return False if the policy stopped them."""
        async with self._turn, self._cut.block() as block:
            if self._policy().may_sound and await sounds[0].ready():
                async with aclosing(
                    self._frames(sounds, on_start, quiet=quiet)
                ) as frames:
                    await robot.speak(frames)
        return self._policy().may_sound and not block.expired()

    def reconsider(self) -> None:
        """Stop at once if sound is no longer allowed, whatever is being waited for."""
        if not self._policy().may_sound:
            self._cut.interrupt()

    async def _frames(
        self, sounds: tuple[Sound, ...], on_start: Callable[[], None], *, quiet: bool
    ) -> AsyncGenerator[bytes]:
        on_start()
        for sound in sounds:
            while await sound.ready():
                if not (gain := self._policy().gain(quiet=quiet)):
                    return
                yield (sound.take() * (gain * 32767)).astype(np.int16).tobytes()
