"""From a face in a picture to a pose of the head."""

import math
from dataclasses import dataclass
from typing import Self

from ..brain.vision import Face, Sighting
from ..robot import Pose
from ..robot.models import clamp

FIELD_OF_VIEW_DEGREES = 66
YAW_WINDOW = (-85, 85)
PITCH_WINDOW = (8, 70)
# Whoever the head would face is still in a picture that is this far off.
IN_VIEW_DEGREES = 18
# Faces within this share of the largest one's width are about as near.
SIMILAR_WIDTH = 0.7


@dataclass(frozen=True, slots=True)
class Offset:
    """Degrees from the middle of the picture, to its right and to its top."""

    right: float
    up: float

    @classmethod
    def of(cls, face: Face, sighting: Sighting) -> Self:
        """Return where a face is."""
        x, y, width, height = face.box
        focal = sighting.width / 2 / math.tan(math.radians(FIELD_OF_VIEW_DEGREES / 2))
        right = x + (width - sighting.width) / 2
        up = (sighting.height - height) / 2 - y
        return cls(*(math.degrees(math.atan2(each, focal)) for each in (right, up)))

    @property
    def degrees(self) -> float:
        """How far off the middle it is."""
        return math.hypot(self.right, self.up)


@dataclass(frozen=True, slots=True)
class Calibration:
    """Which way each servo turns the picture, and where the user usually is."""

    yaw_sign: int = 1
    pitch_sign: int = 1
    seat: Pose | None = None

    def aim(self, pose: Pose, offset: Offset, gain: float = 1) -> Pose:
        """Return the pose that centres what a photo from `pose` showed at `offset`.

        A head that looks up needs more yaw than this. Nobody knows the lens's true
        tilt, and falling short cannot oscillate, so the next photo makes up the rest.
        """
        return Pose(
            clamp(pose.yaw + gain * self.yaw_sign * offset.right, *YAW_WINDOW),
            clamp(pose.pitch + gain * self.pitch_sign * offset.up, *PITCH_WINDOW),
        )


def subject(sighting: Sighting) -> Offset | None:
    """Return the nearest face. Among equals it stays with the one that it faces."""
    widest = max((face.box[2] for face in sighting.faces), default=0)
    near = (face for face in sighting.faces if face.box[2] >= SIMILAR_WIDTH * widest)
    offsets = (Offset.of(face, sighting) for face in near)
    return min(offsets, key=lambda offset: offset.degrees, default=None)


def degrees_apart(one: Pose, other: Pose) -> float:
    """Return how far the head turns between two poses."""
    return math.hypot(one.yaw - other.yaw, one.pitch - other.pitch)
