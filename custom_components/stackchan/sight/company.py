"""Whether a guest is there, judged from one frame's verdicts after another."""

from collections.abc import Collection
from dataclasses import dataclass

from ..brain.vision import Who

# Verdicts in a row that turn the plain toy on, and off again.
STREAK = 2
# A guest may only be out of the picture, so it takes this long without one.
GONE_SECONDS_WITH_HOUSEHOLD = 60.0
GONE_SECONDS_WITH_NOBODY = 300.0
# A frame vouches for no longer than this, whatever the gap before it.
MAX_FRAME_SECONDS = 12.0


@dataclass
class Company:
    """Closes on one stranger, and opens only after a long look without any."""

    guest: bool = False
    only_strangers: bool = False
    # For how long the camera has shown nobody who could be the guest.
    clear_seconds: float = 0
    _stranger_streak: int = 0
    _member_streak: int = 0

    def see(
        self, verdicts: Collection[Who], seconds: float, *, may_open: bool = True
    ) -> None:
        """Take a frame that came so long after the one before."""
        member, stranger = Who.OWNER in verdicts, Who.STRANGER in verdicts
        if member or stranger:
            self._member_streak = self._member_streak + 1 if member else 0
            self._stranger_streak = 0 if member else self._stranger_streak + 1
        household = member and self._member_streak >= STREAK
        if household or self._stranger_streak >= STREAK:
            self.only_strangers = not household
        if stranger:
            self.guest, self.clear_seconds = True, 0
        elif self.guest and Who.UNSURE not in verdicts:
            self.clear_seconds += min(seconds, MAX_FRAME_SECONDS)
            if may_open and self.clear_seconds >= (
                GONE_SECONDS_WITH_HOUSEHOLD if household else GONE_SECONDS_WITH_NOBODY
            ):
                self.guest = self.only_strangers = False
                self._stranger_streak = 0
