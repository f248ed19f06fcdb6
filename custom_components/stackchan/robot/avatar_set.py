"""A set of face frames, as the MCP firmware reads it."""

import hashlib
from enum import StrEnum
from typing import Self

from .models import Face

FRAME_SIZE = (160, 120)
FRAME_BYTES = FRAME_SIZE[0] * FRAME_SIZE[1] * 2
EYE_SHAPES, MOUTH_SHAPES = 3, 5
FRAMES_PER_FACE = EYE_SHAPES * MOUTH_SHAPES


class SetMode(StrEnum):
    """Only a matrix keeps the expression while it blinks and talks."""

    LAYERED = "layered"
    MATRIX = "matrix"


SET_BYTES = {
    SetMode.LAYERED: (len(Face) + EYE_SHAPES + MOUTH_SHAPES) * FRAME_BYTES,
    SetMode.MATRIX: len(Face) * FRAMES_PER_FACE * FRAME_BYTES,
}


def mode_of_size(size: int) -> SetMode:
    """Tell a set's mode, which only its size shows, or raise ValueError."""
    for mode, expected in SET_BYTES.items():
        if size == expected:
            return mode
    raise ValueError(f"no face set has {size} bytes")


class AvatarSet:
    """Frames of little-endian RGB565. Making one takes milliseconds, for its hash."""

    def __init__(self, data: bytes) -> None:
        self.mode = mode_of_size(len(data))
        self.data = data
        self.checksum = hashlib.sha256(data).hexdigest()

    def frame(self, face: Face) -> bytes:
        """Return an expression at rest."""
        step = FRAMES_PER_FACE if self.mode is SetMode.MATRIX else 1
        return self._frame(list(Face).index(face) * step)

    def as_layered(self) -> Self:
        """Return the small set with the same faces."""
        if self.mode is SetMode.LAYERED:
            return self
        eyes = range(0, FRAMES_PER_FACE, MOUTH_SHAPES)
        idle = map(self._frame, (*eyes, *range(MOUTH_SHAPES)))
        return type(self)(b"".join([*map(self.frame, Face), *idle]))

    def _frame(self, index: int) -> bytes:
        return self.data[index * FRAME_BYTES : (index + 1) * FRAME_BYTES]
