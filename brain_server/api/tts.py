"""The routes that turn text, whole or streamed, into a stream of WAV."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass

import numpy as np
from aiohttp import WSMsgType, web

from ..errors import LimitError, RequestError
from ..speech.audio import SPEAKING_RATE, WAV_HEADER, to_pcm
from ..speech.speaking import Speaking
from .guards import EXPLAINED_ERRORS, IDLE_SECONDS, explain

MAX_TEXT_CHARACTERS = 20_000
MAX_MESSAGE_BYTES = 256 * 1024
AUDIO_CHUNK_BYTES = 32 * 1024
# A language model may think or run tools between two pieces of its reply.
TEXT_GAP_SECONDS = 120
# Players reject a WAV without samples.
_SHORT_SILENCE = to_pcm(np.zeros(SPEAKING_RATE // 10, np.float32))


@dataclass(frozen=True)
class TtsRoutes:
    """`POST /tts` and the WebSocket `/tts/stream`."""

    speaking: Speaking

    async def speak(self, request: web.Request) -> web.StreamResponse:
        """Speak a whole text. The status is sent with the first audio."""
        body = _parse(await asyncio.wait_for(request.read(), IDLE_SECONDS))
        match {"language": None, "voice": None} | body:
            case {
                "text": str(whole),
                "language": str() | None as language,
                "voice": str() | None as voice,
            } if whole.strip():
                text = _TextInbox()
                text.add(whole)
                text.close()
            case _:
                raise RequestError(
                    '"text" must be a string with something to say, '
                    'and "language" and "voice" strings if given'
                )
        response = web.StreamResponse(headers={"Content-Type": "audio/wav"})

        async def write(chunk: bytes) -> None:
            await response.prepare(request)
            await response.write(chunk)

        try:
            await self._send_wav(write, text.chunks(), language, voice)
        except (*EXPLAINED_ERRORS, ConnectionError):
            if not response.prepared:
                raise
            # Too late for a status: a broken stream says that audio is missing.
            if request.transport:
                request.transport.abort()
        return response

    async def speak_stream(self, request: web.Request) -> web.WebSocketResponse:
        """Speak text while it is still being written."""
        socket = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await socket.prepare(request)
        language, voice = request.query.get("language"), request.query.get("voice")
        text, outcome = _TextInbox(), {"type": "end"}
        try:
            async with asyncio.TaskGroup() as group:
                reader = group.create_task(_read_text(socket, text))
                await self._send_wav(socket.send_bytes, text.chunks(), language, voice)
                reader.cancel()
        except* EXPLAINED_ERRORS as errors:
            outcome = {"type": "error", "error": explain(errors.exceptions[0])[1]}
        except* ConnectionError:
            pass  # The listener has left, which is how speech is interrupted.
        with suppress(ConnectionError, TimeoutError):
            await asyncio.wait_for(socket.send_json(outcome), IDLE_SECONDS)
        return socket

    async def _send_wav(
        self,
        send: Callable[[bytes], Awaitable[None]],
        text: AsyncIterable[str],
        language: str | None,
        voice: str | None,
    ) -> None:
        header = WAV_HEADER
        async with aclosing(self.speaking.speak(text, language, voice)) as phrases:
            async for audio in phrases:
                data, header = header + to_pcm(audio), b""
                for start in range(0, len(data), AUDIO_CHUNK_BYTES):
                    async with asyncio.timeout(IDLE_SECONDS):
                        await send(data[start : start + AUDIO_CHUNK_BYTES])
        if header:
            await send(header + _SHORT_SILENCE)


class _TextInbox:
    """Text that waits to be spoken, up to `MAX_TEXT_CHARACTERS` in all."""

    def __init__(self) -> None:
        self._queue: asyncio.Queue[str | None] = asyncio.Queue()
        self._length = 0

    def add(self, chunk: str) -> None:
        self._length += len(chunk)
        if self._length > MAX_TEXT_CHARACTERS:
            raise LimitError(
                f"A text may have {MAX_TEXT_CHARACTERS} characters at most"
            )
        if chunk:
            self._queue.put_nowait(chunk)

    def close(self) -> None:
        self._queue.put_nowait(None)

    async def chunks(self) -> AsyncGenerator[str]:
        while chunk := await asyncio.wait_for(self._queue.get(), TEXT_GAP_SECONDS):
            yield chunk


async def _read_text(socket: web.WebSocketResponse, text: _TextInbox) -> None:
    """Fill the inbox, then keep reading so that pings and a close are noticed."""
    ended = False
    async for message in socket:
        match _parse(message.data) if message.type is WSMsgType.TEXT else None:
            case {"type": "text", "text": str(chunk)} if not ended:
                text.add(chunk)
            case {"type": "end"} if not ended:
                text.close()
                ended = True
            case _:
                raise RequestError(
                    'Send {"type": "text", "text": ...} messages, then {"type": "end"}'
                )
    raise ConnectionResetError


def _parse(message: bytes | str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(message), dict):
            return data
    raise RequestError("Send a JSON object")
