"""What the commands do to a connected robot."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .backups import Backup, Shelf, load
from .chip import Chip
from .errors import PointError
from .layout import FIRMWARES, read_layout
from .nvs import Nvs
from .url import without_secret

OTA_URL = ("wifi", "ota_url")


class Robot:
    """Every write starts from a fresh dump, which is backed up first."""

    def __init__(self, chip: Chip, backups: Path, say: Callable[[str], None]) -> None:
        self._chip = chip
        self._say = say
        self._shelf = Shelf(backups, chip.mac)
        self._layout = layout = read_layout(chip.read)
        say(
            f"Found {chip.mac}, with {FIRMWARES[layout.project]} firmware "
            f"{layout.version}."
        )
        self._image = chip.read(layout.offset, layout.size)

    def show(self) -> None:
        """Say where the robot points, and which backups there are."""
        for path in self._shelf.paths():
            self._say(f"Backup: {path}")
        self._say(f"It points at {_describe(self._settings().get(*OTA_URL))}.")

    def point(self, url: str) -> None:
        """Set the OTA URL."""
        self._change(self._settings(), url, pointed_at=url)
        self._say(
            "Once it has restarted, it shows a code to type into Home Assistant. "
            "On factory firmware, first open AI.AGENT and tap its face."
        )

    def undo(self) -> None:
        """Put back the OTA URL from before our changes, and keep all else as it is."""
        settings = self._settings()
        current = url = settings.get(*OTA_URL)
        for backup in map(load, reversed(self._shelf.paths())):
            if url and (backup.mac, backup.pointed_at) == (self._chip.mac, url):
                url = Nvs(backup.image).get(*OTA_URL)
        # With no record of it, the URL came through the portal or another computer.
        self._change(settings, None if url == current else url)

    def restore(self, backup: Backup, path: Path) -> None:
        """Put back every setting. What is there now need not be readable."""
        if backup.mac != self._chip.mac:
            raise PointError(
                f"That backup is of another robot, {backup.mac}. Nothing was written."
            )
        if replace(backup.layout, version=self._layout.version) != self._layout:
            raise PointError(
                "That backup is of another firmware or flash layout. "
                "Nothing was written."
            )
        url = Nvs(backup.image).get(*OTA_URL)
        if backup.image != self._image:
            self._write(backup.image, way_back=path)
        self._shelf.finish()
        self._say(f"Every setting is restored. It points at {_describe(url)}.")

    def _settings(self) -> Nvs:
        """Read the settings, unless an interrupted write may have cost some."""
        way_back = self._shelf.unfinished()
        if way_back is None:
            return Nvs(self._image)
        with suppress(PointError, FileNotFoundError):
            settings = Nvs(self._image)
            if settings.others(*OTA_URL) == Nvs(load(way_back).image).others(*OTA_URL):
                self._shelf.finish()
                return settings
        raise PointError(
            "An earlier write was interrupted, and settings may be missing. "
            f"{_how_to_restore(way_back)}\n"
            f"To keep the robot as it is now instead, delete {self._shelf.note}"
        )

    def _change(
        self, settings: Nvs, url: str | None, pointed_at: str | None = None
    ) -> None:
        edited = settings.with_string(*OTA_URL, url)
        if edited.image == self._image:
            self._say(f"It already points at {_describe(url)}. Nothing was written.")
            return
        self._write(edited.image, pointed_at)
        self._say(f"Written and verified. It points at {_describe(url)}.")

    def _write(
        self, image: bytes, pointed_at: str | None = None, way_back: Path | None = None
    ) -> None:
        path = self._shelf.keep(
            Backup(self._chip.mac, self._layout, self._image, pointed_at)
        )
        self._say(f"Backed up to {path}\nKeep it private: it holds Wi-Fi passwords.")
        way_back = self._shelf.begin(way_back or path)
        self._say("Writing. Leave the robot plugged in...")
        try:
            self._chip.replace(self._layout.offset, self._image, image)
        except BaseException:
            self._say(f"The write did not finish. {_how_to_restore(way_back)}")
            raise
        self._shelf.finish()


def _describe(url: str | None) -> str:
    return without_secret(url) if url else "its vendor's server"


def _how_to_restore(backup: Path) -> str:
    return (
        "To put every setting back, run this command again with:\n"
        f"  restore {shlex.quote(str(backup))}"
    )
