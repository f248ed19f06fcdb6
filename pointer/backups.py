"""Backups of a robot's settings: private, never overwritten, and tied to one robot."""

import base64
import hashlib
import json
import os
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from .errors import PointError
from .layout import MAX_SETTINGS_BYTES, Layout

VERSION = 1
_MAX_FILE_BYTES = 4 * MAX_SETTINGS_BYTES


@dataclass(frozen=True)
class Backup:
    """The settings partition, as it was before one write."""

    mac: str
    layout: Layout
    image: bytes
    pointed_at: str | None = None
    """The URL that `set` went on to write."""


def load(path: Path) -> Backup:
    """Read a backup, and raise unless it is whole."""
    with path.open("rb") as file:
        text = file.read(_MAX_FILE_BYTES)
    try:
        data = json.loads(text)
        if data["version"] != VERSION:
            raise PointError(f"{path} was made by another version of this command.")
        image = base64.b64decode(data["image"])
        backup = Backup(
            data["mac"], Layout(**data["layout"]), image, data["pointed_at"]
        )
        whole = data["sha256"] == hashlib.sha256(image).hexdigest()
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise PointError(f"{path} is not a backup, or is damaged.") from error
    if not whole or len(image) != backup.layout.size:
        raise PointError(f"{path} is damaged.")
    return backup


class Shelf:
    """One robot's backups, and a note of the write that has not been verified."""

    def __init__(self, root: Path, mac: str) -> None:
        self.folder = root / mac.replace(":", "")
        self.note = self.folder / "unfinished"

    def paths(self) -> list[Path]:
        """Return the backups, oldest first."""
        return sorted(self.folder.glob("[0-9][0-9][0-9][0-9]-*.json"))

    def keep(self, backup: Backup) -> Path:
        """Put a backup safely on disk, under a new name."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Numbered, since a clock can go back.
        number = 1 + max((int(path.name[:4]) for path in self.paths()), default=0)
        path = self.folder / f"{number:04}-{datetime.now(UTC):%Y-%m-%d}.json"
        data = asdict(backup) | {
            "version": VERSION,
            "image": base64.b64encode(backup.image).decode(),
            "sha256": hashlib.sha256(backup.image).hexdigest(),
        }
        _create(path, json.dumps(data, indent=2))
        return path

    def unfinished(self) -> Path | None:
        """Return the way back from a write that never ended, if there was one."""
        if not self.note.exists():
            return None
        return Path(self.note.read_text(encoding="utf-8"))

    def begin(self, way_back: Path) -> Path:
        """Note that a write starts. An earlier note leads further back, and stays."""
        if earlier := self.unfinished():
            return earlier
        _create(self.note, str(way_back))
        return way_back

    def finish(self) -> None:
        """Note that the robot's settings are sound."""
        self.note.unlink(missing_ok=True)


def _create(path: Path, text: str) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
    except BaseException as error:
        path.unlink()  # half a backup would pass for the newest one
        if isinstance(error, OSError):
            error.filename = str(path)
        raise
