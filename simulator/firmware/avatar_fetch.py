"""Downloading an avatar set into PSRAM."""

import hashlib

import aiohttp

from ..hardware.device import Device
from ..model import Json
from ..network import http
from .avatar import FRAME_BYTES, FRAME_COUNTS, Avatar, AvatarSet

# Of 8 MB. An estimate: enough for a matrix beside a layered set, not for two.
FREE_PSRAM_BYTES = 6_000_000
REQUIRED_FIELDS = {"url": str, "token": str, "mode": str, "expected_size": int}


class FetchError(Exception):
    """Carries the firmware's name for what went wrong."""


async def fetch_avatar_set(device: Device, avatar: Avatar, request: Json) -> Json:
    """Act on `avatar_set_fetch` and return the reply. Failure keeps the old set."""
    checksum = request.get("checksum") or ""
    error = None
    try:
        _check(request, avatar)
        with avatar.held_still():
            data, computed = await _download(device, avatar, request)
            expected, checksum = checksum or computed, computed
            avatar.set = _verified(AvatarSet(request["mode"], computed, data), expected)
            device.records.avatar_loads += 1
    except FetchError as failure:
        error = str(failure)
        device.records.fault(f"avatar set not loaded: {error}")
    return {
        "type": "avatar_set_loaded",
        "checksum": checksum,
        "ok": error is None,
        "error": error,
    }


def _check(request: Json, avatar: Avatar) -> None:
    if any(type(request.get(key)) is not kind for key, kind in REQUIRED_FIELDS.items()):
        raise FetchError("missing_fields")
    if request["mode"] not in FRAME_COUNTS:
        raise FetchError("unknown_mode")
    if avatar.loading:
        raise FetchError("fetch_in_progress")


async def _download(device: Device, avatar: Avatar, request: Json) -> tuple[bytes, str]:
    headers = {
        "Authorization": f"Bearer {request['token']}",
        "Accept": "application/octet-stream",
    }
    # The old set is freed only once the new one has arrived.
    in_use = len(avatar.set.data) if avatar.set else 0
    data, digest = bytearray(), hashlib.sha256()
    try:
        async with http.request(device, "GET", request["url"], headers) as response:
            # The firmware never looks at the status.
            if response.content_length != request["expected_size"]:
                raise FetchError("content_length_mismatch")
            if in_use + request["expected_size"] > FREE_PSRAM_BYTES:
                raise FetchError("psram_oom")
            try:
                async for chunk in response.content.iter_any():
                    data += chunk
                    digest.update(chunk)
            except aiohttp.ClientError as error:
                raise FetchError("read_failed") from error
    except http.HttpError as error:
        raise FetchError("http_open_failed") from error
    return bytes(data), f"sha256:{digest.hexdigest()}"


def _verified(loaded: AvatarSet, checksum: str) -> AvatarSet:
    if loaded.checksum != checksum:
        raise FetchError("checksum_mismatch")
    if len(loaded.data) != FRAME_COUNTS[loaded.mode] * FRAME_BYTES:
        raise FetchError("load_failed")
    return loaded
