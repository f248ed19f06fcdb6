"""Finding turns. Everything here runs on the database's reading thread."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from .database import Db
from .index import Index, Ints
from .ranking import Question, clues, score
from .schema import HOME
from .turns import Trait

_MAX_INDEXES = 8
# What a turn needs to be worth a place in a prompt: any one of these.
_ENOUGH = {"words": 0.4, "answers_words": 0.6, "meaning": 2.0, "on_the_day": 1}
_REPLY_PENALTY = 1.5


@dataclass(frozen=True, slots=True)
class Hit:
    """One stored turn."""

    id: str
    exchange: str
    speaker: str
    is_reply: bool
    text: str
    day: date


class Search:
    """Keeps the indexes of the spaces that were searched last."""

    def __init__(self) -> None:
        self._indexes: dict[str, Index] = {}
        self._erasures = 0

    def index(self, db: Db, space: str) -> Index:
        """Return a space's index, as of this snapshot."""
        (erasures,) = db.execute("SELECT count FROM erasures").fetchone()
        if erasures != self._erasures:
            self._indexes, self._erasures = {}, erasures
        index = self._indexes.pop(space, None) or Index(space)
        index.catch_up(db)
        if len(index):
            self._indexes[space] = index
        if len(self._indexes) > _MAX_INDEXES:
            del self._indexes[next(name for name in self._indexes if name != HOME)]
        return index

    def find(self, db: Db, space: str, question: Question, limit: int) -> list[Hit]:
        """Return the best turns, the best first."""
        if not len(index := self.index(db, space)):
            return []
        found = clues(db, index, question)
        scores = _scores(index, score(found))
        if "meaning" not in found:
            # Then most turns have nothing to do with the question.
            related = found["words_in_conversation"] > 0
            for name in found.keys() & {"speaker", "on_the_day"}:
                related |= found[name] > 0
            scores[~related] = -np.inf
        return [_hit(db, seq) for seq in index["seq"][_best(scores, limit)]]

    def for_prompt(
        self, db: Db, question: Question, limit: int, shown: Collection[str]
    ) -> list[Hit]:
        """Return the household's turns that bear on a question and are still true."""
        if not len(index := self.index(db, HOME)):
            return []
        found = clues(db, index, question)
        scores = _scores(index, score(found))
        enough = [found[name] >= _ENOUGH[name] for name in _ENOUGH.keys() & found]
        scores[~np.any(enough, axis=0)] = -np.inf
        outdated = db.execute("SELECT exchange FROM evidence WHERE outdated")
        hidden = {*shown, *(exchange for (exchange,) in outdated)}
        hits: list[Hit] = []
        for seq in index["seq"][_best(scores, limit + 2 * len(hidden))]:
            if len(hits) < limit and (hit := _hit(db, seq)).exchange not in hidden:
                hits.append(hit)
        return hits


def _scores(index: Index, scores: NDArray[np.float64]) -> NDArray[np.float64]:
    # What people said is evidence; what the robot made of it is hearsay.
    scores[index["traits"] & Trait.REPLY.value > 0] -= _REPLY_PENALTY
    return scores


def _best(scores: NDArray[np.float64], limit: int) -> Ints:
    """Return the positions of the highest scores; among equals, the latest first."""
    top = np.flatnonzero(scores > -np.inf)
    if len(top) > limit:
        top = top[scores[top] >= np.partition(scores[top], -limit)[-limit]]
    return top[np.argsort(scores[top], kind="stable")[::-1][:limit]]


def _hit(db: Db, seq: np.int64) -> Hit:
    name, exchange, speaker, is_reply, text, day = db.execute(
        "SELECT id, exchange, speaker, is_reply, text, day FROM turns WHERE seq = ?",
        (int(seq),),
    ).fetchone()
    return Hit(name, exchange, speaker, bool(is_reply), text, date.fromordinal(day))
