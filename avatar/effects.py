"""Blush and corner marks, which need no picture."""

import numpy as np

from .formats import HEIGHT, WIDTH
from .layout import Color
from .masks import Pixels
from .paste import Patch
from .pen import Path, Pen, arc, curve, oval, placed

MARK_PIXELS = 36
MARK_MARGIN = 1
HALO = 2.6
BLUSH_OPACITY = 0.85

SPARKLE = curve(
    -1j, 0.14 - 0.14j, 1, 0.14 + 0.14j, 1j, -0.14 + 0.14j, -1, -0.14 - 0.14j, -1j
)
HEART = [
    *arc(-0.48 - 0.35j, 0.52, 0.52, 140, 340),
    *arc(0.48 - 0.35j, 0.52, 0.52, 200, 400),
    0.95j,
]
DROP = [
    *curve(-1.25j, 0.5 - 0.5j, 0.66 + 0.06j),
    *arc(0.3j, 0.7, 0.7, -20, 200),
    *curve(-0.66 + 0.06j, -0.5 - 0.5j, -1.25j),
]
ZED = [-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j]
VEIN = curve(3 + 10j, 3 + 3j, 10 + 3j)
HOOK = [*arc(18 + 12j, 6.5, 6, 185, 410), *curve(22.2 + 16.6j, 18 + 19j, 18 + 22j)]

# A mark's colour, and its paths: filled, or drawn at a width.
MARKS: dict[str, tuple[str, list[tuple[Path, float]]]] = {
    "anger": ("#f0484f", [(placed(VEIN, 18 + 18j, 1j**n), 3.4) for n in range(4)]),
    "dots": ("#6f6ad8", [(oval(complex(x, 16), 3), 0) for x in (7, 18, 29)]),
    "exclamation": (
        "#ff6b4a",
        [
            ([14 + 6j, 13 + 20j], 4.6),
            (oval(12.5 + 28j, 2.6), 0),
            ([27 + 8j, 24 + 21j], 4.6),
            (oval(22.4 + 29j, 2.6), 0),
        ],
    ),
    "hearts": (
        "#ff5c8a",
        [(placed(HEART, 22 + 13j, 9 + 2j), 0), (placed(HEART, 9 + 26j, 5 - 1.5j), 0)],
    ),
    "notes": (
        "#2fa9a0",
        [
            (oval(10 + 27j, 4.2, 3.4), 0),
            (oval(25 + 24j, 4.2, 3.4), 0),
            ([13 + 26j, 13 + 9j, 28 + 6j, 28 + 23j], 2.6),
        ],
    ),
    "question": ("#6f6ad8", [(HOOK, 4.2), (oval(18 + 29.5j, 2.6), 0)]),
    "sleep": (
        "#6f6ad8",
        [(placed(ZED, 25 + 11j, 5.5), 2.8), (placed(ZED, 10 + 25j, 4), 2.4)],
    ),
    "sparkles": (
        "#ffc233",
        [(placed(SPARKLE, 22 + 14j, 11), 0), (placed(SPARKLE, 9 + 27j, 6.5), 0)],
    ),
    "sweat": ("#4db5f5", [(placed(DROP, 19 + 20j, 11 - 2j), 0)]),
}


def corner_mark(effect: str, corner: str) -> Patch:
    """Return a mark with a white rim, so that it shows on any picture."""
    color, paths = MARKS[effect]
    pen = Pen((MARK_PIXELS, MARK_PIXELS), 8)
    for ink, extra in (("white", HALO), (color, 0.4)):
        for path, width in paths:
            if not width:
                pen.fill(path, ink)
            pen.stroke(path if width else [*path, path[0]], ink, width + extra)
    mark = np.asarray(pen.picture(), np.float32)
    far = MARK_PIXELS + MARK_MARGIN
    top = MARK_MARGIN if corner.startswith("top") else HEIGHT - far
    left = MARK_MARGIN if corner.endswith("left") else WIDTH - far
    region = (slice(top, top + MARK_PIXELS), slice(left, left + MARK_PIXELS))
    return Patch(region, mark[..., :3], mark[..., 3] / 255)


def blush(
    cheeks: tuple[complex, complex], radius: float, color: Color, strength: float
) -> Patch:
    """Return two soft ovals."""
    rows, columns = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    alpha: Pixels = np.zeros((HEIGHT, WIDTH), np.float32)
    for cheek in cheeks:
        reach = (
            (columns - cheek.real) ** 2 + (1.6 * (rows - cheek.imag)) ** 2
        ) / radius**2
        alpha = np.maximum(alpha, np.clip(1 - reach, 0, 1).astype(np.float32) ** 2)
    everywhere = (slice(None), slice(None))
    return Patch(
        everywhere, np.array(color, np.float32), alpha * strength * BLUSH_OPACITY
    )
