"""One request and its reply, as a voice back end reports them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum, auto

from ..body import Sound


class Stage(IntEnum):
    """How far a turn has come. It may skip stages, but never goes back."""

    LISTENING = auto()
    HEARING = auto()
    THINKING = auto()
    ANSWERING = auto()
    DONE = auto()


class Turn:
    """The back end writes it, and the conversation follows."""

    def __init__(self) -> None:
        self.stage = Stage.LISTENING
        # It grows while a streamed reply plays, and is whole once the turn is done.
        self.text = ""
        self.sound: Sound | None = None
        self.expects_answer = False
        self.understood = True
        # A code or a type of error, never the words that were spoken.
        self.failure: str | None = None
        self.on_done: Callable[[], None] = lambda: None
        self._reached = {stage: asyncio.Event() for stage in Stage}

    def advance(self, stage: Stage) -> None:
        """Move on to a stage, unless it is already past."""
        if stage <= self.stage:
            return
        self.stage = stage
        for passed, event in self._reached.items():
            if passed <= stage:
                event.set()
        if stage is Stage.DONE:
            self.on_done()

    def fail(self, cause: str) -> None:
        """End the turn badly, cutting short a reply that would never end by itself."""
        self.failure = cause
        if self.sound is not None:
            self.sound.close()
        self.advance(Stage.DONE)

    async def reach(self, stage: Stage, timeout: float) -> bool:
        """Wait for a stage, and return whether it came in time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._reached[stage].wait()
        return self.stage >= stage
