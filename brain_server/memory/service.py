"""The memory, as the rest of the brain sees it."""

import asyncio
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Self

from ..engines import State, Status
from . import ledger
from .commands import Command, Commands
from .config import MemorySettings
from .database import Database, StorageError
from .embedder import Embedder
from .encoder import Floats
from .export import export
from .extraction import Model
from .facts import Fact
from .recent import Exchange
from .recollection import WAIT_SECONDS, Recaller, Recollection
from .schema import HOME
from .search import Hit
from .state import StoredState
from .statements import Kind
from .store import Store
from .turns import Turn
from .upkeep import Upkeep

# How long an import waits for its vectors. Its words are searchable in any case.
VECTOR_WAIT_SECONDS = 25
# Past both of these it does not wait: a large archive would take many minutes.
SMALL_SPACE_TURNS, SMALL_BACKLOG_TURNS = 20_000, 200
_RELOAD_SECONDS = 900
_FOLLOW_UP = timedelta(days=3)


def _local_now() -> datetime:
    return datetime.now().astimezone()


class Memory:
    """Use it in `async with`. What a conversation calls never raises."""

    def __init__(
        self,
        settings: MemorySettings,
        data_dir: Path,
        *,
        model: Model | None = None,
        now: Callable[[], datetime] = _local_now,
    ) -> None:
        self._database = Database(data_dir)
        self._embedder = Embedder(self._database, wanted=settings.embeddings)
        self.household = Store(
            self._database, settings.facts_per_person, now, self._stored
        )
        self.ledger = ledger.Ledger(
            settings.daily_tokens, lambda: now().date(), self._used
        )
        self.state = StoredState(self._database)
        self._recaller = Recaller(self.household, self._embedder)
        self._commands = Commands(self.household, self._recaller)
        self.upkeep = Upkeep(
            self.household, self.ledger, model or None, settings.learn_after
        )
        # Names the state of the facts and the ledger, for those who follow them.
        self.revision = uuid.uuid4().hex
        self._changed = asyncio.Event()
        self._workers: list[asyncio.Task[None]] = []
        self._writes: set[asyncio.Task[None]] = set()
        self._stale = asyncio.Event()

    async def __aenter__(self) -> Self:
        await self._database.open()
        with suppress(StorageError):
            for load in (self.household.load, self.ledger.load, self.state.load):
                await self._database.read(load)
            await self._database.scrub()  # In case an erasure was cut short.
        self._workers = [*map(asyncio.create_task, (self.upkeep.run(), self._follow()))]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._workers:
            task.cancel()
        await asyncio.gather(*self._workers, *self._writes, return_exceptions=True)
        await self._embedder.close()
        await self._database.close()

    @property
    def ready(self) -> bool:
        """Whether the embedding model has loaded, or has failed to."""
        return self._embedder.settled

    @property
    def status(self) -> Status:
        """The state of the embedding model."""
        return self._embedder.status

    @property
    def problem(self) -> str | None:
        """Why nothing new can be remembered, and what to do about it."""
        return self._database.refusal or self._database.trouble

    async def warm_up(self) -> None:
        """Load the embedding model, and try again from time to time if that fails."""
        await self._embedder.warm_up()
        self._stale.set()
        if self.status.state is State.FAILED:
            self._workers.append(asyncio.create_task(self._warm_up_later()))

    def recent(self, robot: str) -> tuple[Exchange, ...]:
        """Return one robot's latest exchanges, the oldest first."""
        return self.household.recent.of(robot)

    async def store(
        self,
        robot: str,
        said: str,
        reply: str,
        speaker: str = "",
        *,
        teach: bool = True,
    ) -> None:
        """Keep a finished exchange; return when it is on disk, or that has failed."""
        self.upkeep.talked.set()
        with suppress(StorageError):
            await self.household.add_exchange(
                robot, said, reply, speaker=speaker, teach=teach
            )

    async def recollect(self, text: str, robot: str, speaker: str = "") -> Recollection:
        """Return what bears on a remark, and change nothing."""
        return await self._recaller.recollect(text, robot, speaker)

    async def meaning(self, text: str) -> Floats | None:
        """Return a remark's vector, if it can be had soon. Nothing is read or kept."""
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                return (await self._recaller.question(text)).vector
        return None

    def moved_on(self, robot: str) -> None:
        """Note another turn, stored or not: a later yes no longer erases anything."""
        self._commands.offers.pop(robot, None)

    async def command(
        self,
        text: str,
        robot: str,
        speaker: str = "",
        *,
        guest: bool = False,
        has_model: bool = True,
    ) -> Command | None:
        """Return the request about memory that an utterance is, and change nothing."""
        return await self._commands.recognise(
            text, robot, speaker, guest=guest, has_model=has_model
        )

    async def follow_ups(self) -> list[Fact]:
        """Return the events whose day has just passed, and that nobody asked about."""
        today = self.household.now().date()
        return [
            fact
            for fact in self.household.facts
            if fact.due and fact.due < today <= fact.due + _FOLLOW_UP and not fact.asked
        ]

    async def doubts(self) -> list[Fact]:
        """Return the candidates that are worth a question, the latest first."""
        return [
            fact
            for fact in reversed(self.household.everything)
            if not (
                fact.standing or fact.asked or fact.kind in (Kind.STATE, Kind.EVENT)
            )
        ]

    async def asked(self, fact_id: int, robot: str) -> None:
        """Note that a robot has asked. A plain yes or no then settles a doubt."""
        self._commands.questions[robot] = fact_id, self.household.now().timestamp()
        statement = "UPDATE facts SET asked = 1 WHERE id = ?"
        with suppress(StorageError):
            await self.household.change(lambda db: db.execute(statement, (fact_id,)))

    async def add_turns(self, space: str, turns: Sequence[Turn]) -> int:
        """Import turns, and return how many were new. Raises `StorageError`."""
        added = await self.household.add_turns(space, turns)
        if space == HOME:
            self.upkeep.talked.set()
        size, embedded = await self._index(space)
        worth_it = size <= SMALL_SPACE_TURNS or size - embedded <= SMALL_BACKLOG_TURNS
        await self._embedder.finish(space, VECTOR_WAIT_SECONDS * worth_it)
        await self._index(space)
        return added

    async def search(self, space: str, text: str, limit: int) -> list[Hit]:
        """Return a space's best turns for a question. Raises `StorageError`."""
        question = await self._recaller.question(text)
        return await self._database.read(
            lambda db: self._recaller.search.find(db, space, question, limit)
        )

    async def export(self) -> bytearray:
        """Return everything as JSON. Raises `StorageError`."""
        # On the writing thread, so that no turn's recollection waits for it.
        return await self._database.write(export)

    async def changed(self, revision: str) -> None:
        """Return when `revision` is no longer the current one."""
        if revision == self.revision:
            await self._changed.wait()

    def _announce(self) -> None:
        self.revision = uuid.uuid4().hex
        self._changed.set()
        self._changed = asyncio.Event()

    def _stored(self) -> None:
        self._stale.set()
        self._announce()

    def _used(self, line: ledger.Line) -> None:
        async def save() -> None:
            with suppress(StorageError):
                await self._database.write(partial(ledger.save, line))

        self._writes.add(task := asyncio.create_task(save()))
        task.add_done_callback(self._writes.discard)
        self._announce()

    async def _index(self, space: str) -> tuple[int, int]:
        """Bring an index up to date, and count its turns and its vectors."""
        search = self._recaller.search
        index = await self._database.read(lambda db: search.index(db, space))
        return len(index), index.embedded

    async def _follow(self) -> None:
        """Keep the vectors and the index up to date, ahead of the next question."""
        while True:
            self._stale.clear()
            with suppress(StorageError):
                await self._recaller.embed_facts()
                if self.status.state is State.READY:
                    self._embedder.catch_up(HOME)
                await self._index(HOME)
            await self._stale.wait()

    async def _warm_up_later(self) -> None:
        while self.status.state is State.FAILED:
            await asyncio.sleep(_RELOAD_SECONDS)
            await self._embedder.warm_up()
        self._stale.set()
