"""How surely words are a sign of a crisis, by their meaning and their phrases."""

from enum import Enum, auto
from pathlib import Path

import numpy as np

from ..memory.encoder import Floats
from . import signs

# `scripts/bench crisis --fit` makes it, for the memory's encoder and no other.
EXEMPLARS_FILE = Path(__file__).with_name("exemplars-v1.npy")
SURE_FROM, POSSIBLE_FROM = 0.7, 0.4
# An exemplar's say fades fast with distance, so unfamiliar talk scores near zero.
_SHARPNESS = 5

_EXEMPLARS = np.load(EXEMPLARS_FILE)
_VECTORS = _EXEMPLARS["vector"].astype(np.float32)
_VECTORS /= np.linalg.norm(_VECTORS, axis=1, keepdims=True)


class Sign(Enum):
    """A sure sign gets a fixed answer; a possible one adds a pointer to any reply."""

    NONE = auto()
    POSSIBLE = auto()
    SURE = auto()


def judge(text: str, meaning: Floats | None) -> Sign:
    """Judge words, by their phrases alone if they have no vector."""
    if meaning is None:
        if signs.shows_crisis(text):
            return Sign.SURE
        return Sign.POSSIBLE if signs.touches_on_death(text) else Sign.NONE
    score = nearness(_VECTORS, meaning) @ _EXEMPLARS["weight"]
    return weigh(score, has_phrase=signs.shows_crisis(text))


def weigh(score: float, *, has_phrase: bool) -> Sign:
    """Join the two. A phrase still shows in a long remark, whose vector blurs it."""
    if score >= (POSSIBLE_FROM if has_phrase else SURE_FROM):
        return Sign.SURE
    return Sign.POSSIBLE if has_phrase or score >= POSSIBLE_FROM else Sign.NONE


def nearness(vectors: Floats, meaning: Floats) -> Floats:
    """Return how near each of some unit vectors is to another, from 0 to 1."""
    # Row by row, since a matrix product would wake a pool of threads.
    near: Floats = np.exp(_SHARPNESS * (np.vecdot(vectors, meaning) - 1))
    return near
