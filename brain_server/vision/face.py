"""A detected face, and what can be told from its points alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

type Pixels = NDArray[np.uint8]
type Floats = NDArray[np.floating[Any]]
type Look = Callable[[Pixels], list[Face]]

# Half a mouth's width, as a share of the distance between the eyes.
_HALF_MOUTH = 0.41
# A forehead's height, as a share of that from the eyebrows to the chin.
_FOREHEAD = 0.25


@dataclass(frozen=True, eq=False)
class Face:
    """A box (x, y, width, height) and five points.

    The points are the eyes, the tip of the nose and the corners of the mouth, each
    pair from the picture's left to its right.
    """

    box: Floats
    score: float
    points: Floats
    # How far its score is below a clear face's, from a detector whose scores tell.
    doubt: float = 0

    @classmethod
    def from_square(cls, box: Floats, score: float, points: Floats) -> Self:
        """Make a face from a box without the forehead, and the mouth's middle."""
        forehead = _FOREHEAD * box[3]
        box = box + np.array([0, -forehead, 0, forehead])
        left, right, nose, mouth = points
        half = _HALF_MOUTH * (right - left)
        corners = [mouth - half, mouth + half]
        return cls(box, score, np.array([left, right, nose, *corners]))

    @property
    def width(self) -> float:
        """The box's width, in pixels."""
        return float(self.box[2])

    def scaled(self, factor: float) -> Face:
        """Return this face in a picture that is `factor` times as large."""
        return replace(self, box=self.box * factor, points=self.points * factor)

    def moved(self, right: int, down: int) -> Face:
        """Return this face in a picture that extends further left and up."""
        step = np.array([right, down, 0, 0])
        return replace(self, box=self.box + step, points=self.points + step[:2])

    def is_at(self, other: Face) -> bool:
        """Whether the middle of either box lies in the other."""
        apart = self.box[:2] + self.box[2:] / 2 - other.box[:2] - other.box[2:] / 2
        return bool((abs(apart) < np.maximum(self.box[2:], other.box[2:]) / 2).all())


def merge(*sightings: list[Face]) -> list[Face]:
    """Return each face once, as it was first seen."""
    faces: list[Face] = []
    for face in chain(*sightings):
        if not any(map(face.is_at, faces)):
            faces.append(face)
    return faces
