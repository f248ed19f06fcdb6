"""Small JSON values that other parts of the brain keep in the memory file."""

import json
from contextlib import suppress
from typing import Any

from .database import Database, Db, StorageError


class StoredState:
    """Each value has its own version, which is its owner's business."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._values: dict[str, tuple[int, str]] = {}

    def load(self, db: Db) -> None:
        """Read every value."""
        for name, version, value in db.execute("SELECT * FROM state"):
            self._values[name] = version, value

    def get(self, name: str) -> tuple[int, Any] | None:
        """Return a version and its value."""
        stored = self._values.get(name)
        return (stored[0], json.loads(stored[1])) if stored else None

    async def put(self, name: str, version: int, value: object) -> None:
        """Keep a value, and return when it is on disk or that has failed."""
        row = self._values[name] = version, json.dumps(value, ensure_ascii=False)
        statement = "INSERT OR REPLACE INTO state VALUES (?, ?, ?)"
        with suppress(StorageError):
            await self._database.write(
                lambda db: db.execute(statement, (name, *row)).close()
            )
