"""What memory has to offer one prompt."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from .database import Db, StorageError
from .embedder import Embedder
from .encoder import Floats
from .facts import Fact
from .ranking import Question
from .relevance import Likeness
from .search import Hit, Search
from .statements import Kind
from .store import Store
from .words import one_line, storable

MAX_QUESTION_CHARACTERS = 1_000
MAX_TOPICS, MAX_SUMMARIES, MAX_HITS = 12, 4, 8
# A reply without old conversation is better than a late one.
WAIT_SECONDS = 0.5
_MAX_HIT_CHARACTERS = 400
_OWN_BONUS, _HEAT_BONUS = 0.1, 0.1


@dataclass(frozen=True, slots=True)
class Recollection:
    """Lines of the household's words, the best first: cut each part from its end."""

    constraints: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    summaries: tuple[str, ...] = ()
    hits: tuple[str, ...] = ()
    # The remark's own vector, so that nobody has to make it again.
    meaning: Floats | None = field(default=None, compare=False, repr=False)


class Recaller:
    """Reads and never writes, so that it can run on a draft."""

    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store, self._embedder = store, embedder
        self.search = Search()
        self._vectors: dict[str, Floats] = {}

    async def embed_facts(self) -> None:
        """Make the vectors of new facts. They are few, so none is stored."""
        texts = {fact.text for fact in self._store.facts}
        made = self._vectors | await self._embedder.texts(
            [*texts - self._vectors.keys()]
        )
        self._vectors = {text: made[text] for text in texts & made.keys()}

    async def question(self, text: str) -> Question:
        """Return a question, ready to be compared."""
        text = storable(text[:MAX_QUESTION_CHARACTERS])
        vector = await self._embedder.question(text)
        return Question(text, vector, self._store.now().date())

    async def likeness(self, text: str) -> Likeness:
        """Return the measure of facts against a question."""
        question = await self.question(text)
        return Likeness(question.text, question.vector, self._vectors)

    async def hits(self, question: Question) -> list[Hit]:
        """Return old turns that bear on a question, or raise `StorageError`."""
        return await self._store.database.read(
            lambda db: self.search.for_prompt(db, question, MAX_HITS, ())
        )

    async def recollect(self, text: str, robot: str, speaker: str) -> Recollection:
        """Return what bears on a remark. Facts are in memory, and never fail."""
        store, now = self._store, self._store.now()
        question = Question(text[:MAX_QUESTION_CHARACTERS], None, now.date())
        hits: list[Hit] = []
        summaries: tuple[str, ...] = ()
        with suppress(StorageError, TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                question = await self.question(text)
                shown = {each.id for each in store.recent.of(robot)}
                summaries, hits = await store.database.read(
                    lambda db: (
                        _summaries(db, robot),
                        self.search.for_prompt(db, question, MAX_HITS, shown),
                    )
                )
        likeness = Likeness(question.text, question.vector, self._vectors)

        def worth(fact: Fact) -> float:
            heat = fact.heat_at(now.timestamp())
            own = bool(speaker) and fact.person == speaker
            return (
                likeness.of(fact) + _OWN_BONUS * own + _HEAT_BONUS * heat / (1 + heat)
            )

        ranked = sorted(store.facts, key=worth, reverse=True)
        constraints = [fact for fact in ranked if fact.kind is Kind.CONSTRAINT]
        topics = [f for f in ranked if f.kind is not Kind.CONSTRAINT][:MAX_TOPICS]
        return Recollection(
            tuple(map(_fact_line, constraints)),
            tuple(map(_fact_line, topics)),
            summaries,
            tuple(dict.fromkeys(map(_hit_line, hits))),
            question.vector,
        )


def _summaries(db: Db, robot: str) -> tuple[str, ...]:
    rows = db.execute(
        "SELECT day, text FROM summaries WHERE thread = ?"
        " ORDER BY last_seq DESC LIMIT ?",
        (storable(robot), MAX_SUMMARIES),
    )
    return tuple(f"Up to {date.fromordinal(day)}: {text}" for day, text in rows if text)


def _fact_line(fact: Fact) -> str:
    due = f" (that is, {fact.due})" if fact.due else ""
    return f"{fact.day}, {fact.person or 'the user'}: {fact.text}{due}"


def _hit_line(hit: Hit) -> str:
    who = "you" if hit.is_reply else hit.speaker or "the user"
    return one_line(f"{hit.day}, {who}: {hit.text[:_MAX_HIT_CHARACTERS]}")
