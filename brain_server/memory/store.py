"""The household's turns and facts: every change to them passes through here."""

import asyncio
import math
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import batched

from ..errors import LimitError, RequestError
from . import facts, statements, turns
from .database import Database, Db, StorageError
from .erasure import Erasure, Wording, delete_turns, sources, taught_by
from .facts import Fact
from .recent import Exchange, Recent
from .relevance import matching
from .schema import HOME
from .statements import Statement
from .turns import Turn
from .words import storable, term_set

MAX_TEXT_CHARACTERS = 4_000
ROBOT = "robot"
_BATCH_TURNS = 1_000


class Store:
    """Keeps a copy of the facts and recent exchanges in step with the file."""

    def __init__(
        self,
        database: Database,
        quota: int,
        now: Callable[[], datetime],
        changed: Callable[[], None],
    ) -> None:
        self.database, self.now = database, now
        self._quota, self._changed = quota, changed
        self.recent = Recent()
        self.everything: tuple[Fact, ...] = ()
        self._erasing = asyncio.Lock()
        self._erased_at = -math.inf

    @property
    def facts(self) -> list[Fact]:
        """What is known, without the candidates."""
        return [fact for fact in self.everything if fact.standing]

    def erased_since(self, began: float) -> bool:
        """Whether work that began at a monotonic time may hold words that are gone."""
        return self._erasing.locked() or self._erased_at > began

    def load(self, db: Db) -> None:
        """Read what is kept in memory."""
        self.recent.load(db)
        self.everything = facts.load(db)

    async def change(self, work: Callable[[Db], object]) -> None:
        """Write, then publish the facts, even if the caller has gone."""

        def work_and_read(db: Db) -> tuple[Fact, ...]:
            work(db)
            return facts.load(db)

        async def run() -> None:
            try:
                self.everything = await self.database.write(work_and_read)
            finally:
                self._changed()

        await asyncio.shield(run())

    def learn(self, db: Db, found: Iterable[Statement]) -> None:
        """Weigh statements, within a write."""
        for statement in found:
            facts.learn(db, statement, self.now().timestamp(), self._quota)

    async def add_exchange(  # noqa: PLR0913 - the parts of an exchange
        self,
        robot: str,
        said: str,
        reply: str,
        *,
        speaker: str,
        teach: bool = False,
        told: str | None = None,
    ) -> None:
        """Store an exchange, and with it a fact that was `told`, or neither."""
        robot, said, reply, speaker = (
            storable(text[:MAX_TEXT_CHARACTERS])
            for text in (robot, said, reply, speaker)
        )
        now, name = self.now(), uuid.uuid4().hex
        exchange = Exchange(said, reply, now.timestamp(), name)
        request = Turn(
            id=name, speaker=speaker, text=said, at=now, thread=robot, teaches=teach
        )
        answer = replace(
            request,
            id=f"{name}-reply",
            exchange=name,
            speaker=ROBOT,
            text=reply,
            is_reply=True,
        )
        known = self.facts

        def write(db: Db) -> None:
            self._insert(db, HOME, [turn for turn in (request, answer) if turn.text])
            facts.warm(db, matching(said, known), exchange.at)
            if told:
                self.learn(
                    db, [statements.told(storable(told), speaker, name, now.date())]
                )

        self.recent.add(robot, exchange)  # It talks on, whatever the disk does.
        try:
            await self.change(write)
        except StorageError, LimitError:
            if told:  # Its reply says that it was remembered.
                self.recent.drop(name)
            raise

    async def add_turns(self, space: str, new: Sequence[Turn]) -> int:
        """Store turns from elsewhere, and return how many were new."""
        added: list[Turn] = []

        def write(batch: Sequence[Turn], db: Db) -> None:
            added.extend(self._insert(db, space, batch))

        # In batches, between which a conversation's turn gets its chance.
        for batch in batched(new, _BATCH_TURNS, strict=False):
            await self.change(partial(write, batch))
        return len(added)

    async def add_fact(self, text: str, person: str = "") -> None:
        """Keep what a person typed."""
        statement = statements.told(text, person, None, self.now().date())
        await self.change(lambda db: self.learn(db, [statement]))

    async def correct(self, number: int, text: str) -> None:
        """Reword a fact. If a word goes, so does every turn with the old wording."""
        old = self.fact(number)
        new = statements.told(text, old.person, None, self.now().date())
        dropped = term_set(old.text) - term_set(text)
        redated = new.due and term_set(text) - term_set(old.text)
        due = new.due if redated else old.due

        def reword(db: Db) -> None:
            db.execute("UPDATE evidence SET outdated = 1 WHERE fact = ?", (number,))
            db.execute(
                "UPDATE facts SET text = ?, kind = ?, standing = ?, due = ?"
                " WHERE id = ?",
                (
                    new.text,
                    old.kind if new.kind is statements.Kind.NOTE else new.kind,
                    *(new.standing, due and due.toordinal(), number),
                ),
            )

        def reword_and_erase(db: Db, erasure: Erasure) -> None:
            reword(db)
            erasure.exchanges |= sources(db, [number])
            erasure.run(db, (), [Wording(old.text, dropped)])

        await (self._erase(reword_and_erase) if dropped else self.change(reword))

    async def erase(
        self,
        numbers: Collection[int],
        *,
        exchange: str | None = None,
        words: str = "",
        limit: float = math.inf,
    ) -> Erasure:
        """Erase facts, an exchange with all that it taught, or all that has `words`."""

        def work(db: Db, erasure: Erasure) -> None:
            erasure.limit = limit
            taught = taught_by(db, exchange) if exchange else set()
            erasure.exchanges |= {exchange} if exchange else set()
            wordings = [Wording(words, term_set(words))] if words else []
            erasure.run(db, {*numbers, *taught}, wordings)

        try:
            return await self._erase(work)
        except StorageError:
            if exchange:  # It may be in memory only.
                self.recent.drop(exchange)
            raise

    async def erase_space(self, space: str) -> None:
        """Erase a whole space, and for the household's its facts too."""

        def work(db: Db, _erasure: Erasure) -> None:
            delete_turns(db, "space = ?", space)
            if space == HOME:
                db.execute("DELETE FROM facts")

        await self._erase(work, everything=space == HOME)

    def fact(self, number: int) -> Fact:
        """Return a fact or a candidate, or raise `RequestError`."""
        for fact in self.everything:
            if fact.id == number:
                return fact
        raise RequestError("There is no such fact; it may have been deleted already")

    def _insert(self, db: Db, space: str, new: Sequence[Turn]) -> list[Turn]:
        added = turns.insert(db, space, new)
        for turn in added:
            if space == HOME and turn.teaches and not turn.is_reply:
                self.learn(
                    db,
                    statements.noticed(
                        turn.text, turn.speaker, turn.id, turn.at.date()
                    ),
                )
        return added

    async def _erase(
        self, work: Callable[[Db, Erasure], None], *, everything: bool = False
    ) -> Erasure:
        erasure = Erasure()

        def kept(each: Exchange) -> Exchange | None:
            if (
                everything
                or each.id in erasure.exchanges
                or erasure.mentions(f"{each.said}\n{each.reply}")
            ):
                return None
            return replace(each, reply="") if each.id in erasure.replies else each

        async def run() -> None:
            async with self._erasing:
                await self.change(lambda db: work(db, erasure))
                self.recent.rewrite(kept)
                self._erased_at = time.monotonic()
            await self.database.scrub()

        await asyncio.shield(run())
        return erasure
