"""Tokens by day, role and model, and the daily budget."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from datetime import date

from .database import Db

_MAX_TOKENS = 10**9


@dataclass(frozen=True, slots=True)
class Line:
    """One model's use in one role on one day. Input includes what was cached."""

    day: str
    role: str
    model: str
    requests: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0


class Ledger:
    """Counts in memory, so that the budget holds even when the disk does not."""

    def __init__(
        self, budget: int, today: Callable[[], date], changed: Callable[[Line], None]
    ) -> None:
        self.budget = budget
        self._today, self._changed = today, changed
        self._lines: dict[tuple[str, str, str], Line] = {}

    def load(self, db: Db) -> None:
        """Read the latest days, one of which is today in any time zone."""
        since = date.fromordinal(self._today().toordinal() - 1).isoformat()
        for row in db.execute("SELECT * FROM usage WHERE day >= ?", (since,)):
            self._lines[row[:3]] = Line(*row)

    @property
    def today(self) -> list[Line]:
        """Today's lines."""
        day = self._today().isoformat()
        return [line for key, line in sorted(self._lines.items()) if key[0] == day]

    @property
    def paused(self) -> bool:
        """Whether today's budget is spent, so that background work must wait."""
        spent = sum(line.input_tokens + line.output_tokens for line in self.today)
        return spent >= self.budget

    def record(
        self,
        role: str,
        model: str,
        *,
        input_tokens: int,
        output_tokens: int,
        cached_tokens: int = 0,
    ) -> None:
        """Count one request."""
        key = self._today().isoformat(), role, model
        before = astuple(self._lines.get(key) or Line(*key))[len(key) :]
        counts = (1, input_tokens, cached_tokens, output_tokens)
        # The figures are a vendor's, and may be anything.
        sums = (
            a + min(max(b, 0), _MAX_TOKENS) for a, b in zip(before, counts, strict=True)
        )
        self._lines[key] = Line(*key, *sums)
        self._changed(self._lines[key])


def save(line: Line, db: Db) -> None:
    """Write a line's totals."""
    db.execute("INSERT OR REPLACE INTO usage VALUES (?,?,?,?,?,?,?)", astuple(line))
