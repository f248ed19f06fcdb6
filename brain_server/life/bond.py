"""How well the robot and the household know each other. It never goes back."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

# Closeness comes with days spent together, and cannot be hurried.
POINTS_PER_DAY = 10
_DAYS = (7, 30, 100, 365)
_TALKS = (100, 1000)


class Stage(StrEnum):
    """All that anyone is shown of the bond."""

    NEW = "new"
    ACQUAINTED = "acquainted"
    FRIEND = "friend"
    CLOSE = "close"
    FAMILY = "family"


_POINTS = dict(zip(Stage, (0, 25, 120, 450, 1500), strict=True))
MANNERS = {
    Stage.NEW: "You have only just met: be polite and curious.",
    Stage.ACQUAINTED: "You know each other a little: be friendly.",
    Stage.FRIEND: "You are friends: be informal.",
    Stage.CLOSE: "You are close friends: be warm, and tease gently.",
    Stage.FAMILY: "You are like family: be at ease.",
}


@dataclass
class Bond:
    """Days are in ISO form, as they are stored."""

    points: int = 0
    talks: int = 0
    day: str = ""
    points_today: int = 0
    # The day on which each was reached, in order.
    milestones: dict[str, str] = field(default_factory=dict)

    @property
    def stage(self) -> Stage:
        """The stage that has been reached."""
        return [stage for stage in Stage if _POINTS[stage] <= self.points][-1]

    def grow(self, today: date, *, talk: bool) -> None:
        """Count a talk, or else a pat."""
        # A clock that is set back must not make room for more.
        if today.isoformat() > self.day:
            self.day, self.points_today = today.isoformat(), 0
        if self.points_today < POINTS_PER_DAY:
            self.points_today += 1
            self.points += 1
        self.talks += talk
        met = date.fromisoformat(min(self.milestones.values(), default=self.day))
        for name in (
            "first_talk" if talk else "first_pat",
            *(f"talks_{count}" for count in _TALKS if self.talks >= count),
            *(f"days_{count}" for count in _DAYS if (today - met).days >= count),
            *([] if self.stage is Stage.NEW else [self.stage.value]),
        ):
            self.milestones.setdefault(name, self.day)
