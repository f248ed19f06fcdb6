"""Audio on its way to the speaker, prepared a little ahead of it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

import av

from .tone import Samples, shape
from .wav import WavError, decode_wav

type WavStream = AsyncGenerator[bytes]

BUFFER_FRAMES = 50
SOURCE_SILENCE_SECONDS = 30.0


class SoundError(Exception):
    """The audio could not be fetched or decoded. The text never holds spoken words."""


class Sound:
    """Frames from one source. Playing can stop and go on without losing any."""

    def __init__(self, source: WavStream) -> None:
        self._frames: asyncio.Queue[Samples] = asyncio.Queue(BUFFER_FRAMES)
        self._next: Samples | None = None
        self._error: SoundError | None = None
        self._task = asyncio.create_task(self._prepare(source))

    async def ready(self) -> bool:
        """Wait for the next frame. Return False at the end, or raise SoundError."""
        if self._next is None:
            try:
                async with asyncio.timeout(SOURCE_SILENCE_SECONDS):
                    self._next = await self._frames.get()
            except TimeoutError as error:
                raise SoundError("the audio stopped coming") from error
            except asyncio.QueueShutDown:
                if self._error is not None:
                    raise self._error from None
                return False
        return True

    def take(self) -> Samples:
        """Remove the frame that `ready` waited for."""
        frame, self._next = self._next, None
        assert frame is not None  # noqa: S101 - a bug in the caller, not bad input
        return frame

    def close(self) -> None:
        """Stop fetching. What is already prepared can still be played."""
        self._task.cancel()
        self._frames.shutdown()

    async def _prepare(self, source: WavStream) -> None:
        try:
            async with aclosing(source):
                async for frame in shape(decode_wav(source)):
                    await self._frames.put(frame)
        except (SoundError, WavError, av.FFmpegError) as error:
            self._error = SoundError(str(error))
        finally:
            self._frames.shutdown()
