"""One request and its reply, as a voice back end reports them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum, auto

from ..body import Gesture, Sound
from ..understanding import Answer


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
        self.quiet = False
        self.silent = False
        # Not all of the text is in the sound, so it must be read.
        self.must_be_read = False
        self.has_words = False
        self.gesture: Gesture | None = None
        self.expects_answer = False
        # A chat goes on until nobody answers, where a command is done with.
        self.is_chat = False
        self.ends_conversation = False
        self.understood = True
        # A code or a type of error, never the words that were spoken.
        self.failure: str | None = None
        self.on_done: Callable[[], None] = lambda: None
        self.on_sound: Callable[[], None] = lambda: None
        # Asked once the whole reply has been said, for words that must follow it.
        self.postscript: Callable[[], str | None] = lambda: None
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

    def take(self, answer: Answer) -> None:
        """Reply with what a command or an intent answered."""
        self.text = answer.text
        self.expects_answer = answer.expects_answer
        self.ends_conversation = answer.ends_conversation
        self.understood = answer.understood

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
