"""The lifecycle of a coding agent's jobs, or any others, as light and faces."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from ..robot import Face
from .reflex import Reflex

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

MAX_JOBS = 64
FLASH_SECONDS = 2.0
# A report says how things ended at its end.
TAIL_CHARACTERS = 300


class Report(StrEnum):
    """What a job can say of itself."""

    WORKING = "working"
    WAITING = "waiting"
    ERROR = "error"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Workload:
    """All jobs together. One that waits for the user outranks those that work."""

    state: str = "idle"
    jobs: int = 0


class Jobs(Reflex[Workload]):
    """Forgets a job that has said nothing for too long, as a crashed one does."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, Workload())
        self._jobs: dict[str, tuple[Report, float]] = {}

    @property
    def is_flashing(self) -> bool:
        """Whether something has just gone wrong."""
        return self.is_due(self._end_flash)

    def report(self, job: str, report: Report, message: str, expires_in: float) -> None:
        """Take a job's news."""
        before, _ = self._jobs.pop(job, (None, 0))
        if report in {Report.WORKING, Report.WAITING, Report.ERROR}:
            state = Report.WORKING if report is Report.ERROR else report
            self._jobs[job] = (state, self.hass.loop.time() + expires_in)
            if len(self._jobs) > MAX_JOBS:
                del self._jobs[next(iter(self._jobs))]
        if self.body.policy.may_act_unprompted and report is not before:
            self._react(report, message)
        self._sweep()

    def _react(self, report: Report, message: str) -> None:
        if report in {Report.ERROR, Report.FAILED}:
            self.after(FLASH_SECONDS, self._end_flash)
            self.body.express(Face.SAD)
            self.reflexes.reconsider()
        elif report is Report.DONE:
            self.body.express(closing_face(message, self.tuning.faces_by_phrase))
        elif report is Report.WAITING:
            self.body.express(Face.SURPRISED, fades=False)

    def _end_flash(self) -> None:
        self.reflexes.reconsider()

    def _sweep(self) -> None:
        now = self.hass.loop.time()
        self._jobs = {name: job for name, job in self._jobs.items() if now < job[1]}
        if not self._jobs:
            self.cancel(self._sweep)
            self.publish(Workload())
            return
        states, expiries = zip(*self._jobs.values(), strict=True)
        self.after(min(expiries) - now, self._sweep)
        state = Report.WAITING if Report.WAITING in states else Report.WORKING
        self.publish(Workload(state.value, len(states)))


def closing_face(message: str, faces_by_phrase: Mapping[str, Face]) -> Face:
    """Return the face of the last listed phrase in a report, or else a happy one."""
    tail = unicodedata.normalize("NFKC", message[-TAIL_CHARACTERS:]).casefold()
    found = [
        (match.end(), len(phrase), face)
        for phrase, face in faces_by_phrase.items()
        if phrase in tail
        for match in re.finditer(_as_whole_words(phrase), tail)
    ]
    return max(found)[2] if found else Face.HAPPY


def _as_whole_words(phrase: str) -> str:
    """Chinese and Japanese have no spaces, so only other scripts have word edges."""
    letter = r"[^\W\u3000-\u9fff]"
    start = f"(?<!{letter})" if re.match(letter, phrase[0]) else ""
    end = f"(?!{letter})" if re.match(letter, phrase[-1]) else ""
    return start + re.escape(phrase) + end
