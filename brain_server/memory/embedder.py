"""Vectors for turns and questions, whenever the model is there to make them."""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ..engines import State, Status
from ..errors import EngineError
from ..local_model import LocalModel
from .database import Database, Db
from .encoder import WORKERS, Encoder, Floats
from .encoder_files import NAME
from .index import pack

_LOGGER = logging.getLogger(__name__)
_CHUNK_TURNS = 128
_SHARED_FROM_TURNS = 16
# Vectors that nobody waits for give way to conversation, but not for ever.
_QUIET_SECONDS, _MAX_WAITS = 2, 10


@dataclass(eq=False)
class _Question:
    text: str
    vector: Floats | None = None


class Embedder:
    """Without its model, search goes by words alone, and the vectors follow later."""

    def __init__(self, database: Database, *, wanted: bool) -> None:
        self._database, self._wanted = database, wanted
        self._model = LocalModel(NAME, Encoder)
        self._encoder: Encoder | None = None
        self._background = ThreadPoolExecutor(WORKERS - 1, "memory-embed")
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._grown: set[str] = set()
        self._questions: set[_Question] = set()
        self._asked_at = -math.inf
        self._waiting = 0
        self._hurry = asyncio.Event()
        # Whether loading has ended once, well or badly.
        self.settled = not wanted

    @property
    def status(self) -> Status:
        """Say how far the model has come."""
        return self._model.status

    async def warm_up(self) -> None:
        """Load the model, however long that takes, and catch up on every space."""
        if not self._wanted or self._encoder:
            return
        with suppress(EngineError):
            await self._load()
            for space in await self._database.read(_spaces):
                self.catch_up(space)
        self.settled = True

    async def close(self) -> None:
        """Stop. What is left is taken up after the next start."""
        self._wanted = False
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        self._background.shutdown(wait=False, cancel_futures=True)

    async def question(self, text: str) -> Floats | None:
        """Return a vector now or never, on a thread that no backlog can hold up."""
        self._asked_at = time.monotonic()
        self._questions.add(question := _Question(text))
        try:
            if self._encoder:
                await self._model.run(partial(self._answer, question))
        except EngineError:
            return None
        finally:
            self._questions.discard(question)
        return question.vector

    async def texts(self, texts: Sequence[str]) -> dict[str, Floats]:
        """Return vectors, made in the background, or none without the model."""
        if not self._encoder or not texts:
            return {}
        distinct = list(dict.fromkeys(texts))
        # Unless an import waits for many, one core is left to the conversation.
        shared = self._waiting and len(distinct) >= _SHARED_FROM_TURNS
        threads = WORKERS - 1 if shared else 1
        shares = [distinct[first::threads] for first in range(threads)]
        run = partial(asyncio.get_running_loop().run_in_executor, self._background)
        made = await asyncio.gather(*(run(self._encoder.encode, s) for s in shares))
        return {
            text: vector
            for share, vectors in zip(shares, made, strict=True)
            for text, vector in zip(share, vectors, strict=True)
        }

    def catch_up(self, space: str) -> asyncio.Task[None] | None:
        """Return the task that ends when each turn of a space has its vector."""
        if not self._wanted or self.status.state is State.FAILED:
            return None
        self._grown.add(space)
        if space not in self._tasks:
            self._tasks[space] = asyncio.create_task(self._embed(space))
        return self._tasks[space]

    async def finish(self, space: str, seconds: float) -> None:
        """Wait a while for a space's vectors, made at full speed meanwhile."""
        if task := self.catch_up(space):
            self._waiting += 1
            self._hurry.set()
            try:
                await asyncio.wait([task], timeout=seconds)
            finally:
                self._waiting -= 1

    def _answer(self, question: _Question, model: Encoder) -> None:
        """Encode the other waiting questions too: together they cost under half."""
        if question.vector is None:
            batch = [each for each in self._questions.copy() if each.vector is None]
            vectors = model.encode([each.text for each in batch])
            for each, vector in zip(batch, vectors, strict=True):
                each.vector = vector

    async def _give_way(self) -> None:
        for _ in range(_MAX_WAITS):
            if self._waiting or time.monotonic() - self._asked_at > _QUIET_SECONDS:
                return
            self._hurry.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), _QUIET_SECONDS)

    async def _load(self) -> None:
        if not self._encoder:
            await self._model.warm_up()
            self._encoder = await self._model.run(lambda model: model)

    async def _embed(self, space: str) -> None:
        try:
            await self._load()
            done = await self._database.read(partial(_last_embedded, space))
            while space in self._grown:
                self._grown.discard(space)
                await self._give_way()
                while rows := await self._database.read(partial(_after, space, done)):
                    vectors = await self.texts([text for _, text in rows])
                    packed = [(pack(vectors[text]), seq) for seq, text in rows]
                    await self._database.write(partial(_store, packed))
                    done = rows[-1][0]
                    if len(rows) == _CHUNK_TURNS:
                        await self._give_way()
        except EngineError:
            _LOGGER.debug("Some turns have no vectors yet")
        finally:
            del self._tasks[space]


def _spaces(db: Db) -> list[str]:
    return [space for (space,) in db.execute("SELECT DISTINCT space FROM turns")]


def _last_embedded(space: str, db: Db) -> int:
    row = db.execute(
        "SELECT seq FROM turns CROSS JOIN vectors ON turn = seq WHERE space = ?"
        " ORDER BY seq DESC LIMIT 1",
        (space,),
    ).fetchone()
    return row[0] if row else 0


def _after(space: str, seq: int, db: Db) -> list[tuple[int, str]]:
    return db.execute(
        "SELECT seq, text FROM turns WHERE space = ? AND seq > ? ORDER BY seq LIMIT ?",
        (space, seq, _CHUNK_TURNS),
    ).fetchall()


def _store(packed: list[tuple[bytes, int]], db: Db) -> None:
    # A turn may have been erased meanwhile.
    db.executemany("INSERT INTO vectors SELECT seq, ? FROM turns WHERE seq = ?", packed)
