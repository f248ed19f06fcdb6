"""Finding the pupils, and what each cell is, by where the cells differ."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from .layout import Pupils
from .masks import VISIBLE_CHANGE, Mask, Pixels, blur, difference, grow, spread
from .table import Box

# In pupil distances from the point between the pupils.
FACE_ZONE = Box(-1.1, -0.8, 1.1, 1.3)
EYE_ZONE = Box(0.06, -0.42, 0.98, 0.34)
MOUTH_ZONE = Box(-0.5, 0.16, 0.5, 1.3)
USUAL_EYE = Box(0.18, -0.25, 0.82, 0.22)
USUAL_MOUTH = Box(-0.35, 0.3, 0.35, 0.9)
EYE_REACH = 0.42
MIN_CHANGED_PIXELS = 6
# The share of an edit's changes that may lie away from its feature.
STRAY_SHARE = 0.12
WINDOW_MARGIN = 5


class Kind(Enum):
    """What a cell is, beside the first."""

    SAME = auto()
    EYES = auto()
    MOUTH = auto()
    FACE = auto()


def change_between(base: Pixels, other: Pixels) -> Pixels:
    """Return how much each pixel was redrawn, leaving out noise and a tint."""
    base, other = blur(base), blur(other)
    change = difference(base, other + np.median(base - other, axis=(0, 1)))
    return np.where(change > VISIBLE_CHANGE, change, 0)


def find_pupils(base: Pixels, changes: list[Pixels]) -> Pupils:
    """Return the pair of spots, side by side, that stands out and changes most."""
    contrast = difference(blur(base, 2), blur(base, 60))
    moving = sum((change / 255 for change in changes), np.zeros_like(contrast))
    interest = blur(contrast * moving if moving.any() else contrast**2, 8)
    tolerant = np.max(
        [np.roll(interest, down, axis=0) for down in range(-3, 4)], axis=0
    )
    width = interest.shape[1]
    best = (-np.inf, 0j, 0)
    for half in range(4, width * 2 // 5):
        left, right = tolerant[:, : -2 * half], tolerant[:, 2 * half :]
        # Between the corners of a mouth there is more mouth.
        score = np.minimum(left, right) - tolerant[:, half:-half]
        row, column = np.unravel_index(score.argmax(), score.shape)
        if score[row, column] > best[0]:
            best = (score[row, column], complex(column + half, row), half)
    _, middle, half = best
    pupils = (middle - half, middle + half)
    for _ in range(3):
        pupils = _centered(pupils, interest, changes)
    return pupils


def _centered(pupils: Pupils, interest: Pixels, changes: list[Pixels]) -> Pupils:
    """Move to the middle of each eye, which a full blink shows whole."""
    rows, columns = np.indices(interest.shape) + 0.5
    points = columns + 1j * rows
    reach = EYE_REACH * abs(pupils[1] - pupils[0])
    left, right = (abs(points - pupil) < reach for pupil in pupils)
    eyes = left | right
    blink = max(changes, key=lambda change: np.where(eyes, change, -change).sum())
    weights = (np.sqrt(blink) if blink[eyes].any() else interest**2) + 1e-12
    return (
        complex(np.average(points, weights=weights * left)),
        complex(np.average(points, weights=weights * right)),
    )


@dataclass(frozen=True)
class Features:
    """Where eyes and mouth can be, given the pupils."""

    pupils: Pupils
    shape: tuple[int, ...]

    def kind_of(self, change: Pixels) -> Kind:
        """Tell what a cell is by where it differs."""
        changed = (change > 0) & self._zone(FACE_ZONE)
        if (total := changed.sum()) < MIN_CHANGED_PIXELS:
            return Kind.SAME
        eyes = self._zone(EYE_ZONE, -1) | self._zone(EYE_ZONE, 1)
        for kind, zone in ((Kind.MOUTH, self._zone(MOUTH_ZONE)), (Kind.EYES, eyes)):
            if (changed & ~zone).sum() <= STRAY_SHARE * total:
                return kind
        return Kind.FACE

    def eye_windows(self, edits: list[Pixels], faces: list[Pixels]) -> list[Box]:
        """Return a window for each eye."""
        return [
            self._window(
                self._zone(EYE_ZONE, side), self._zone(USUAL_EYE, side), edits, faces
            )
            for side in (-1, 1)
        ]

    def mouth_window(self, edits: list[Pixels], faces: list[Pixels]) -> Box:
        """Return the mouth's window."""
        return self._window(
            self._zone(MOUTH_ZONE), self._zone(USUAL_MOUTH), edits, faces
        )

    def _window(
        self, zone: Mask, usual: Mask, edits: list[Pixels], faces: list[Pixels]
    ) -> Box:
        """Enclose what the edits change, and that feature in every expression."""
        changed = np.zeros_like(zone)
        for edit in edits:
            changed |= spread((edit > 0) & zone, (edit > 0) & grow(zone, 3))
        covered = changed = changed if changed.any() else usual
        for face in faces:
            covered = covered | spread(changed, (face > 0) & zone)
        rows, columns = np.nonzero(grow(covered, WINDOW_MARGIN))
        if not rows.size:
            return Box(0, 0, self.shape[1], self.shape[0])
        return Box(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)

    def _zone(self, box: Box, side: int = 1) -> Mask:
        left, right = self.pupils
        rows, columns = np.indices(self.shape) + 0.5
        points = (columns + 1j * rows - (left + right) / 2) / (right - left)
        x, y = points.real * side, points.imag
        inside: Mask = (
            (box.left < x) & (x < box.right) & (box.top < y) & (y < box.bottom)
        )
        return inside
