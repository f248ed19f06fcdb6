"""The policy, and one arbiter for each output of a robot."""

from .arbiter import Priority
from .body import Body
from .gestures import Gesture
from .interruption import Interrupter
from .leds import LISTENING_RING, Effect, Light
from .policy import Audience, LedMode, Policy, SceneMode
from .sound import Sound, SoundError, WavStream

__all__ = [
    "LISTENING_RING",
    "Audience",
    "Body",
    "Effect",
    "Gesture",
    "Interrupter",
    "LedMode",
    "Light",
    "Policy",
    "Priority",
    "SceneMode",
    "Sound",
    "SoundError",
    "WavStream",
]
