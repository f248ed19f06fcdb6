"""How well each turn answers a question: a weighted sum of a few clues."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import regex
from numpy.typing import NDArray

from .database import Db
from .dates import Span, past_spans
from .encoder import Floats
from .index import Index, Ints
from .turns import Trait
from .words import fold, terms

# Fitted by `scripts/bench recall --fit`.
WEIGHTS = {
    "words": 0.14,
    "words_around": 3.45,
    "words_in_conversation": 1.60,
    "answers_words": 1.24,
    "meaning": 0.48,
    "meaning_without_words": 1.16,
    "meaning_around": 0.27,
    "speaker": 3.45,
    "on_the_day": 1.77,
    "near_the_day": 3.32,
    "tells_when": 2.40,
    "tells_name": 1.13,
    "names": 0.69,
    "opens": 0.83,
    "ends_asking": -0.61,
}
MAX_TERMS = 64
# How much of a word's worth reaches the turns that follow it, and that precede it.
_REACH_AFTER, _REACH_BEFORE = (0.8, 0.6, 0.4, 0.4), (0.6, 0.5)
# The usual spread of cosines. A small space is too small to measure its own.
_COSINE_SPREAD = 0.125
# People tell of a day afterwards more than beforehand.
_DAYS_AFTER, _DAYS_BEFORE = 10, 3
_MAX_YEARS = 20
_ASKS_WHEN = regex.compile(
    r"^when\b|how long|(what|which) (year|month|day|date|time)"
    r"|什么时候|多久|哪[天年]|几[月号点]|いつ|何[年月日时曜]"
)
_ASKS_NAME = regex.compile(
    r"^(where|who|which)\b|name|哪[里儿个]|谁|名字|叫什么|どこ|名前"
)

type Clue = NDArray[np.floating | np.bool_]


@dataclass(frozen=True, slots=True)
class Question:
    """What is asked, with its vector if the embedding model is there."""

    text: str
    vector: Floats | None
    today: date


def clues(db: Db, index: Index, question: Question) -> dict[str, Clue]:
    """Return each clue's value for every turn. A clue that is absent is zero."""
    folded, traits = fold(question.text), index["traits"]
    found: dict[str, Clue] = {}
    rest, named = _speakers(folded, index)
    if named:
        found["speaker"] = np.isin(index["speaker"], named) / len(named)
    first, last = (
        date.fromordinal(int(f(index["day"]))).year for f in (np.min, np.max)
    )
    spans, rest = past_spans(rest, question.today, range(first, last + 1)[-_MAX_YEARS:])
    if spans:
        found |= _days(index["day"], spans)
    found |= _words(db, index, (terms(rest) or terms(folded))[:MAX_TERMS])
    if question.vector is not None and index.embedded:
        unmatched = 1 - min(1, float(found["words"].max()))
        found |= _meaning(index, question.vector, unmatched)
    if _ASKS_WHEN.search(folded):
        found["tells_when"] = traits & Trait.DATED.value > 0
    found["names"] = traits & Trait.NAMES.value > 0
    if _ASKS_NAME.search(folded):
        found["tells_name"] = found["names"]
    # People open with their news, and a question tells little.
    found["opens"] = 1 / (1 + index["place"] // 2)
    found["ends_asking"] = traits & Trait.ENDS_ASKING.value > 0
    return found


def score(found: dict[str, Clue]) -> NDArray[np.float64]:
    """Return the weighted sum."""
    total = np.zeros(len(found["words"]))
    for name, values in found.items():
        total += WEIGHTS[name] * values
    return total


def _speakers(folded: str, index: Index) -> tuple[str, list[int]]:
    """Return the question without the speakers that it names, and their numbers."""
    named = []
    for speaker, number in index.speakers.items():
        if (name := fold(speaker)) in folded and terms(name):
            pattern = rf"(?<!\p{{Latin}}){regex.escape(name)}(?!\p{{Latin}})"
            folded, count = regex.subn(pattern, " ", folded)
            named += [number] * bool(count)
    return folded, named


def _days(days: Ints, spans: list[Span]) -> dict[str, Clue]:
    distance = np.full(len(days), np.inf)
    for first, last in spans:
        away = np.maximum((days - last) / _DAYS_AFTER, (first - days) / _DAYS_BEFORE)
        np.minimum(distance, np.maximum(away, 0), out=distance)
    return {"on_the_day": distance == 0, "near_the_day": np.exp(-distance)}


def _words(db: Db, index: Index, wanted: list[str]) -> dict[str, Clue]:
    """Weigh each term by its rarity: in a turn, around it and in its conversation."""
    count, conversation = len(index), index["conversation"]
    before = np.append(index["before"], -1)
    own, around = np.zeros((2, count + 1), np.float32)
    in_conversation = np.zeros(index.conversations)
    rarities, conversation_rarities = [], []
    for term in wanted:
        positions = index.containing(db, term)
        uses = np.bincount(conversation[positions], minlength=index.conversations)
        rarities.append(rarity := np.log((count + 1) / (len(positions) + 0.5)))
        conversation_rarities.append(
            np.log((index.conversations + 1) / (np.count_nonzero(uses) + 0.5))
        )
        if not len(positions):
            continue
        own[positions] += rarity
        in_conversation += conversation_rarities[-1] * uses / (uses + 1)
        nearest = np.zeros(count + 1, np.float32)
        nearest[positions] = rarity
        for step, shares in ((index.after, _REACH_AFTER), (before, _REACH_BEFORE)):
            reached = positions
            for share in shares:
                reached = step[reached]
                nearest[reached] = np.maximum(nearest[reached], share * rarity)
        around += nearest
    length = np.linalg.norm(rarities) or 1
    asks = np.append(index["traits"] & Trait.ASKS.value > 0, 0)
    return {
        "words": own[:-1] / length,
        "words_around": around[:-1] / length,
        "words_in_conversation": in_conversation[conversation]
        / (np.linalg.norm(conversation_rarities) or 1),
        "answers_words": (own * asks)[before[:-1]] / length,
    }


def _meaning(index: Index, vector: Floats, unmatched: float) -> dict[str, Clue]:
    cosines = index.cosines(vector)
    meaning = np.zeros(len(index) + 1, np.float32)
    meaning[: len(cosines)] = (cosines - cosines.mean()) / _COSINE_SPREAD
    before = np.append(index["before"], -1)
    return {
        "meaning": meaning[:-1],
        # In other words or another language, meaning is all that there is.
        "meaning_without_words": meaning[:-1] * unmatched,
        "meaning_around": (meaning[before[before]] + meaning[index.after])[:-1],
    }
