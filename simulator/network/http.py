"""The firmware's HTTP client: no redirects, decompression, cookies or reuse."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from ..hardware.device import Device

HANGING_REPLY_BYTES = 8192
BOUNDARY = "----ESP32_CAMERA_BOUNDARY"


class HttpError(Exception):
    """The server could not be reached, or stopped answering."""


@asynccontextmanager
async def request(
    device: Device, method: str, url: str, headers: dict[str, str], body: object = None
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Make one request on a connection of its own."""
    patience = device.timings.http_seconds
    try:
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    force_close=True, resolver=aiohttp.ThreadedResolver()
                ),
                timeout=aiohttp.ClientTimeout(connect=patience, sock_read=patience),
                auto_decompress=False,
                skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),
            ) as session,
            session.request(
                method, url, headers=headers, data=body, allow_redirects=False
            ) as response,
        ):
            yield response
    except (aiohttp.ClientError, ValueError) as error:
        raise HttpError(type(error).__name__) from error


async def post(
    device: Device, url: str, headers: dict[str, str], body: object
) -> tuple[int, str]:
    """Return the status and text of the reply. A long reply never returns."""
    async with request(device, "POST", url, headers, body) as response:
        try:
            await response.content.readexactly(HANGING_REPLY_BYTES)
        except asyncio.IncompleteReadError as end:
            return response.status, end.partial.decode(errors="replace")
    device.records.fault("an HTTP reply of 8 KB or more hung the reader")
    return await asyncio.Future[tuple[int, str]]()


async def upload(
    device: Device,
    url: str,
    headers: dict[str, str],
    jpeg: bytes,
    question: str | None = None,
) -> tuple[int, str]:
    """Post a picture as a chunked form, with no Content-Length."""

    async def parts() -> AsyncIterator[bytes]:
        opening = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        if question is not None:
            yield f'{opening}"question"\r\n\r\n{question}\r\n'.encode(errors="replace")
        yield f'{opening}"file"; filename="camera.jpg"\r\n'.encode()
        yield b"Content-Type: image/jpeg\r\n\r\n" + jpeg
        yield f"\r\n--{BOUNDARY}--\r\n".encode()

    form = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    return await post(device, url, headers | form, parts())
