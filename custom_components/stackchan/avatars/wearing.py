"""What a robot is believed to wear. No tool tells, so reboots must be inferred."""

import time
from dataclasses import dataclass

from .library import DEFAULT

# Without a server the firmware powers itself off after this long.
POWER_OFF_SECONDS = 300.0
# How far its clock and ours may disagree: at once, and as time goes by.
CLOCK_SLACK_SECONDS = 60.0
CLOCK_DRIFT = 0.001


@dataclass(slots=True)
class Wearing:
    """The stored state of one robot's face. Times are Unix times."""

    chosen: str = DEFAULT
    # The set whose pictures it shows, and whether only as a layered stand-in.
    checksum: str | None = None
    in_full: bool = False
    # Whether a matrix may be in its memory, so that another would not fit.
    crowded: bool = False
    # Whether it makes its OTA check with us, which then reveals every reboot.
    checks_in: bool = False
    loaded_at: float = 0.0
    left_at: float = 0.0

    def forget(self) -> None:
        """Assume that it has no face."""
        self.checksum, self.in_full = None, False

    def may_have_rebooted(self) -> bool:
        """Judge a robot that connects unexpectedly, with no OTA check before."""
        return not self.checks_in or time.time() - self.left_at > POWER_OFF_SECONDS

    def booted_since_loading(self, uptime_ms: int) -> bool:
        """Whether its clock has run for less time than it has had its face."""
        worn_seconds = (time.time() - self.loaded_at) * (1 - CLOCK_DRIFT)
        too_young = uptime_ms / 1000 < worn_seconds - CLOCK_SLACK_SECONDS
        return self.checksum is not None and too_young
