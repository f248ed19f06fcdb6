"""One space's turns as arrays, so that a question can score them all at once."""

import numpy as np
from numpy.typing import NDArray

from .database import Db
from .encoder import DIMENSIONS, Floats

# A longer silence starts another conversation.
CONVERSATION_GAP_SECONDS = 3600
_SCALE = 400
# Small enough to stay in the processor's cache, and for BLAS to use one thread.
_BLOCK_ROWS = 512
_FETCH_ROWS = 2000
_COLUMNS = ("seq", "day", "speaker", "traits", "conversation", "place", "before")

type Ints = NDArray[np.int64]


def pack(vector: Floats) -> bytes:
    """Return a vector of length one in a byte for each dimension."""
    return np.clip(np.rint(vector * _SCALE), -127, 127).astype(np.int8).tobytes()


class Index:
    """Follows a space as it grows. After an erasure, make a new one.

    In `before` and `after`, -1 stands for no neighbour: arrays that they index have
    one spare element at their end.
    """

    def __init__(self, space: str) -> None:
        self._space = space
        self.speakers: dict[str, int] = {}
        self.conversations = 0
        self._columns = np.zeros((len(_COLUMNS), 0), np.int64)
        self.after: Ints = np.full(1, -1)
        # Of each thread's latest turn: position, time, conversation and place in it.
        self._ends: dict[str, tuple[int, float, int, int]] = {}
        self._blocks: list[NDArray[np.int8]] = []
        self.embedded = 0

    def __len__(self) -> int:
        return int(self._columns.shape[1])

    def __getitem__(self, column: str) -> Ints:
        values: Ints = self._columns[_COLUMNS.index(column)]
        return values

    def catch_up(self, db: Db) -> None:
        """Take in the turns and vectors that have been stored since the last call."""
        self._add_turns(db)
        if self.embedded < len(self):
            self._add_vectors(db)

    def containing(self, db: Db, term: str) -> Ints:
        """Return the positions of the turns that have a term."""
        seq = self["seq"]
        (listed,) = db.execute(
            "SELECT group_concat(rowid) FROM words"
            " WHERE words MATCH ? AND rowid BETWEEN ? AND ?",
            (f'"{term}"', int(seq[0]), int(seq[-1])),
        ).fetchone()
        found = np.fromstring(listed or "", np.int64, sep=",")
        positions = np.searchsorted(seq, found)
        own: Ints = positions[seq[positions] == found]
        return own

    def cosines(self, vector: Floats) -> Floats:
        """Return the likeness of the turns that have a vector, which come first."""
        result = np.empty((len(self._blocks), _BLOCK_ROWS), np.float32)
        floats = np.empty((_BLOCK_ROWS, DIMENSIONS), np.float32)
        scaled = vector / _SCALE
        for block, row in zip(self._blocks, result, strict=True):
            floats[:] = block
            np.matmul(floats, scaled, out=row)
        return result.ravel()[: self.embedded]

    def _add_turns(self, db: Db) -> None:
        cursor = db.execute(
            "SELECT seq, day, speaker, traits, thread, at FROM turns"
            " WHERE space = ? AND seq > ? ORDER BY seq",
            (self._space, int(self["seq"][-1]) if len(self) else 0),
        )
        parts, position = [self._columns], len(self)
        while fetched := cursor.fetchmany(_FETCH_ROWS):
            rows = []
            for seq, day, name, traits, thread, at in fetched:
                before, then, conversation, place = self._ends.get(
                    thread, (-1, 0, 0, 0)
                )
                if before < 0 or abs(at - then) > CONVERSATION_GAP_SECONDS:
                    before, conversation, place = -1, self.conversations, 0
                    self.conversations += 1
                self._ends[thread] = position, at, conversation, place + 1
                speaker = self.speakers.setdefault(name, len(self.speakers))
                rows.append((seq, day, speaker, traits, conversation, place, before))
                position += 1
            parts.append(np.array(rows).T)
        if len(parts) > 1:
            self._columns = np.ascontiguousarray(np.concatenate(parts, axis=1))
            self.after = np.full(len(self) + 1, -1)
            self.after[self["before"]] = np.arange(len(self))
            self.after[-1] = -1

    def _add_vectors(self, db: Db) -> None:
        # A space is embedded in order, so the first turn without a vector is the end.
        for (packed,) in db.execute(
            "SELECT vector FROM turns LEFT JOIN vectors ON turn = seq"
            " WHERE space = ? AND seq >= ? ORDER BY seq",
            (self._space, int(self["seq"][self.embedded])),
        ):
            if packed is None:
                break
            if not (row := self.embedded % _BLOCK_ROWS):
                self._blocks.append(np.zeros((_BLOCK_ROWS, DIMENSIONS), np.int8))
            self._blocks[-1][row] = np.frombuffer(packed, np.int8)
            self.embedded += 1
