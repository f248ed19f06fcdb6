"""The robot's flash as a file."""

import asyncio
import json
import secrets
import tempfile
from dataclasses import asdict
from pathlib import Path

from ..hardware.flash import Flash

FILE_NAME = "nvs.json"
VERSION = 1


class StorageError(Exception):
    """The file cannot be used. It is left as it is."""


class Storage:
    """Restores flash from a folder, if there is one, and saves it on request."""

    def __init__(self, folder: Path | None, flash: Flash) -> None:
        self._path = folder / FILE_NAME if folder else None
        self._flash = flash
        self._saved = ""
        self.page_secret = secrets.token_urlsafe(18)
        if self._path and self._path.exists():
            try:
                self._restore(self._path.read_text(encoding="utf-8"))
            except (ValueError, LookupError, TypeError) as error:
                raise StorageError(
                    f"{self._path} is not a version {VERSION} NVS file."
                    " Remove it to start unpaired."
                ) from error

    async def save(self) -> None:
        """Write the file, if anything has changed."""
        state = {"page_secret": self.page_secret, "flash": asdict(self._flash)}
        text = json.dumps({"version": VERSION, **state}, indent=2)
        if self._path and text != self._saved:
            await asyncio.to_thread(_replace_privately, self._path, text)
            self._saved = text

    def _restore(self, text: str) -> None:
        stored = json.loads(text)
        if stored["version"] != VERSION:
            raise ValueError(stored["version"])
        self.page_secret = stored["page_secret"]
        settings = asdict(Flash(**stored["flash"]))
        addresses = settings.pop("addresses")
        vars(self._flash).update(settings)
        # An address from the command line wins over a stored one.
        for key, given in self._flash.addresses.items():
            self._flash.addresses[key] = given or addresses[key]


def _replace_privately(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(text.encode())
    Path(file.name).replace(path)
