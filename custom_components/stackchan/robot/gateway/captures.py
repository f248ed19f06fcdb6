"""The folder where the gateway leaves every photo, and from which we delete ours.

Before each photo we upload a few bytes as the robot would, and rename the file that
appears. That proves that the folder is the gateway's and that we may change it. The
renamed file then stays as a note that a photo is owed, which outlives a crash.
"""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import aiohttp

from ..errors import RobotError, RobotRefusedError
from ..mcp import REPLY_SECONDS
from ..transfers import MAX_PHOTO_BYTES
from .address import Address, read_json
from .errors import CapturesError

_LOGGER = logging.getLogger(__name__)

# Both hold the gateway's clock, in milliseconds.
PHOTO_NAME = re.compile(r"capture_(\d+)\.jpg")
NOTE_NAME = re.compile(r"home-assistant-owes_(\d+)")
# By then the gateway has given up on a robot that stalled in mid-photo.
LATEST_ARRIVAL_SECONDS = 60
# Each failed proof may leave its few bytes on the gateway's disk.
PROOF_RETRY_SECONDS = 300.0


class Captures:
    """Lets a photo be taken only when it can be deleted, and then deletes it."""

    def __init__(self, address: Address, folder: Path) -> None:
        self._address = address
        self._folder = folder
        self._lock = asyncio.Lock()
        self._shot: asyncio.Task[bytes | RobotError] | None = None
        self._next_proof_at = 0.0
        self._may_owe = True  # An earlier run may have left notes.
        self._notes: dict[Path, float] = {}

    async def check(self) -> None:
        """Raise unless we could delete a photo. The camera is not used."""
        await asyncio.to_thread((await self._prove()).unlink)

    async def collect(self, take_photo: Callable[[], Awaitable[object]]) -> bytes:
        """Return a photo, off the disk. It is deleted even if the caller gives up."""
        async with self._lock:
            await self._shot_over()
            self._may_owe = True
            note = await self._prove()
            self._shot = asyncio.create_task(self._shoot(take_photo, note))
            if isinstance(outcome := await asyncio.shield(self._shot), RobotError):
                raise outcome
            return outcome

    async def sweep(self) -> None:
        """Delete what failed attempts have left, after any photo that is under way."""
        async with self._lock:
            await self._shot_over()
            await self._sweep()

    async def _shot_over(self) -> None:
        if self._shot is not None:
            await asyncio.wait([self._shot])
            self._shot = None  # It holds the photo.

    async def _prove(self) -> Path:
        """Return a new note, which only the right folder can give."""
        if time.monotonic() < self._next_proof_at:
            raise CapturesError("the folder has lately failed its check")
        proof = secrets.token_hex().encode()
        form = aiohttp.FormData()
        form.add_field("file", proof, filename="proof")
        async with self._address.request(
            "POST", "capture", seconds=REPLY_SECONDS, data=form
        ) as response:
            name = _photo_name(await read_json(response))
        try:
            return await asyncio.to_thread(_make_note, self._folder, name, proof)
        except OSError as error:
            raise self._cannot_delete(error) from error

    async def _shoot(
        self, take_photo: Callable[[], Awaitable[object]], note: Path
    ) -> bytes | RobotError:
        try:
            photo = self._folder / _photo_name(await take_photo())[0]
            return await asyncio.to_thread(_take_out, photo, note)
        except (RobotError, OSError) as error:
            self._may_owe = True
            await self._sweep()
            return self._cannot_delete(error) if isinstance(error, OSError) else error

    async def _sweep(self) -> None:
        if not self._may_owe:
            return
        with suppress(OSError):  # The notes stay, so we come back.
            self._notes = await asyncio.to_thread(
                _delete_owed, self._folder, self._notes
            )
            self._may_owe = bool(self._notes)

    def _cannot_delete(self, error: OSError) -> CapturesError:
        self._next_proof_at = time.monotonic() + PROOF_RETRY_SECONDS
        _LOGGER.warning(
            "The gateway's photos cannot be deleted, so none is taken: %s", error
        )
        return CapturesError(str(error))


def _photo_name(reply: object) -> re.Match[str]:
    """Return the file's name, which is all that we take from the gateway's path."""
    match reply:
        case {"image_path": str(path)} if name := PHOTO_NAME.fullmatch(
            PureWindowsPath(path).name
        ):
            return name
    raise RobotRefusedError("the gateway stored no photo")


def _make_note(folder: Path, name: re.Match[str], proof: bytes) -> Path:
    if (path := folder / name[0]).read_bytes() != proof:
        raise FileNotFoundError(f"{path} is not the gateway's file")
    return path.rename(folder / f"home-assistant-owes_{name[1]}")


def _take_out(photo: Path, note: Path) -> bytes | RobotError:
    with photo.open("rb") as file:
        jpeg = file.read(MAX_PHOTO_BYTES + 1)
    photo.unlink()
    note.unlink()
    if not 0 < len(jpeg) <= MAX_PHOTO_BYTES:
        return RobotRefusedError("the photo is empty, or too large")
    return jpeg


def _delete_owed(folder: Path, first_seen: dict[Path, float]) -> dict[Path, float]:
    """Delete each photo from the minute after a note, since ours has no known name.

    Return the notes whose photo may yet arrive, and when we first saw them.
    """
    now, paths = time.monotonic(), list(folder.iterdir())
    photos = dict(_stamped(paths, PHOTO_NAME))
    still_open = {}
    for note, asked_ms in _stamped(paths, NOTE_NAME):
        for photo, taken_ms in photos.items():
            if 0 <= taken_ms - asked_ms <= LATEST_ARRIVAL_SECONDS * 1000:
                photo.unlink(missing_ok=True)
        if now - (seen_at := first_seen.get(note, now)) > LATEST_ARRIVAL_SECONDS:
            note.unlink(missing_ok=True)
        else:
            still_open[note] = seen_at
    return still_open


def _stamped(paths: list[Path], name: re.Pattern[str]) -> Iterator[tuple[Path, int]]:
    for path in paths:
        if found := name.fullmatch(path.name):
            yield path, int(found[1])
