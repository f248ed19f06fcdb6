"""The route that turns a recording into text."""

import asyncio
from dataclasses import dataclass

from aiohttp import web

from ..errors import LimitError, RequestError
from ..speech.audio import BYTES_PER_SAMPLE, HEARING_RATE, from_pcm
from ..speech.hearing import Hearing
from .guards import IDLE_SECONDS

MAX_AUDIO_SECONDS = 60
MAX_AUDIO_BYTES = MAX_AUDIO_SECONDS * HEARING_RATE * BYTES_PER_SAMPLE
_FILE_SIGNATURES = (b"RIFF", b"OggS", b"fLaC")


@dataclass(frozen=True)
class SttRoutes:
    """`POST /stt`."""

    hearing: Hearing

    async def transcribe(self, request: web.Request) -> web.Response:
        """Read raw PCM to its end and answer with the words."""
        language = request.query.get("language") or self.hearing.default_language
        self.hearing.check_language(language)
        pcm = await _read_pcm(request)
        text = await self.hearing.transcribe(from_pcm(pcm), language)
        return web.json_response({"text": text})


async def _read_pcm(request: web.Request) -> bytearray:
    _check_size(request.content_length or 0)
    pcm = bytearray()
    async with asyncio.timeout(MAX_AUDIO_SECONDS + IDLE_SECONDS):
        async for chunk in request.content.iter_any():
            pcm += chunk
            _check_size(len(pcm))
    if len(pcm) % BYTES_PER_SAMPLE or pcm.startswith(_FILE_SIGNATURES):
        raise RequestError("Send raw 16 kHz mono 16-bit PCM, without a file header")
    return pcm


def _check_size(size: int) -> None:
    if size > MAX_AUDIO_BYTES:
        raise LimitError(f"A recording may last {MAX_AUDIO_SECONDS} seconds at most")
