"""The text and pictures on the screen, and which of them can be seen."""

import re

from ..records import Records
from ..tasks import Slot, Tasks

PAIRING_CODE = re.compile(r"(?<![0-9])[0-9]{6}(?![0-9])")


class Screen:
    """The stock interface, which an avatar may cover, and a caption above both."""

    def __init__(self, records: Records, tasks: Tasks) -> None:
        self._records = records
        self._label = ""
        self._overlay = ""
        self._overlay_timer = Slot(tasks)
        self._preview_timer = Slot(tasks)
        self.covered = False
        self.emotion = "neutral"
        self.preview: bytes | None = None

    @property
    def caption(self) -> str:
        """The text that a person can read now."""
        return self._overlay or ("" if self.covered else self._label)

    def write(self, text: str, role: str = "robot") -> None:
        """Set the stock chat label, or the speech bubble."""
        self._label = text
        self._note(role, text)

    def overlay(self, text: str, seconds: float) -> None:
        """Show text above everything else for a while."""
        self._overlay = text
        self._overlay_timer.after(seconds, lambda: setattr(self, "_overlay", ""))
        self._note("robot", text)

    def cover(self, *, covered: bool) -> None:
        """Put the avatar over the stock interface, or lift it."""
        self.covered = covered
        self._read_pairing_code()

    def show_preview(self, picture: bytes, seconds: float) -> None:
        """Show a picture in the stock interface for a while."""
        self.preview = picture
        self._preview_timer.after(seconds, lambda: setattr(self, "preview", None))

    def _note(self, role: str, text: str) -> None:
        if text:
            self._records.captions.append((role, text))
        self._read_pairing_code()

    def _read_pairing_code(self) -> None:
        if code := PAIRING_CODE.search(self.caption):
            self._records.pairing_code = code[0]
