"""Erasing: a fact, where it was said, what repeats it and what was made from it."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import regex

from . import facts
from .database import Db
from .schema import HOME
from .words import term_set, terms

# The share of a fact's terms, weighted by rarity, that makes a text a repetition.
_REPEATS = 0.7
# A code or a telephone number gives itself away even alone; a year does not.
_SECRET = regex.compile(r"(?!(19|20)\d\d$)(?=.*\d).{4,}")


class TooManyError(Exception):
    """An erasure would reach more exchanges than it may, so nothing has gone."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.count = count


@dataclass(frozen=True, slots=True)
class Wording:
    """Words to be erased. A repetition of them has every one of `required`."""

    text: str
    required: frozenset[str] = frozenset()


@dataclass
class Erasure:
    """What has gone, so that copies in memory can follow."""

    limit: float = math.inf
    exchanges: set[str] = field(default_factory=set)
    replies: set[str] = field(default_factory=set)
    facts: int = 0
    _weights: list[tuple[dict[str, float], frozenset[str]]] = field(
        default_factory=list
    )

    def mentions(self, text: str) -> bool:
        """Whether a text repeats what was erased."""
        return self._covers(set(terms(text)))

    def _covers(self, present: Collection[str]) -> bool:
        return any(
            required.issubset(present)
            and sum(weights.get(term, 0) for term in present) >= _REPEATS
            for weights, required in self._weights
        )

    def run(
        self, db: Db, numbers: Collection[int], wordings: Iterable[Wording] = ()
    ) -> None:
        """Erase `exchanges`, some facts, and every repetition of them or `wordings`."""
        known = facts.load(db)
        doomed = [fact for fact in known if fact.id in numbers]
        self.facts = len(doomed)
        self.exchanges |= sources(db, numbers)
        for fact in doomed:
            facts.remove(db, fact.id)
        remaining = [fact for fact in known if fact.id not in numbers]
        shared = {t for fact in remaining if fact.standing for t in term_set(fact.text)}
        wordings = [*wordings, *(Wording(fact.text) for fact in doomed)]
        for wording in wordings:
            self._find_repetitions(db, wording, shared)
        if (count := len(self.exchanges | self.replies)) > self.limit:
            raise TooManyError(count)
        for fact in remaining:
            if not fact.standing and (
                self.mentions(fact.text) or sources(db, [fact.id]) <= self.exchanges
            ):
                facts.remove(db, fact.id)
        for number, text in db.execute("SELECT id, text FROM summaries").fetchall():
            if self.mentions(text):
                db.execute("DELETE FROM summaries WHERE id = ?", (number,))
        lists = [json.dumps(list(ids)) for ids in (self.exchanges, self.replies)]
        among = "exchange IN (SELECT value FROM json_each(?))"
        db.execute(f"DELETE FROM evidence WHERE {among}", lists[:1])  # noqa: S608 - ours
        delete_turns(
            db, f"+space = ? AND ({among} OR is_reply AND {among})", HOME, *lists
        )

    def _find_repetitions(self, db: Db, wording: Wording, shared: set[str]) -> None:
        wanted = term_set(wording.text)
        rows = _containing_any(db, wanted)
        (total,) = db.execute(
            "SELECT count(*) FROM turns WHERE space = ?", (HOME,)
        ).fetchone()
        uses = Counter(term for *_, present in rows for term in present)
        rarity = {term: math.log(2 + total / (1 + uses[term])) for term in wanted}
        weights = {term: each / sum(rarity.values()) for term, each in rarity.items()}
        own = (wording.required or wanted) - shared
        self._weights.append((weights, wording.required))
        self._weights += [({t: 1}, frozenset()) for t in own if _SECRET.match(t)]
        # A question and its answer may each hold half of a fact.
        by_exchange = defaultdict[str, set[str]](set)
        for exchange, _, present in rows:
            by_exchange[exchange] |= present
        self.exchanges |= {
            e for e, present in by_exchange.items() if self._covers(present)
        }
        # A word that nobody else has said, the robot can only have had from here.
        for exchange, is_reply, present in rows:
            if not is_reply and exchange not in self.exchanges:
                own -= present
        own = frozenset(term for term in own if len(term) > 1)
        learnt = False
        for exchange, is_reply, present in rows:
            learnt |= exchange in self.exchanges
            if is_reply and (learnt or not self.exchanges) and own & present:
                self.replies.add(exchange)


def sources(db: Db, numbers: Collection[int]) -> set[str]:
    """Return the exchanges that are evidence for some facts."""
    query = "SELECT exchange FROM evidence WHERE fact = ?"
    return {row[0] for number in numbers for row in db.execute(query, (number,))}


def taught_by(db: Db, exchange: str) -> set[int]:
    """Return the facts for which an exchange is evidence."""
    query = "SELECT fact FROM evidence WHERE exchange = ? AND NOT outdated"
    return {number for (number,) in db.execute(query, (exchange,))}


def delete_turns(db: Db, condition: str, *values: str) -> None:
    """Delete turns with their vectors and summaries, and call for a scrub."""
    chosen = f"FROM turns WHERE {condition}"
    db.execute(f"DELETE FROM summaries WHERE id IN (SELECT summary {chosen})", values)  # noqa: S608 - ours
    if db.execute(f"DELETE {chosen}", values).rowcount:
        # Deleting from an FTS5 index leaves the terms, or their beginnings, in it.
        db.execute("INSERT INTO words (words) VALUES ('rebuild')")
    db.execute("UPDATE erasures SET count = count + 1")


def _containing_any(db: Db, wanted: frozenset[str]) -> list[tuple[str, bool, set[str]]]:
    if not wanted:
        return []
    rows = db.execute(
        "SELECT exchange, is_reply, terms FROM turns WHERE +space = ? AND seq IN"
        " (SELECT rowid FROM words WHERE words MATCH ?) ORDER BY seq",
        (HOME, " OR ".join(f'"{term}"' for term in wanted)),
    )
    return [(e, is_reply, set(text.split()) & wanted) for e, is_reply, text in rows]
