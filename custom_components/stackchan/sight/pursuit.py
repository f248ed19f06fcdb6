"""When to turn to a face, and when and where to search for one."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from ..robot import Pose
from .aim import Calibration, Offset, degrees_apart

MISSES_BEFORE_SEARCH = 8
SEARCHES_BEFORE_COOLDOWN = 3
COOLDOWN_SECONDS = 600.0
MAX_COOLDOWN_SECONDS = 4 * 3600.0
# Turns in a row that lost the face or left it further off, before we doubt the axes.
MAX_WRONG_TURNS = 3
SMALLEST_TURN_DEGREES = 2
SAME_VIEW_DEGREES = 12
# The views overlap by more than a face's width.
SEARCH_TABLE = (
    *(Pose(yaw, 22) for yaw in (0, -42, 42, -80, 80)),
    *(Pose(yaw, 56) for yaw in (0, -60, 60)),
)


class Tracking(StrEnum):
    """How closely the head follows a face."""

    OFF = "off"
    LAZY = "lazy"
    ACTIVE = "active"


@dataclass(frozen=True, slots=True)
class Pace:
    """The figures of one way of tracking."""

    interval_seconds: float
    settled_seconds: float
    gain: float
    dead_zone_degrees: float
    degrees_per_second: int


LAZY = Pace(3, 10, 0.95, 12, 150)
# The firmware goes no faster than 240 degrees a second.
ACTIVE = Pace(1, 1, 1, 5, 240)
# With tracking off the head stays, but presence and guest mode still need photos.
PACES = {Tracking.OFF: LAZY, Tracking.LAZY: LAZY, Tracking.ACTIVE: ACTIVE}


class Pursuit:
    """Decides; it neither moves the head nor reads a clock."""

    def __init__(self) -> None:
        self.last_seen: Pose | None = None
        self._misses = 0
        self._failed_searches = 0
        self._cooldown_ends_at = -math.inf
        self._wrong_turns = 0
        self._turned_for: Offset | None = None

    @property
    def turns_the_wrong_way(self) -> bool:
        """Whether turning keeps making things worse, as with a mirrored camera."""
        return self._wrong_turns >= MAX_WRONG_TURNS

    def saw(
        self, pose: Pose, offset: Offset, pace: Pace, calibration: Calibration
    ) -> Pose | None:
        """Take a face in a photo from `pose`. Return where to turn, unless settled."""
        self._judge_turn(offset)
        self.last_seen, self._misses = pose, 0
        self.encourage()
        if offset.degrees <= pace.dead_zone_degrees:
            return None
        target = calibration.aim(pose, offset, pace.gain)
        return target if degrees_apart(target, pose) > SMALLEST_TURN_DEGREES else None

    def turned_for(self, offset: Offset) -> None:
        """Note a turn, which the next photo will judge."""
        self._turned_for = offset

    def missed(self) -> None:
        """Take a photo with nobody in it."""
        self._judge_turn(None)
        self._misses += 1

    def wants_search(self, now: float) -> bool:
        """Whether the face has been lost for long enough, with no cooldown running."""
        return self._misses >= MISSES_BEFORE_SEARCH and now >= self._cooldown_ends_at

    def searched_in_vain(self, now: float) -> None:
        """Rest after a few searches, and for twice as long after each further one."""
        self._misses = 0
        self._failed_searches += 1
        if (extra := self._failed_searches - SEARCHES_BEFORE_COOLDOWN) >= 0:
            seconds = min(COOLDOWN_SECONDS * 2**extra, MAX_COOLDOWN_SECONDS)
            self._cooldown_ends_at = now + seconds

    def encourage(self) -> None:
        """End the cooldown, since someone is here."""
        self._failed_searches, self._cooldown_ends_at = 0, -math.inf

    def route(self, seat: Pose | None) -> list[Pose]:
        """Return where to look: the likeliest poses, then always the nearest left."""
        route: list[Pose] = []
        left = list(SEARCH_TABLE)

        def visit(pose: Pose) -> None:
            if all(degrees_apart(pose, each) > SAME_VIEW_DEGREES for each in route):
                route.append(pose)

        for likely in filter(None, (self.last_seen, seat)):
            visit(likely)
        while left:
            left.sort(key=partial(degrees_apart, route[-1] if route else left[0]))
            visit(left.pop(0))
        return route

    def _judge_turn(self, offset: Offset | None) -> None:
        if (before := self._turned_for) is not None:
            worse = offset is None or offset.degrees > before.degrees
            self._wrong_turns = self._wrong_turns + 1 if worse else 0
        self._turned_for = None
