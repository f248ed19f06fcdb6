"""Turns that were taken with a guest there, which never reach the disk."""

import time

from .engine import Turn

MAX_ROBOTS = 100
MAX_TURNS = 24
MAX_TEXT_CHARACTERS = 2000
# A client of the HTTP contract may never say that its guest has gone.
KEEP_SECONDS = 3600


class Visits:
    """Each robot's turns with its present guest."""

    def __init__(self) -> None:
        self._turns: dict[str, tuple[Turn, ...]] = {}

    def of(self, robot: str) -> tuple[Turn, ...]:
        """Return one robot's turns, the oldest first."""
        oldest = time.time() - KEEP_SECONDS
        self._turns = {
            name: turns for name, turns in self._turns.items() if turns[-1].at > oldest
        }
        return self._turns.get(robot, ())

    def add(self, robot: str, said: str, reply: str) -> None:
        """Keep a turn until the guest has gone."""
        turns = self.of(robot)
        if len(turns) == MAX_TURNS:
            turns = turns[MAX_TURNS // 2 :]
        self.end(robot)
        turn = Turn(_sendable(said), _sendable(reply), time.time())
        self._turns[robot] = (*turns, turn)
        if len(self._turns) > MAX_ROBOTS:
            self.end(next(iter(self._turns)))

    def end(self, robot: str) -> None:
        """Forget a visit."""
        self._turns.pop(robot, None)


def _sendable(text: str) -> str:
    # Half a surrogate pair would spoil every later request.
    return text[:MAX_TEXT_CHARACTERS].encode(errors="replace").decode()
