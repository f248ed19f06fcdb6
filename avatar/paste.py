"""Pasting eyes and mouths through windows, along the least visible seam."""

from dataclasses import dataclass

import numpy as np

from .masks import VISIBLE_CHANGE, Pixels, blur, difference, grow, spread
from .plane import Region

# A tint beyond this is paint, such as a blush, and not a generator's drift.
MAX_TINT = 24
# With nothing to choose by, a seam keeps to the window's edge.
COST_OF_DEPTH = 0.5
FAINT_CHANGE = 10


@dataclass(frozen=True)
class Patch:
    """New pixels for one window."""

    region: Region
    pixels: Pixels
    alpha: Pixels

    def apply(self, frame: Pixels) -> None:
        """Paste onto a frame. Nothing outside the window is touched."""
        under = frame[self.region]
        under += (self.pixels - under) * self.alpha[..., None]


def window_patch(
    face: Pixels, edit: Pixels, region: Region, seam: int, feather: float
) -> Patch:
    """Take all of a window from the edit, fading in from where the two agree best."""
    under, over = face[region], edit[region]
    rim = np.ones(under.shape[:2], bool)
    rim[1:-1, 1:-1] = False
    tint = np.median((under - over)[rim], axis=0)
    if np.abs(tint).max() <= MAX_TINT:
        over = over + tint
    cost = difference(under, over)
    depth = np.full(cost.shape, np.inf, np.float32)
    for turns in range(4):
        turned = np.rot90(cost, turns)
        rows = np.arange(len(turned))[:, None]
        inward = rows - _seam(turned, seam, feather) + 1
        depth = np.minimum(depth, np.rot90(inward, -turns))
    return Patch(region, over, np.clip(depth / (feather + 1), 0, 1).astype(np.float32))


def only_changes(patch: Patch, face: Pixels, base: Pixels, edit: Pixels) -> Patch:
    """Narrow a patch to what the edit changed in its base, so hair and brows stay.

    On another expression, whatever of its eyes reaches beyond that is covered too.
    """
    change = difference(base[patch.region], edit[patch.region])
    change -= np.percentile(change, 10)  # An overall tint is no change.
    edited = spread(change > VISIBLE_CHANGE, change > FAINT_CHANGE)
    leftover = difference(face[patch.region], patch.pixels) > FAINT_CHANGE
    covered = grow(spread(edited & leftover, leftover))
    return Patch(patch.region, patch.pixels, patch.alpha * blur(covered))


def _seam(cost: Pixels, reach: int, feather: float) -> Pixels:
    """Return, for each column, the row of the cheapest path along the top edge."""
    reach = min(reach, len(cost) // 4)
    # The fade must lie where the pictures agree. Above it, only what reaches in from
    # outside may be given up: the rest belongs to the mouth or eye.
    visible = cost > VISIBLE_CHANGE
    lost = np.cumsum(cost * (visible & ~np.logical_and.accumulate(visible)), axis=0)
    fade = int(feather) + 1
    band = [
        (cost[row : row + fade].mean(axis=0) + lost[row] + COST_OF_DEPTH * row).tolist()
        for row in range(reach + 1)
    ]
    totals = [[0.0] * len(band)]
    for column in zip(*band, strict=True):
        before = totals[-1]
        totals.append(
            [own + min(before[max(r - 1, 0) : r + 2]) for r, own in enumerate(column)]
        )
    path, choices = [], range(len(band))
    for column_totals in reversed(totals[1:]):
        path.append(row := min(choices, key=column_totals.__getitem__))
        choices = range(max(row - 1, 0), min(row + 2, len(band)))
    return np.array(path[::-1], np.float32)
