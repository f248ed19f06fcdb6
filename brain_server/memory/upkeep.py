"""Background work, in the pauses of conversation: summaries, facts and forgetting."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..errors import EngineError
from . import extraction, facts, summaries
from .database import Db, StorageError
from .extraction import Line, Model, NonsenseError
from .ledger import Ledger
from .statements import Statement
from .store import Store

_LOGGER = logging.getLogger(__name__)
ROUND_SECONDS = 900
MODEL_SECONDS = 180
REST_SECONDS = 300
# Talk that never pauses is still digested, after this many times `learn_after`.
_MAX_PAUSES = 20
# Lines that a model makes nonsense of this often are passed over.
_MAX_ATTEMPTS = 3


class Upkeep:
    """A model that fails or is over budget only delays facts; nothing is lost."""

    def __init__(
        self, store: Store, ledger: Ledger, model: Model | None, pause_seconds: float
    ) -> None:
        self._store, self._ledger, self._model = store, ledger, model
        self._pause_seconds = pause_seconds
        self.talked = asyncio.Event()
        self._rests_until = 0.0
        self._failing = False
        self._nonsense = 0

    async def run(self) -> None:
        """Work until cancelled."""
        while True:
            for _ in range(_MAX_PAUSES):
                self.talked.clear()
                if not await self._talk_within(self._pause_seconds):
                    break
            self.talked.clear()
            try:
                with suppress(StorageError):  # Logged where it arose.
                    await self.round()
            except Exception as error:  # noqa: BLE001 - the next round may go better
                # Only the type: a library's message may quote the words.
                _LOGGER.warning("Memory's upkeep failed with %s", type(error).__name__)
            await self._talk_within(ROUND_SECONDS)

    async def round(self) -> None:
        """Do what is waiting, and give way when somebody talks."""
        now = self._store.now()
        await self._store.database.scrub()
        await self._store.change(
            lambda db: facts.expire(db, now.timestamp(), now.date())
        )
        while (await self._summarise()) | (await self._extract()):
            if self.talked.is_set():
                break

    async def _talk_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.talked.wait(), seconds)
        return self.talked.is_set()

    async def _summarise(self) -> bool:
        store, began = self._store, time.monotonic()
        waiting = await store.database.read(summaries.unsummarised)
        if not (stretch := summaries.next_stretch(waiting, store.recent.ids())):
            return False
        text = await self._ask(lambda model: summaries.written(model, stretch))

        def save(db: Db) -> None:
            if not store.erased_since(began):
                summaries.save(db, stretch, text or summaries.extracted(stretch))

        await store.database.write(save)
        return True

    async def _extract(self) -> bool:
        if not self._model:
            return False
        store, began = self._store, time.monotonic()
        room = extraction.room(self._model)
        if not (
            lines := await store.database.read(lambda db: extraction.unread(db, room))
        ):
            return False
        found = await self._statements(lines, began)
        if found is None and self._nonsense < _MAX_ATTEMPTS:
            return False
        self._nonsense = 0

        def save(db: Db) -> None:
            if not store.erased_since(began):
                store.learn(db, found or ())
                marks = [(line.seq,) for line in lines]
                db.executemany("UPDATE turns SET unread = 0 WHERE seq = ?", marks)

        await store.change(save)
        return True

    async def _statements(
        self, lines: list[Line], began: float
    ) -> list[Statement] | None:
        personal = await self._ask(lambda model: extraction.triage(model, lines))
        if personal is None:
            return None
        if not personal or self._store.erased_since(began):
            return []
        known = self._store.everything
        return await self._ask(lambda model: extraction.read(model, personal, known))

    async def _ask[T](self, request: Callable[[Model], Awaitable[T]]) -> T | None:
        if (
            not self._model
            or self._ledger.paused
            or time.monotonic() < self._rests_until
        ):
            return None
        try:
            answer = await asyncio.wait_for(request(self._model), MODEL_SECONDS)
        except (EngineError, TimeoutError) as error:
            if not self._failing:
                _LOGGER.warning(
                    "The memory model failed (%s). Turns are kept, and read later.",
                    str(error) or "no answer in time",
                )
            self._failing = True
            self._nonsense += isinstance(error, NonsenseError)
            self._rests_until = time.monotonic() + REST_SECONDS
            return None
        if self._failing:
            self._failing = False
            _LOGGER.info("The memory model answers again")
        return answer
