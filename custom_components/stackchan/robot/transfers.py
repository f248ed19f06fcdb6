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
TOKEN_BYTES = 24

type PhotoReceiver = Callable[[str, bytes], None]


def bearer_token(request: web.Request) -> str:
    """Return the token that a robot presents, or an empty string."""
    return request.headers.get(hdrs.AUTHORIZATION, "").removeprefix("Bearer ")


class Transfers:
    """Hands out short-lived tokens, and serves the requests that carry them.

    Refusals are returned, never raised: Home Assistant bans an address for raised ones.
    """

    def __init__(self) -> None:
        self._avatars: dict[str, tuple[float, bytes]] = {}
        self._photo_receivers: dict[str, PhotoReceiver] = {}

    def offer_avatar(self, data: bytes) -> str:
        """Return a token for one download, which outlasts a closing socket."""
        now = time.monotonic()
        self._avatars = {
            token: offer for token, offer in self._avatars.items() if now < offer[0]
        }
        token = secrets.token_urlsafe(TOKEN_BYTES)
        self._avatars[token] = (now + AVATAR_OFFER_SECONDS, data)
        return token

    @contextmanager
    def accept_photos(self, receiver: PhotoReceiver) -> Iterator[str]:
        """Yield a token that uploads photos, each with its question."""
        token = secrets.token_urlsafe(TOKEN_BYTES)
        self._photo_receivers[token] = receiver
        try:
            yield token
        finally:
            del self._photo_receivers[token]

    async def serve_avatar(self, request: web.Request) -> web.Response:
        """Send a set whole: the firmware can neither decompress nor join chunks."""
        expires_at, data = self._avatars.pop(bearer_token(request), (0.0, b""))
        if expires_at <= time.monotonic():
            return web.Response(status=HTTPStatus.UNAUTHORIZED)
        return web.Response(body=data, content_type="application/octet-stream")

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
