"""One line of the doctor's report."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import override


class Level(StrEnum):
    """A note needs no action, but may explain a surprise."""

    FINE = "ok"
    NOTE = "note"
    FAULT = "FAULT"


@dataclass(frozen=True)
class Finding:
    """What was found about a subject, and what to do unless that says it already."""

    level: Level
    subject: str
    text: str
    fix: str = ""

    @override
    def __str__(self) -> str:
        lines = f"{self.subject}: {self.text}\n{self.fix}".splitlines()
        return f"{self.level:6} " + f"\n{'':9}".join(map(str.strip, lines))


fine = partial(Finding, Level.FINE)
note = partial(Finding, Level.NOTE)
fault = partial(Finding, Level.FAULT)
