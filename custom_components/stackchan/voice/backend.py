"""What a conversation needs from whoever hears and answers."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from ..body import Sound
from .turn import Turn


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What the microphone hears, as 16 kHz mono 16-bit PCM, and how to answer it."""

    audio: AsyncIterator[bytes]
    wake_word: str | None
    aloud: bool
    long_form: bool = False
    # A typed request, which has no audio.
    text: str | None = None


class Backend(Protocol):
    """Assist, or the brain."""

    hears_late_speech: bool

    def check_voice(self) -> None:
        """Raise a translated error if nothing could ever be spoken."""

    def synthesize(self, text: str) -> Sound:
        """Start turning text into speech."""

    def turn(self, request: Request) -> AbstractAsyncContextManager[Turn]:
        """Start on a request, and cancel whatever is left of it on leaving."""
