"""Each robot's latest exchanges, which a prompt shows word for word."""

from collections.abc import Callable
from dataclasses import dataclass

from .database import Db

MAX_ROBOTS = 100
MAX_EXCHANGES = 24
MAX_CHARACTERS = 8_000


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request and its reply, with the time in seconds since the epoch."""

    said: str
    reply: str
    at: float
    id: str = ""


class Recent:
    """What leaves this window is summarised; nothing is ever in both."""

    def __init__(self) -> None:
        # From the robot that spoke longest ago to the latest.
        self._windows: dict[str, tuple[Exchange, ...]] = {}

    def load(self, db: Db) -> None:
        """Read what follows each robot's last summary."""
        for robot, *exchange in db.execute(
            "SELECT thread, max(iif(is_reply, '', text)), max(iif(is_reply, text, '')),"
            " at, exchange FROM turns WHERE summary IS NULL AND thread > '' AND seq >"
            " (SELECT coalesce(max(last_seq), 0) FROM summaries"
            "  WHERE summaries.thread = turns.thread)"
            " GROUP BY exchange ORDER BY min(seq)"
        ):
            self.add(robot, Exchange(*exchange))

    def of(self, robot: str) -> tuple[Exchange, ...]:
        """Return one robot's exchanges, the oldest first."""
        return self._windows.get(robot, ())

    def ids(self) -> set[str]:
        """Return the ids of every robot's exchanges."""
        return {each.id for window in self._windows.values() for each in window}

    def add(self, robot: str, exchange: Exchange) -> None:
        """Append an exchange."""
        window = (*self._windows.pop(robot, ()), exchange)
        # Half goes at once: dropping one each time would defeat the prompt cache.
        while len(window) > MAX_EXCHANGES or (
            sum(len(each.said) + len(each.reply) for each in window) > MAX_CHARACTERS
        ):
            window = window[len(window) // 2 :]
        self._windows[robot] = window
        if len(self._windows) > MAX_ROBOTS:
            del self._windows[next(iter(self._windows))]

    def drop(self, name: str) -> None:
        """Remove one exchange."""
        self.rewrite(lambda each: None if each.id == name else each)

    def rewrite(self, keep: Callable[[Exchange], Exchange | None]) -> None:
        """Replace or drop each exchange."""
        for robot, window in self._windows.items():
            self._windows[robot] = tuple(filter(None, map(keep, window)))
