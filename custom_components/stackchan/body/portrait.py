"""Draw our face for the MCP firmware, which comes with none.

Shapes are signed distances in pixels, negative inside, which gives smooth edges.
"""

import functools
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from ..robot import Color, Face

type Shape = NDArray[np.float64]
type Layers = list[tuple[Shape, Color]]

WIDTH, HEIGHT = 160, 120
BACKGROUND = (16, 20, 32)
INK = (248, 248, 248)
BLUSH = (120, 56, 80)
DEEP_BLUSH = (240, 96, 128)
TEAR = (104, 192, 248)
EYES_X, EYES_Y = (48, 112), 52
MOUTH_X, MOUTH_Y = 80, 80
STROKE = 1.9

_Y, _X = np.mgrid[:HEIGHT, :WIDTH] + 0.5


@functools.cache
def layered_set() -> bytes:
    """Return the 14 frames: six faces, three stages of a blink and five mouths."""
    frames = [_expression(face) for face in Face]
    frames += [[*_cheeks(), *eyes, *_smile()] for eyes in (_eyes(), _eyes(6), _lids(1))]
    mouths = (_smile(), _mouth(8, 4), _mouth(9, 9), _mouth(13, 5), _mouth(5, 6))
    frames += [[*_cheeks(), *_eyes(), *mouth] for mouth in mouths]
    return b"".join(map(_render, frames))


def _expression(face: Face) -> Layers:
    left, right = EYES_X
    match face:
        case Face.IDLE:
            return [*_cheeks(), *_eyes(), *_smile()]
        case Face.HAPPY:
            grin = np.maximum(_oval(MOUTH_X, 76, 14, 16), 76 - _Y)
            tongue = np.maximum(_oval(MOUTH_X, 92, 9, 8), grin + 1.5)
            return [*_cheeks(DEEP_BLUSH), *_lids(-1), (grin, INK), (tongue, DEEP_BLUSH)]
        case Face.THINKING:
            dots = [
                (_oval(128 + 9 * n, 24 - 6 * n, 2 + n, 2 + n), TEAR) for n in range(3)
            ]
            brow = _line((left - 4, 25), (left + 13, 22))
            return [
                *_eyes(11, 5, -5),
                (brow, INK),
                (_line((76, 84), (91, 81)), INK),
                *dots,
            ]
        case Face.SAD:
            brows = (
                _line((left - 11, 37), (left + 8, 30)),
                _line((right + 11, 37), (right - 8, 30)),
            )
            frown = _curve(MOUTH_X, 86, 10, -5)
            tear = (_oval(right + 10, 74, 3.5, 5.5), TEAR)
            return [*_eyes(10, 0, 3), *((line, INK) for line in (*brows, frown)), tear]
        case Face.SURPRISED:
            wide = [(abs(_oval(x, EYES_Y, 13, 15)) - STROKE, INK) for x in EYES_X]
            pupils = [(_oval(x, EYES_Y, 5, 5), INK) for x in EYES_X]
            arches = [(_curve(x, 28, 9, -3), INK) for x in EYES_X]
            return [*wide, *pupils, *arches, (abs(_oval(80, 90, 6, 8)) - STROKE, INK)]
        case Face.EMBARRASSED:
            squints = [
                _line((x - side * 9, 43), (x + side * 8, EYES_Y), (x - side * 9, 61))
                for x, side in ((left, 1), (right, -1))
            ]
            wobble = _line(*((66 + n, 84 + 2 * math.sin(n * 0.55)) for n in range(29)))
            return [
                *_cheeks(DEEP_BLUSH, 14),
                *((line, INK) for line in (*squints, wobble)),
            ]


def _eyes(height: float = 13, shift_x: float = 0, shift_y: float = 0) -> Layers:
    y = EYES_Y + shift_y
    return [(_oval(x + shift_x, y, 9.5, height), INK) for x in EYES_X]


def _lids(bend: int) -> Layers:
    return [(_curve(x, EYES_Y - 2 * bend, 11, 7 * bend), INK) for x in EYES_X]


def _cheeks(color: Color = BLUSH, width: float = 10) -> Layers:
    return [(_oval(x, 76, width, width * 0.55), color) for x in (28, 132)]


def _smile() -> Layers:
    return [(_curve(MOUTH_X, MOUTH_Y, 11, 6), INK)]


def _mouth(width: float, height: float) -> Layers:
    return [(_oval(MOUTH_X, MOUTH_Y + 4, width, height), INK)]


def _oval(x: float, y: float, radius_x: float, radius_y: float) -> Shape:
    radius: Shape = np.hypot((_X - x) / radius_x, (_Y - y) / radius_y)
    return (radius - 1) * min(radius_x, radius_y)


def _curve(x: float, y: float, half_width: float, sag: float) -> Shape:
    along = (step / 6 for step in range(-6, 7))
    return _line(*((x + half_width * t, y + sag * (1 - t * t)) for t in along))


def _line(*points: tuple[float, float]) -> Shape:
    distance = np.full(_X.shape, np.inf)
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        dx, dy = x1 - x0, y1 - y0
        t = np.clip(((_X - x0) * dx + (_Y - y0) * dy) / (dx * dx + dy * dy), 0, 1)
        distance = np.minimum(distance, np.hypot(_X - x0 - t * dx, _Y - y0 - t * dy))
    return distance - STROKE


def _render(layers: Layers) -> bytes:
    """Paint the layers and pack them as little-endian RGB565."""
    picture = np.full((HEIGHT, WIDTH, 3), BACKGROUND, dtype=float)
    for shape, color in layers:
        picture += np.clip(0.5 - shape, 0, 1)[..., None] * (np.array(color) - picture)
    red, green, blue = picture.round().astype("<u2").transpose(2, 0, 1)
    packed: NDArray[np.uint16] = (red >> 3) << 11 | (green >> 2) << 5 | blue >> 3
    return packed.astype("<u2").tobytes()
