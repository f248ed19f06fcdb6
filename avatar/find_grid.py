"""Finding the cells of a sheet, by how the character repeats."""

import itertools
import math

import numpy as np
from PIL import Image

from .layout import Grid
from .masks import Pixels, blur, difference, edges
from .table import Box

STUDY_PIXELS = 320
LINE_STUDY_PIXELS = 1024
MOST_CELLS_SOUGHT = 16
MAX_CELL_ASPECT = 2.2
# How alike the sheet must be to itself one cell further on, and beside the best match.
MIN_LIKENESS = 0.3
NEARLY_BEST = 0.8
# A gutter or frame is a step in colour along most of the sheet, near a cell's edge.
LINE_STEP = 10
LINE_SHARE = 0.6
LINE_REACH = 0.14


def find_grid(sheet: Image.Image, counts: tuple[int, int] | None = None) -> Grid:
    """Return the grid. `counts` gives its columns and rows, if they are known."""
    outlines = blur(np.sqrt(edges(_study(sheet, STUDY_PIXELS))), 8)
    outlines -= blur(outlines, 60)
    pixels = _study(sheet, LINE_STUDY_PIXELS)
    likenesses = (_likeness(outlines), _likeness(outlines.T))
    counts = counts or _counts(*likenesses)
    spans = []
    for axis, (count, length) in enumerate(zip(counts, sheet.size, strict=True)):
        pitch = _best_pitch(likenesses[axis], count) / len(likenesses[axis])
        start, end, gap = _span(pixels.swapaxes(0, axis), count, pitch)
        spans.append((count, *(round(share * length) for share in (start, end, gap))))
    (columns, left, right, across), (rows, top, bottom, down) = spans
    return Grid(columns, rows, Box(left, top, right, bottom), complex(across, down))


def _study(sheet: Image.Image, side: int) -> Pixels:
    scale = min(1, side / math.sqrt(sheet.width * sheet.height))
    width, height = (max(8, round(each * scale)) for each in sheet.size)
    return np.asarray(sheet.resize((width, height), Image.Resampling.BOX), np.float32)


def _likeness(outlines: Pixels) -> Pixels:
    """Return how alike the picture is to itself, at each shift to the right."""
    width = outlines.shape[1]
    outlines = outlines - outlines.mean(axis=1, keepdims=True)
    spectrum = np.abs(np.fft.rfft(outlines, 2 * width)) ** 2
    products = np.fft.irfft(spectrum.sum(axis=0))[:width]
    energy = np.cumsum((outlines**2).sum(axis=0), dtype=float)
    overlaps = energy[::-1] * np.cumsum((outlines**2).sum(axis=0)[::-1])[::-1]
    likeness: Pixels = products / (np.sqrt(overlaps) + 1e-6)
    # Any picture is like itself at a small shift.
    likeness[: (likeness < 0).argmax()] = 0
    return likeness


def _best_pitch(likeness: Pixels, count: int) -> int:
    if count == 1:
        return len(likeness)
    # Margins and a title shorten the pitch, and gaps lengthen it.
    shortest = max(1, int(len(likeness) / (count + 0.7)))
    longest = max(shortest, int(1.06 * len(likeness) / count))
    return shortest + int(likeness[shortest : longest + 1].argmax())


def _counts(across: Pixels, down: Pixels) -> tuple[int, int]:
    """Return the finest grid that repeats well and has cells of a likely shape."""

    def likely(likeness: Pixels) -> set[int]:
        pitches = {n: _best_pitch(likeness, n) for n in range(2, MOST_CELLS_SOUGHT + 1)}
        enough = max(MIN_LIKENESS, NEARLY_BEST * likeness[[*pitches.values()]].max())
        # Two counts may have found the same pitch. The one that it fits best counts.
        return {1} | {
            max(1, int(len(likeness) / pitch + 0.3))
            for pitch in pitches.values()
            if likeness[pitch] >= enough
        }

    def merit(counts: tuple[int, int]) -> tuple[bool, int]:
        aspect = len(across) / counts[0] / (len(down) / counts[1])
        return 1 / MAX_CELL_ASPECT < aspect < MAX_CELL_ASPECT, math.prod(counts)

    return max(
        itertools.product(sorted(likely(across)), sorted(likely(down))), key=merit
    )


def _span(pixels: Pixels, count: int, pitch: float) -> tuple[float, float, float]:
    """Return where the cells start and end, and their gap, as shares of a row."""
    width = pixels.shape[1]
    steps = difference(pixels[:, 2:], pixels[:, :-2]) > LINE_STEP
    lines = (np.flatnonzero(steps.mean(axis=0) > LINE_SHARE) + 1.5) / width
    if abs(pitch * count - 1) < 0.03:  # noqa: PLR2004 - no more than cells drift
        pitch = 1 / count
    # With room to spare, cut where least is drawn, or where the lines are.
    busy = steps.mean(axis=0)
    cost = np.where(busy > LINE_SHARE, -1, busy)
    cost = np.convolve(cost, np.hanning(max(3, int(pitch * width / 8))), "same")
    spare = 1 - pitch * count
    starts = np.linspace(min(spare, 0), max(spare, 0), 33)[:, None]
    cuts = starts + pitch * np.arange(1, count)
    costs = cost[np.clip((cuts * width).astype(int), 0, len(cost) - 1)].sum(axis=1)
    first = starts[(costs + 10 * abs(starts[:, 0] - spare / 2)).argmin(), 0]

    bounds = []
    for cut in first + pitch * np.arange(count + 1):
        near = lines[abs(lines - cut) < LINE_REACH * pitch]
        bounds.append((near.min(), near.max()) if near.size else (cut, cut))
    gap = np.median([end - start for start, end in bounds[1:-1]] or [0])
    return max(bounds[0][1], 0), min(bounds[-1][0], 1), float(gap)
