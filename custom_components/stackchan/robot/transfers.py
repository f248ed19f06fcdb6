"""Files that travel over HTTP beside the socket: photos up, avatar sets down."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from aiohttp import BodyPartReader, hdrs, web

PHOTO_PATH = "/api/stackchan/photo"
AVATAR_PATH = "/api/stackchan/avatar"
MAX_PHOTO_BYTES = 512 * 1024
UPLOAD_SECONDS = 15.0
AVATAR_OFFER_SECONDS = 120.0
# The firmware itself gives up on a read after 30 s.
AVATAR_STALL_SECONDS = 45.0
AVATAR_PIECE_BYTES = 32 * 1024
TOKEN_BYTES = 24

type PhotoReceiver = Callable[[str, bytes], None]


def bearer_token(request: web.Request) -> str:
    """Return the token that a robot presents, or an empty string."""
    return request.headers.get(hdrs.AUTHORIZATION, "").removeprefix("Bearer ")


class Download:
    """One avatar set on its way to a robot."""

    def __init__(self, data: bytes) -> None:
        self.token = secrets.token_urlsafe(TOKEN_BYTES)
        # How much of it has been handed to the network.
        self.share = 0.0
        self.withdrawn = False
        self._data = data
        self._expires_at = time.monotonic() + AVATAR_OFFER_SECONDS
        self._transport: asyncio.Transport | None = None
        self._serving = asyncio.Lock()

    @property
    def on_offer(self) -> bool:
        """Whether it may still begin."""
        return not self.withdrawn and time.monotonic() < self._expires_at

    def withdraw(self) -> None:
        """Break it off. The robot keeps the set that it has."""
        self.withdrawn = True
        if self._transport is not None:
            self._transport.abort()

    async def finished(self) -> None:
        """Wait until it is not being sent."""
        async with self._serving:
            pass

    async def serve(self, request: web.Request) -> web.StreamResponse:
        """Send it with its length: the firmware can neither unpack nor join chunks."""
        data, self._data = memoryview(self._data), b""
        response = web.StreamResponse()
        response.content_type = "application/octet-stream"
        response.content_length = len(data)
        async with self._serving:
            self._transport = request.transport
            try:
                await response.prepare(request)
                for start in range(0, len(data), AVATAR_PIECE_BYTES):
                    end = min(start + AVATAR_PIECE_BYTES, len(data))
                    self.share = end / len(data)
                    async with asyncio.timeout(AVATAR_STALL_SECONDS):
                        await response.write(data[start:end])
            except ConnectionError, TimeoutError:
                if self._transport is not None:
                    self._transport.abort()
            finally:
                self._transport = None
        return response


class Transfers:
    """Hands out short-lived tokens, and serves the requests that carry them.

    Refusals are returned, never raised: Home Assistant bans an address for raised ones.
    """

    def __init__(self) -> None:
        self._avatars: dict[str, Download] = {}
        self._photo_receivers: dict[str, PhotoReceiver] = {}

    def offer_avatar(self, data: bytes) -> Download:
        """Offer a set for one download, which outlasts a closing socket."""
        self._avatars = {
            token: offer for token, offer in self._avatars.items() if offer.on_offer
        }
        download = Download(data)
        self._avatars[download.token] = download
        return download

    @contextmanager
    def accept_photos(self, receiver: PhotoReceiver) -> Iterator[str]:
        """Yield a token that uploads photos, each with its question."""
        token = secrets.token_urlsafe(TOKEN_BYTES)
        self._photo_receivers[token] = receiver
        try:
            yield token
        finally:
            del self._photo_receivers[token]

    async def serve_avatar(self, request: web.Request) -> web.StreamResponse:
        """Send the set that a token stands for."""
        download = self._avatars.pop(bearer_token(request), None)
        if download is None or not download.on_offer:
            return web.Response(status=HTTPStatus.UNAUTHORIZED)
        return await download.serve(request)

    async def receive_photo(self, request: web.Request) -> web.Response:
        """Take a photo into memory and answer at once, as the robot is blocked."""
        if (receiver := self._photo_receivers.get(bearer_token(request))) is None:
            return web.Response(status=HTTPStatus.UNAUTHORIZED)
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                parts = await _read_form(request)
            receiver(parts["question"].decode(), parts["file"])
        except OverflowError:
            return web.Response(status=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        except KeyError, ValueError, TimeoutError:
            return web.Response(status=HTTPStatus.BAD_REQUEST)
        return web.json_response({"success": True})


async def _read_form(request: web.Request) -> dict[str | None, bytes]:
    """Read the parts by hand, because `request.post()` spools files to disk."""
    if request.content_type != "multipart/form-data":
        raise ValueError("not a form")
    parts: dict[str | None, bytes] = {}
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise ValueError("nested form")  # noqa: TRY004 - bad data, not a bug
        parts[part.name] = b""
        while not part.at_eof():
            parts[part.name] += await part.read_chunk()
            if request.content.total_bytes > MAX_PHOTO_BYTES:
                raise OverflowError
    return parts
