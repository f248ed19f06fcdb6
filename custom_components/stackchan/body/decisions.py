"""Who may choose a mode, and the record of each choice."""

from dataclasses import dataclass
from typing import Literal

from .policy import LedMode, SceneMode

# A command is a person's own words, matched by code. The API is the brain's `/scene`.
type Decider = Literal["api", "command", "home_assistant", "model"]


@dataclass(frozen=True, slots=True)
class ModeDecision:
    """A lasting change, a refused one, or the channel for one turn."""

    outcome: Literal["changed", "refused", "turn"]
    by: Decider
    scene_mode: SceneMode | None = None
    led_mode: LedMode | None = None


def may_choose(by: Decider, wanted: SceneMode, current: SceneMode | None) -> bool:
    """Let a model tighten the mode, and only a person loosen it."""
    return by != "model" or not wanted.is_looser_than(current)
