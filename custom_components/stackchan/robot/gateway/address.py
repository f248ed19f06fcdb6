"""Where a gateway listens, and one way to make a request of it."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from ..errors import RobotRefusedError, RobotUnreachableError
from .errors import GatewayAuthError, GatewayHostError

# The largest holds a photo of 200 KiB, in base64.
MAX_REPLY_BYTES = 1 << 20
CONNECT_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class Address:
    """One of the gateway's two HTTP ports."""

    http: aiohttp.ClientSession
    url: URL
    token: str = field(repr=False)

    @asynccontextmanager
    async def request(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str] | None = None,
        *,
        seconds: float | None,
        **body: Any,  # noqa: ANN401 - aiohttp's `json` or `data`
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Yield the response, and turn the network's failures into ours."""
        # It drops an idle connection after 5 s, which would race with our next request.
        ours = {"Connection": "close"}
        if self.token:
            ours["Authorization"] = f"Bearer {self.token}"
        try:
            async with self.http.request(
                method,
                self.url / path,
                headers={**ours, **(headers or {})},
                timeout=aiohttp.ClientTimeout(seconds, sock_connect=CONNECT_SECONDS),
                allow_redirects=False,
                **body,
            ) as response:
                if response.status == HTTPStatus.UNAUTHORIZED:
                    raise GatewayAuthError(f"the token is refused at /{path}")
                if response.status == HTTPStatus.FORBIDDEN:
                    raise GatewayHostError("our name for it is not an allowed host")
                yield response
        except (aiohttp.ClientError, HttpProcessingError, TimeoutError) as error:
            cause = str(error) or type(error).__name__
            raise RobotUnreachableError(f"no answer at /{path}: {cause}") from error


async def read_json(response: aiohttp.ClientResponse) -> object:
    """Return a reply of bounded size, parsed."""
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise RobotRefusedError("the gateway's reply is too long")
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RobotRefusedError(f"HTTP {response.status}, and no JSON") from error
