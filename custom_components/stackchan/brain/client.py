"""Requests to a brain server."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from contextlib import suppress

import aiohttp

from .errors import BrainError, BrainUnreachableError
from .info import BrainInfo
from .wire import (
    ANSWER_SECONDS,
    MAX_ANSWER_BYTES,
    as_brain_errors,
    authorization,
    fitting_names,
    parse,
    read_answer,
)

CONNECT_SECONDS = 10
HEARTBEAT_SECONDS = 20


class BrainClient:
    """Talks to one brain, over a session that the caller owns."""

    def __init__(self, session: aiohttp.ClientSession, url: str, token: str) -> None:
        self._session = session
        self._url = url.rstrip("/")
        self._token = token

    async def info(self) -> BrainInfo:
        """Ask what the brain offers, which also proves the token."""
        with as_brain_errors():
            async with self._session.get(
                f"{self._url}/info",
                headers=authorization(self._token),
                timeout=aiohttp.ClientTimeout(total=CONNECT_SECONDS),
            ) as response:
                return BrainInfo.from_dict(await read_answer(response))

    async def transcribe(
        self, audio: AsyncIterable[bytes], language: str, vocabulary: Iterable[str] = ()
    ) -> str:
        """Return the words in 16 kHz mono 16-bit PCM, or "" if nobody spoke.

        `vocabulary` holds names to listen for; those past the limits are left out.
        """
        form = aiohttp.FormData(default_to_multipart=True)
        form.add_field("vocabulary", json.dumps(fitting_names(vocabulary)))
        form.add_field("audio", audio)
        with as_brain_errors():
            async with self._session.post(
                f"{self._url}/stt",
                params={"language": language},
                data=form,
                headers=authorization(self._token),
                timeout=aiohttp.ClientTimeout(
                    total=2 * ANSWER_SECONDS,
                    connect=CONNECT_SECONDS,
                    sock_read=ANSWER_SECONDS,
                ),
            ) as response:
                match await read_answer(response):
                    case {"text": str(text)}:
                        return text
        raise BrainError("The brain's answer holds no transcript")

    async def synthesize(
        self, text: AsyncIterable[str], language: str, voice: str | None
    ) -> AsyncGenerator[bytes]:
        """Yield a WAV stream while text still arrives; an error in `text` is raised."""
        with as_brain_errors():
            async with asyncio.timeout(CONNECT_SECONDS):
                socket = await self._session.ws_connect(
                    f"{self._url}/tts/stream",
                    params={"language": language} | ({"voice": voice} if voice else {}),
                    headers=authorization(self._token),
                    heartbeat=HEARTBEAT_SECONDS,
                    max_msg_size=MAX_ANSWER_BYTES,
                )
        async with socket:
            sender = asyncio.create_task(_send_text(socket, text))
            try:
                while (audio := await _receive_audio(socket)) is not None:
                    yield audio
            finally:
                sender.cancel()
                await asyncio.wait([sender])
                if not sender.cancelled():
                    sender.result()


async def _send_text(
    socket: aiohttp.ClientWebSocketResponse, text: AsyncIterable[str]
) -> None:
    async def send(message: dict[str, str]) -> None:
        # The receiving side reports a closed socket, with the brain's reason.
        with suppress(ConnectionError):
            await socket.send_json(message)

    try:
        async for chunk in text:
            await send({"type": "text", "text": chunk})
    except Exception:
        # Closing wakes the receiving side, whose clean-up must not hide this error.
        with suppress(asyncio.CancelledError):
            await socket.close()
        raise
    await send({"type": "end"})


async def _receive_audio(socket: aiohttp.ClientWebSocketResponse) -> bytes | None:
    """Return the next piece of the stream, or None at its proper end."""
    with as_brain_errors():
        async with asyncio.timeout(ANSWER_SECONDS):
            message = await socket.receive()
    if message.type is aiohttp.WSMsgType.BINARY:
        return bytes(message.data)
    if message.type is not aiohttp.WSMsgType.TEXT:
        raise BrainUnreachableError("The brain went away before it finished speaking")
    match parse(message.data):
        case {"type": "end"}:
            return None
        case {"type": "error", "error": str(reason)}:
            raise BrainError(reason)
    raise BrainError("The brain sent a message that makes no sense")
