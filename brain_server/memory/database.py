"""The one SQLite file, with a thread that writes and a thread that reads."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from ..errors import EngineError
from .schema import APPLICATION_ID, CREATE, VERSION

_LOGGER = logging.getLogger(__name__)
FILE_NAME = "memory.sqlite3"
_BUSY_SECONDS = 10
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRIMARY_CODE = 0xFF
_DAMAGED = (
    "is damaged, and has been left as it is. Stop the brain, then restore the file "
    "from a backup, or move it and its -wal file away to start afresh"
)

type Db = sqlite3.Connection


class StorageError(EngineError):
    """The file cannot be read or written; the message says what to do."""


class Database:
    """A file that is damaged, newer or not ours is never written to."""

    def __init__(self, folder: Path) -> None:
        self._file = folder.absolute() / FILE_NAME
        # Why the file cannot be used at all, and why the last write failed.
        self.refusal: str | None = "The memory is not open"
        self.trouble: str | None = None
        # Reading never waits for a write, nor for the disk to confirm one.
        self._writing = ThreadPoolExecutor(1, "memory-write")
        self._reading = ThreadPoolExecutor(1, "memory-read")
        self._connections: dict[ThreadPoolExecutor, Db] = {}

    async def open(self) -> None:
        """Check the file, or make it. A refusal is logged and kept."""
        try:
            reason = await asyncio.wrap_future(self._writing.submit(self._open))
        except (sqlite3.Error, OSError) as error:
            reason = why_not_opened(error)
        self.refusal = None
        if reason:
            self._refuse(reason)

    async def close(self) -> None:
        """Finish writing."""
        await asyncio.to_thread(self._close)

    async def read[T](self, work: Callable[[Db], T]) -> T:
        """Call `work` on one snapshot, or raise `StorageError`."""
        return await self._run(self._reading, _within("BEGIN", work))

    async def write[T](self, work: Callable[[Db], T]) -> T:
        """Call `work` in one transaction, which is on disk on return."""

        def counting(db: Db) -> tuple[T, int]:
            changes = db.total_changes
            return work(db), db.total_changes - changes

        # Once asked for, a write happens even if its caller has gone.
        result, changes = await asyncio.shield(
            self._run(self._writing, _within("BEGIN IMMEDIATE", counting))
        )
        if self.trouble and changes:
            self.trouble = None
            _LOGGER.info("%s can be written again", self._file)
        return result

    async def scrub(self) -> None:
        """Rewrite the file, if an erasure may have left bytes in it or in its log."""
        await asyncio.shield(self._run(self._writing, _scrub))

    async def _run[T](self, thread: ThreadPoolExecutor, work: Callable[[Db], T]) -> T:
        if self.refusal:
            raise StorageError(self.refusal)
        db = self._connections[thread]
        try:
            return await asyncio.wrap_future(thread.submit(work, db))
        except sqlite3.Error as error:
            if _is_damage(error):
                raise StorageError(self._refuse(_DAMAGED)) from error
            message = f"{self._file} {_advice('used', error)}."
            if not self.trouble:
                _LOGGER.warning("%s Until then, nothing new is remembered.", message)
            self.trouble = message
            raise StorageError(message) from error

    def _refuse(self, reason: str) -> str:
        self.refusal = f"{self._file} {reason}."
        _LOGGER.error("%s Until then, the brain talks without memory.", self.refusal)
        for db in self._connections.values():
            db.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE)
        return self.refusal

    def _open(self) -> str | None:
        if not self._file.exists():
            self._file.touch(mode=0o600)
        # Read-only, since even closing a writer would fold the log into the file.
        # Only a crash in the making of the file leaves a journal, for a writer to undo.
        mode = "rw" if Path(f"{self._file}-journal").exists() else "ro"
        with closing(
            sqlite3.connect(f"{self._file.as_uri()}?mode={mode}", uri=True)
        ) as db:
            if reason := objection(db):
                return reason
        for thread in (self._writing, self._reading):
            db = self._connections[thread] = sqlite3.connect(
                self._file,
                timeout=_BUSY_SECONDS,
                autocommit=True,
                check_same_thread=False,
            )
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            )
            if _is_empty(db):
                db.executescript(CREATE)
        return None

    def _close(self) -> None:
        self.refusal = "The memory is closed"
        for thread in (self._reading, self._writing):
            thread.shutdown()
            if db := self._connections.get(thread):
                db.close()


def _is_empty(db: Db) -> bool:
    return not db.execute("SELECT 1 FROM sqlite_schema").fetchone()


def why_not_opened(error: Exception) -> str:
    """Return what an error in opening says about the file, and what to do."""
    if _is_damage(error):
        return _DAMAGED
    return f"{_advice('opened', error)}, then restart the brain"


def objection(db: Db) -> str | None:
    """Return why a file must not be written to, if it must not."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        return (
            "is from a newer version of the brain, and has been left as it is. "
            "Upgrade the brain, or move the file away to start afresh"
        )
    if _is_empty(db):
        return None
    if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        return "is not the brain's, and has been left as it is. Move it away"
    sound = db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    return None if sound and version == VERSION else _DAMAGED


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE in _DAMAGE


def _advice(verb: str, error: Exception) -> str:
    return f"cannot be {verb} ({error}). Check the free disk space and permissions"


def _within[T](begin: str, work: Callable[[Db], T]) -> Callable[[Db], T]:
    def run(db: Db) -> T:
        db.execute(begin)
        try:
            result = work(db)
            db.execute("COMMIT")
        finally:
            if db.in_transaction:
                db.execute("ROLLBACK")
        return result

    return run


def _scrub(db: Db) -> None:
    if not db.execute("SELECT 1 FROM erasures WHERE scrubbed < count").fetchone():
        return
    # `secure_delete` misses the copies left where rows once moved between pages.
    db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another program is reading it")
    db.execute("UPDATE erasures SET scrubbed = count")
