"""HTTP to one speech server, over connections that stay open."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import aiohttp

from ...errors import EngineError

MAX_ANSWER_BYTES = 16 << 20
KEEP_ALIVE_SECONDS = 300

_HINTS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "; check api_key",
    HTTPStatus.FORBIDDEN: "; check api_key",
    HTTPStatus.NOT_FOUND: "; check url, model and voice",
    HTTPStatus.BAD_REQUEST: "; check model and voice",
    HTTPStatus.UNPROCESSABLE_CONTENT: "; check model and voice",
}


@dataclass(frozen=True)
class Answer:
    """The body of a successful response."""

    content_type: str
    body: bytes


class HttpConnection:
    """Follows no redirect, so that a key reaches no other host."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url = url.rstrip("/")
        self._headers = headers
        self._session: aiohttp.ClientSession | None = None

    async def reach(self) -> None:
        """Leave a connection open. Any status shows that a server is there."""
        async with self._open().get(self._url, allow_redirects=False) as response:
            await _read(response)

    async def close(self) -> None:
        """Close every connection."""
        if self._session:
            await self._session.close()

    async def post(self, route: str, **request: Any) -> Answer:  # noqa: ANN401 - aiohttp's own arguments
        """Send a request that is safe to repeat, and return the whole answer."""
        try:
            return await self._post(route, request)
        except aiohttp.ClientConnectorError:
            raise
        except aiohttp.ServerDisconnectedError, aiohttp.ClientOSError:
            # The server may close an idle connection just as we take it.
            return await self._post(route, request)

    async def transcribe(
        self, route: str, fields: Mapping[str, str | None], file: tuple[str, str, bytes]
    ) -> str:
        """Post a form with a file (name, type, data), and return the answer's text."""
        form = aiohttp.FormData({key: value for key, value in fields.items() if value})
        form.add_field("file", file[2], filename=file[0], content_type=file[1])
        parts = form()
        # As one block of bytes it leaves in one write, and can be sent again.
        answer = await self.post(
            route, data=await parts.as_bytes(), headers=parts.headers
        )
        match json.loads(answer.body):
            case {"text": str(text)}:
                return text
        raise EngineError("answered without a text")

    async def _post(self, route: str, request: Mapping[str, Any]) -> Answer:
        async with self._open().post(
            self._url + route, allow_redirects=False, **request
        ) as response:
            if response.status != HTTPStatus.OK:
                # Never the body, in which servers quote the words.
                hint = _HINTS.get(response.status, "")
                raise EngineError(f"answered with status {response.status}{hint}")
            return Answer(
                response.headers.get("Content-Type", ""), await _read(response)
            )

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                headers=self._headers,
                connector=aiohttp.TCPConnector(keepalive_timeout=KEEP_ALIVE_SECONDS),
            )
        return self._session


async def _read(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            raise EngineError(f"answered with more than {MAX_ANSWER_BYTES >> 20} MiB")
    return bytes(body)
