"""Each robot's recent turns: read from memory, and written through to SQLite."""

import asyncio
import logging
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from .engine import Turn

_LOGGER = logging.getLogger(__name__)

MAX_ROBOTS = 100
MAX_TURNS = 24
MAX_CHARACTERS = 8_000
MAX_TEXT_CHARACTERS = 2_000
_VERSION = 1
_CREATE = f"""
BEGIN;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    robot TEXT NOT NULL,
    said TEXT NOT NULL,
    reply TEXT NOT NULL,
    at REAL NOT NULL
) STRICT;
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_KEEP_NEWEST = """
DELETE FROM turns WHERE robot = :robot AND id NOT IN
    (SELECT id FROM turns WHERE robot = :robot ORDER BY id DESC LIMIT :count)
"""


class History:
    """A file that cannot be used is left as it is, and turns then stay in memory."""

    def __init__(self, file: Path) -> None:
        self._file = file
        # From the robot that spoke longest ago to the latest.
        self._turns: dict[str, tuple[Turn, ...]] = {}
        self._usable = False
        # One thread, so that turns are written in order.
        self._thread = ThreadPoolExecutor(1, "history")

    async def open(self) -> None:
        """Read the stored turns."""
        try:
            rows = await asyncio.wrap_future(self._thread.submit(self._read))
        except (sqlite3.Error, OSError) as error:
            _LOGGER.warning(
                "Cannot use %s (%s), so no history will survive a restart. "
                "Move the file away to start afresh.",
                self._file,
                error,
            )
            return
        self._usable = True
        for robot, said, reply, at in rows:
            self._turns[robot] = (*self._turns.pop(robot, ()), Turn(said, reply, at))

    def of(self, robot: str) -> tuple[Turn, ...]:
        """Return one robot's turns, the oldest first."""
        return self._turns.get(robot, ())

    async def add(self, robot: str, said: str, reply: str) -> None:
        """Keep a turn, and return when it is on disk."""
        turn = Turn(_storable(said), _storable(reply), time.time())
        self._turns[robot] = _bounded((*self._turns.pop(robot, ()), turn))
        counts = {robot: len(self._turns[robot])}
        if len(self._turns) > MAX_ROBOTS:
            del self._turns[longest_silent := next(iter(self._turns))]
            counts[longest_silent] = 0
        if self._usable:
            write = self._thread.submit(self._write, robot, turn, counts)
            await asyncio.shield(asyncio.wrap_future(write))

    async def close(self) -> None:
        """Finish writing."""
        await asyncio.to_thread(self._thread.shutdown)

    def _read(self) -> list[tuple[str, str, str, float]]:
        if not self._file.exists():
            self._file.touch(mode=0o600)
        with closing(sqlite3.connect(self._file)) as database:
            if not database.execute("SELECT 1 FROM sqlite_schema").fetchone():
                database.executescript(_CREATE)
            if database.execute("PRAGMA user_version").fetchone() != (_VERSION,):
                raise sqlite3.DatabaseError("it is from another version")
            if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
            query = "SELECT robot, said, reply, at FROM turns ORDER BY id"
            return database.execute(query).fetchall()

    def _write(self, robot: str, turn: Turn, counts: dict[str, int]) -> None:
        try:
            with closing(sqlite3.connect(self._file)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                database.execute(
                    "INSERT INTO turns (robot, said, reply, at) VALUES (?, ?, ?, ?)",
                    (robot, turn.said, turn.reply, turn.at),
                )
                database.executemany(
                    _KEEP_NEWEST,
                    ({"robot": name, "count": count} for name, count in counts.items()),
                )
        except sqlite3.Error as error:
            _LOGGER.warning("A turn could not be stored in %s: %s", self._file, error)


def _storable(text: str) -> str:
    # Half a surrogate pair would spoil every later request.
    return text[:MAX_TEXT_CHARACTERS].encode(errors="replace").decode()


def _bounded(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    # Half goes at once: dropping one turn each time would defeat the prompt cache.
    while len(turns) > MAX_TURNS or (
        sum(len(turn.said) + len(turn.reply) for turn in turns) > MAX_CHARACTERS
    ):
        turns = turns[len(turns) // 2 :]
    return turns
