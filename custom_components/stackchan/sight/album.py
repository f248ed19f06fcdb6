"""The photos that the user asked for, which are the only ones ever saved."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, override

from homeassistant.exceptions import HomeAssistantError
from homeassistant.util import dt as dt_util

from ..brain.vision import Who
from ..const import DOMAIN
from ..errors import failure
from ..layer import Layer
from ..robot import Face
from ..signals import Touch, TouchKind
from .lens import Cause, Lens
from .options import Options

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

_LOGGER = logging.getLogger(__name__)

# Retention touches no file but those with a name of this form.
PATTERN = "[0-9][0-9][0-9][0-9]-??-??_??-??-??_???.jpg"
TIDY_SECONDS = 3600.0
PAT_COOLDOWN_SECONDS = 8.0
# The firmware swings the head after a touch.
PAT_WAIT_SECONDS = 2.5
FACE_SECONDS = 3.0


@dataclass(frozen=True, slots=True)
class Photo:
    """A file in the album."""

    path: Path
    media_content_id: str
    taken_at: datetime


class Album(Layer[Photo | None]):
    """Publishes the latest photo."""

    def __init__(self, robot: RobotCoordinator, lens: Lens) -> None:
        super().__init__(robot, None)
        self.saved = Layer[Photo | None](robot, None)
        self._lens = lens
        self._patted_at = -PAT_COOLDOWN_SECONDS
        self._disk = asyncio.Lock()

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.touch, self._touched)
        await self._async_tidy()

    async def async_take(self) -> Photo:
        """Save a photo, unless a face in it is not known to be the household's."""
        name = self.robot.display_name
        self._refuse_guest()
        frame = await self._lens.look(Cause.USER)
        self._refuse_guest()
        if frame.verdicts - {Who.OWNER}:
            raise failure("not_household", name=name)
        try:
            async with self._disk:
                photo = await self.hass.async_add_executor_job(self._write, frame.jpeg)
                self.publish(photo)
        except OSError as error:
            raise failure("album_failed", cause=error) from error
        self.saved.publish(photo)
        return photo

    def _refuse_guest(self) -> None:
        if self.robot.body.policy.has_guest:
            raise failure("guest_present", name=self.robot.display_name)

    def _touched(self, touch: Touch) -> None:
        entry, now = self.robot.config_entry, self.hass.loop.time()
        if (
            touch.kind is TouchKind.DOUBLE_PAT
            and Options.of(entry).double_pat_photo
            and now - self._patted_at >= PAT_COOLDOWN_SECONDS
        ):
            self._patted_at = now
            self.spawn(self._take_after_pat())

    async def _take_after_pat(self) -> None:
        try:
            # The wiggle that answers a pat would come just as the photo is taken.
            with self.robot.reflexes.motion.paused():
                await asyncio.sleep(PAT_WAIT_SECONDS)
                await self.async_take()
        except HomeAssistantError as error:
            _LOGGER.debug("%s saved no photo: %s", self.robot.name, error)
            self.robot.body.express(Face.SAD, FACE_SECONDS)
        else:
            self.robot.body.express(Face.HAPPY, FACE_SECONDS)

    def _tidy(self) -> None:
        self.spawn(self._async_tidy())

    async def _async_tidy(self) -> None:
        self.after(TIDY_SECONDS, self._tidy)
        days = Options.of(self.robot.config_entry).album_days
        with suppress(OSError):  # A folder that is away now is tidied next time.
            async with self._disk:
                self.publish(await self.hass.async_add_executor_job(self._prune, days))

    def _place(self) -> tuple[Path, str]:
        """Return the album's folder, and its media source id."""
        media_dirs = self.hass.config.media_dirs
        source = "local" if "local" in media_dirs else next(iter(media_dirs), None)
        if source is None:
            raise FileNotFoundError("Home Assistant has no media folder")
        folder = f"{DOMAIN}/{self.robot.mac.replace(':', '')}"
        content_id = f"media-source://media_source/{source}/{folder}"
        return Path(media_dirs[source], folder), content_id

    def _write(self, jpeg: bytes) -> Photo:
        folder, _ = self._place()
        folder.mkdir(parents=True, exist_ok=True)
        now = dt_util.now()
        path = folder / f"{now:%Y-%m-%d_%H-%M-%S}_{now.microsecond // 1000:03}.jpg"
        try:
            path.write_bytes(jpeg)
        except OSError:
            path.unlink(missing_ok=True)
            raise
        return self._describe(path)

    def _prune(self, days: float) -> Photo | None:
        """Delete what is too old, and return the latest photo that is left."""
        oldest = time.time() - timedelta(days=days).total_seconds()
        latest = None
        for path in sorted(self._place()[0].glob(PATTERN)):
            if days and path.stat().st_mtime < oldest:
                path.unlink()
            else:
                latest = path
        return self._describe(latest) if latest else None

    def _describe(self, path: Path) -> Photo:
        taken_at = dt_util.utc_from_timestamp(path.stat().st_mtime)
        return Photo(path, f"{self._place()[1]}/{path.name}", taken_at)
