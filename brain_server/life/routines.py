"""What the robot does with its day, a minute at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# An interrupted routine may run this much later than planned, and is then given up.
GRACE = timedelta(hours=3)

# One text for each language. The first stands in for the others.
type Text = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Step:
    """Something that takes a while, and moves the vitals as it goes."""

    doing: Text
    minutes: int
    tell: Text
    effects: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Routine:
    """Steps that begin at a time of day."""

    name: str
    start: time
    days: frozenset[str]
    steps: tuple[Step, ...]

    @property
    def minutes(self) -> int:
        """How long it takes if nothing interrupts it."""
        return sum(step.minutes for step in self.steps)

    def last_start(self, now: datetime) -> datetime:
        """Return when the clock last showed its starting time."""
        start = datetime.combine(now.date(), self.start, now.tzinfo)
        return start if start <= now else start - timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Activity:
    """A step under way."""

    routine: str
    day: str
    minutes_done: int
    step: Step
    is_last_minute: bool


@dataclass
class Agenda:
    """How far each routine has come: its day, and the minutes done."""

    progress: dict[str, tuple[str, int]] = field(default_factory=dict)

    def current(self, routines: Iterable[Routine], now: datetime) -> Activity | None:
        """Return the step that is due. A routine that starts later goes first."""
        for routine in sorted(routines, key=lambda r: r.last_start(now), reverse=True):
            start = routine.last_start(now)
            if (
                DAYS[start.weekday()] not in routine.days
                or now >= start + timedelta(minutes=routine.minutes) + GRACE
            ):
                continue
            day = start.date().isoformat()
            known_day, done = self.progress.get(routine.name, (day, 0))
            done, end = done if known_day == day else 0, 0
            for step in routine.steps:
                if done < (end := end + step.minutes):
                    return Activity(routine.name, day, done, step, done + 1 == end)
        return None

    def work_on(self, activity: Activity) -> None:
        """Count one more minute of an activity."""
        self.progress[activity.routine] = activity.day, activity.minutes_done + 1


def in_language(text: Text, language: str) -> str:
    """Return a text in a language, or in the first that it has."""
    return text.get(language[:2].lower()) or next(iter(text.values()), "")
