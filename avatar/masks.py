"""Small operations on arrays of pixels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .formats import HEIGHT, WIDTH
from .plane import Region

type Pixels = NDArray[np.floating[Any]]
type Mask = NDArray[np.bool_]

# Of 255. Compression and resampling stay below this, and a drawn line does not.
VISIBLE_CHANGE = 24


def difference(one: Pixels, other: Pixels) -> Pixels:
    """Return how much each pixel differs, in the channel where it differs most."""
    red, green, blue = np.moveaxis(np.abs(one - other), -1, 0)
    largest: Pixels = np.maximum(np.maximum(red, green), blue)
    return largest


def blur(pixels: Pixels | Mask, times: int = 1) -> Pixels:
    """Soften, each time by a pixel in every direction."""
    soft: Pixels = pixels.astype(np.float32)
    for _ in range(2 * times):
        padded = np.concatenate([soft[:1], soft, soft[-1:]])
        soft = ((padded[:-2] + padded[2:]) / 4 + soft / 2).swapaxes(0, 1)
    return soft


def grow(mask: Mask, pixels: int = 1) -> Mask:
    """Widen a mask in every direction."""
    for _ in range(2 * pixels):
        wider = mask.copy()
        wider[1:] |= mask[:-1]
        wider[:-1] |= mask[1:]
        mask = wider.T
    return mask


def spread(seeds: Mask, through: Mask) -> Mask:
    """Return the seeds, and all of another mask that is joined to them."""
    while ((wider := seeds | grow(seeds) & through) != seeds).any():
        seeds = wider
    return seeds


def mask_of(regions: Iterable[Region]) -> Mask:
    """Return the screen with these regions marked."""
    mask = np.zeros((HEIGHT, WIDTH), bool)
    for region in regions:
        mask[region] = True
    return mask


def edges(pixels: Pixels) -> Pixels:
    """Return how steeply the colour changes at each pixel."""
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge")
    across = difference(padded[1:-1, 2:], padded[1:-1, :-2])
    slope: Pixels = np.hypot(across, difference(padded[2:, 1:-1], padded[:-2, 1:-1]))
    return slope / 2
