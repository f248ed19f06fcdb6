"""The policy, and one arbiter for each output of a robot."""

from .arbiter import Priority
from .body import Activity, Body
from .gestures import Gesture, Move
from .interruption import Interrupter
from .leds import Effect, Light
from .policy import Audience, LedMode, Policy, SceneMode
from .sound import Sound, SoundError, WavStream

__all__ = [
    "Activity",
    "Audience",
    "Body",
    "Effect",
    "Gesture",
    "Interrupter",
    "LedMode",
    "Light",
    "Move",
    "Policy",
    "Priority",
    "SceneMode",
    "Sound",
    "SoundError",
    "WavStream",
]
