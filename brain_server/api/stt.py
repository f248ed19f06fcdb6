"""The route that turns a recording into text."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from ..errors import LimitError, RequestError
from ..speech.audio import BYTES_PER_SAMPLE, HEARING_RATE, from_pcm
from ..speech.hearing import Hearing
from .guards import IDLE_SECONDS

MAX_AUDIO_SECONDS = 60
MAX_AUDIO_BYTES = MAX_AUDIO_SECONDS * HEARING_RATE * BYTES_PER_SAMPLE
MAX_NAMES = 2500
MAX_NAME_CHARACTERS = 60
# Enough for that many names, however JSON escapes them.
MAX_VOCABULARY_BYTES = 2 << 20

_FILE_SIGNATURES = (b"RIFF", b"OggS", b"fLaC")
_FORM_SHAPE = 'Send a form with "vocabulary", a JSON list of names, and then "audio"'
_TOO_LONG = f"A recording may last {MAX_AUDIO_SECONDS} seconds at most"
_TOO_MANY_NAMES = (
    f"A vocabulary may hold {MAX_NAMES} names of {MAX_NAME_CHARACTERS} characters"
)

type Read = Callable[[], Awaitable[bytes]]


@dataclass(frozen=True)
class SttRoutes:
    """`POST /stt`."""

    hearing: Hearing

    async def transcribe(self, request: web.Request) -> web.Response:
        """Read raw PCM, alone or in a form, to its end and answer with the words."""
        language = request.query.get("language") or self.hearing.default_language
        self.hearing.check_language(language)
        async with asyncio.timeout(MAX_AUDIO_SECONDS + IDLE_SECONDS):
            if request.content_type == "multipart/form-data":
                vocabulary, pcm = await _read_form(request)
            else:
                if (request.content_length or 0) > MAX_AUDIO_BYTES:
                    raise LimitError(_TOO_LONG)
                vocabulary, pcm = [], await _read_pcm(request.content.readany)
        text = await self.hearing.transcribe(from_pcm(pcm), language, vocabulary)
        return web.json_response({"text": text})


async def _read_form(request: web.Request) -> tuple[list[str], bytearray]:
    async def field(name: str) -> Read:
        part = await form.next()
        if not isinstance(part, BodyPartReader) or part.name != name:
            raise RequestError(_FORM_SHAPE)
        return partial(_next_chunk, part)

    try:
        form = await request.multipart()
        vocabulary = await _read_vocabulary(await field("vocabulary"))
        return vocabulary, await _read_pcm(await field("audio"))
    except (ValueError, RecursionError, HttpProcessingError) as error:
        raise RequestError(_FORM_SHAPE) from error


async def _next_chunk(part: BodyPartReader) -> bytes:
    """Return b"" only at a part's end; aiohttp also does while it looks ahead."""
    chunk = b""
    while not chunk and not part.at_eof():
        chunk = await part.read_chunk()
    return chunk


async def _read_vocabulary(read: Read) -> list[str]:
    names = json.loads(await _read_all(read, MAX_VOCABULARY_BYTES, _TOO_MANY_NAMES))
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise RequestError(_FORM_SHAPE)
    if len(names) > MAX_NAMES or any(len(name) > MAX_NAME_CHARACTERS for name in names):
        raise LimitError(_TOO_MANY_NAMES)
    return names


async def _read_pcm(read: Read) -> bytearray:
    pcm = await _read_all(read, MAX_AUDIO_BYTES, _TOO_LONG)
    if len(pcm) % BYTES_PER_SAMPLE or pcm.startswith(_FILE_SIGNATURES):
        raise RequestError("Send raw 16 kHz mono 16-bit PCM, without a file header")
    return pcm


async def _read_all(read: Read, max_bytes: int, refusal: str) -> bytearray:
    data = bytearray()
    while chunk := await read():
        data += chunk
        if len(data) > max_bytes:
            raise LimitError(refusal)
    return data
