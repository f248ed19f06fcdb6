"""Where to glance for a guest, besides the face that is being followed."""

import math

from ..brain.vision import Who
from ..robot import Pose
from .aim import IN_VIEW_DEGREES, Calibration, Offset, degrees_apart
from .lens import Frame
from .pursuit import SAME_VIEW_DEGREES

# A glance that showed nothing useful is not repeated sooner.
MIN_PAUSE_SECONDS = 30.0
# A face that stays at the edge, as a picture on the wall does, gets one glance.
NEW_AFTER_SECONDS = 600.0


class Glances:
    """Decides; it neither moves the head nor reads a clock."""

    def __init__(self) -> None:
        self._edge_face_at = self._glanced_at = -math.inf

    def newcomer(
        self, frame: Frame, calibration: Calibration, now: float
    ) -> Pose | None:
        """Return the pose that faces someone new, who is too near the edge to judge."""
        for face in frame.sighting.faces:
            offset = Offset.of(face, frame.sighting)
            if (
                frame.pose
                and face.who is Who.UNSURE
                and offset.degrees > IN_VIEW_DEGREES
            ):
                before, self._edge_face_at = self._edge_face_at, now
                if now - before >= NEW_AFTER_SECONDS:
                    return calibration.aim(frame.pose, offset)
        return None

    def is_worthwhile(self, start: Pose, where: Pose, now: float) -> bool:
        """Whether a glance would show something new, and the last was a while ago."""
        return (
            degrees_apart(start, where) > SAME_VIEW_DEGREES
            and now - self._glanced_at >= MIN_PAUSE_SECONDS
        )

    def glanced(self, now: float) -> None:
        """Note a glance."""
        self._glanced_at = now
