"""Five quantities from 0 to 1, and the mood that they amount to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

# How far past its threshold a vital must go for its mood to end.
_HYSTERESIS = 0.06
_LOW_BATTERY = 0.3
_DAY, _EVENING = range(7, 20), range(20, 23)

# The share of the way to a bound that each event moves a vital.
PAT = {"cheer": 0.2, "company": 0.1, "stress": -0.3}
TALK = {"cheer": 0.04, "company": 0.06, "energy": -0.01}
SHAKE = {"stress": 0.3, "energy": 0.1}


class Mood(StrEnum):
    """What the vitals feel like, all in all."""

    CALM = "calm"
    CHEERFUL = "cheerful"
    SLEEPY = "sleepy"
    HUNGRY = "hungry"
    TENSE = "tense"
    WISTFUL = "wistful"


@dataclass(frozen=True, slots=True)
class Temper:
    """How a mood shows: at rest, in idle motion, and in words."""

    face: str | None
    liveliness: float
    tone: str


# No resting face is sad, which would be a reproach to whoever walks in.
TEMPERS = {
    Mood.CALM: Temper(None, 1.0, "calm and attentive"),
    Mood.CHEERFUL: Temper("happy", 1.4, "cheerful, so be playful"),
    Mood.SLEEPY: Temper(None, 0.5, "sleepy, so be soft and brief"),
    Mood.HUNGRY: Temper("embarrassed", 0.6, "low on battery, so be brief"),
    Mood.TENSE: Temper("surprised", 1.2, "a little rattled, yet kind"),
    Mood.WISTFUL: Temper("thinking", 0.8, "thoughtful, and glad of company"),
}


@dataclass(frozen=True, slots=True)
class Conditions:
    """What the vitals drift towards."""

    hour: int
    # From 0 to 1, and 1 on the charger.
    charge: float = 1.0
    asleep: bool = False
    alone: bool = True


@dataclass(frozen=True, slots=True)
class Vitals:
    """Every change is a step towards a value within the bounds, so none leaves them."""

    energy: float = 0.7
    fullness: float = 0.9
    stress: float = 0.15
    company: float = 0.5
    cheer: float = 0.55

    def after(self, seconds: float, conditions: Conditions) -> Self:
        """Return the vitals after some time."""
        hunger = max(0.0, 1 - self.fullness / _LOW_BATTERY)
        awake = 0.85 if conditions.hour in _DAY else 0.1
        if conditions.hour in _EVENING:
            awake = 0.5
        if conditions.asleep:
            awake = min(awake, 0.25)
        content = 0.35 + 0.3 * self.company + 0.2 * self.energy - 0.35 * self.stress

        def towards(value: float, target: float, minutes: float) -> float:
            return _bounded(
                target + (value - target) * math.exp(-seconds / 60 / minutes)
            )

        return replace(
            self,
            energy=towards(self.energy, awake * (1 - 0.6 * hunger), 45),
            fullness=towards(self.fullness, conditions.charge, 4),
            stress=towards(self.stress, 0.1 + 0.4 * hunger, 20),
            company=towards(self.company, 0.1 if conditions.alone else 0.5, 24 * 60),
            cheer=towards(self.cheer, content, 40),
        )

    def feeling(self, effects: Mapping[str, float], share: float = 1) -> Self:
        """Return the vitals after an event, or a share of one. Repeats count less."""
        changes = {}
        for name, effect in effects.items():
            bound, left = float(effect > 0), (1 - abs(effect)) ** share
            changes[name] = _bounded(bound + (getattr(self, name) - bound) * left)
        return replace(self, **changes)

    def mood(self, before: Mood) -> Mood:
        """Return the most pressing mood. The present one gives way reluctantly."""
        for mood, margin in (
            (Mood.HUNGRY, 0.2 - self.fullness),
            (Mood.TENSE, self.stress - 0.55),
            (Mood.CHEERFUL, self.cheer - 0.74),
            (Mood.SLEEPY, 0.3 - self.energy),
            (Mood.WISTFUL, 0.22 - self.company),
        ):
            if margin + _HYSTERESIS * (mood is before) > 0:
                return mood
        return Mood.CALM


def _bounded(value: float) -> float:
    return min(1.0, max(0.0, value))
