"""The silent vocabulary: a face and a movement for each meaning."""

from dataclasses import dataclass
from enum import StrEnum

from ..robot import Face, Pose
from .arbiter import Step

# Slower than 72 degrees a second looks stepped.
LOOK_SPEED = 120


@dataclass(frozen=True, slots=True)
class Move:
    """Where the head goes, and how fast."""

    pose: Pose
    degrees_per_second: int = LOOK_SPEED


class Gesture(StrEnum):
    """Something that the robot can say without a sound."""

    NOD = "nod"
    SHAKE = "shake"
    THINK = "think"
    ACK = "ack"
    SHY = "shy"
    HAPPY = "happy"
    SAD = "sad"


@dataclass(frozen=True, slots=True)
class Choreography:
    """A face, and beats of (yaw offset, pitch offset, seconds)."""

    face: Face
    degrees_per_second: int
    beats: tuple[tuple[int, int, float], ...]

    @property
    def seconds(self) -> float:
        """How long the movement takes."""
        return sum(seconds for _, _, seconds in self.beats)

    def moves(self, around: Pose) -> list[Step[Move]]:
        """Return the movement, made around the pose that the head rests in."""
        return [
            (
                Move(
                    Pose.nearest(around.yaw + yaw, around.pitch + pitch),
                    self.degrees_per_second,
                ),
                seconds,
            )
            for yaw, pitch, seconds in self.beats
        ]


CHOREOGRAPHIES = {
    Gesture.NOD: Choreography(Face.HAPPY, 160, ((0, -14, 0.25), (0, 6, 0.25)) * 2),
    Gesture.SHAKE: Choreography(Face.SAD, 200, ((-20, 0, 0.28), (20, 0, 0.28)) * 2),
    Gesture.THINK: Choreography(Face.THINKING, 80, ((16, 12, 0.9), (8, 14, 0.7))),
    Gesture.ACK: Choreography(Face.IDLE, 140, ((0, -10, 0.3), (0, 3, 0.25))),
    Gesture.SHY: Choreography(Face.EMBARRASSED, 90, ((-26, -12, 1.0), (-12, -6, 0.6))),
    Gesture.HAPPY: Choreography(Face.HAPPY, 220, ((-12, 10, 0.22), (12, 10, 0.22)) * 3),
    Gesture.SAD: Choreography(Face.SAD, 75, ((0, -22, 1.0), (-7, -22, 0.8))),
}
