"""Japanese by Open JTalk, whose dictionary and voice come with its package."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from ..local_model import LocalModel
from .audio import SPEAKING_RATE, Samples, at_full_level, resample
from .speaking import Voice

type Synthesizer = Callable[[str], tuple[NDArray[np.float64], int]]


class OpenJTalkSpeaker(LocalModel[Synthesizer]):
    """The voice Mei."""

    voice = Voice("openjtalk:mei", "Mei (Open JTalk)", ("ja-JP",))

    def __init__(self) -> None:
        super().__init__("Open JTalk", _load)

    async def synthesize(self, text: str) -> Samples:
        """Speak one phrase."""
        return await self.run(partial(_synthesize, text))


def _load() -> Synthesizer:
    synthesizer: Synthesizer = import_module("pyopenjtalk").tts
    synthesizer("はい")  # The first call opens the dictionary.
    return synthesizer


def _synthesize(text: str, synthesizer: Synthesizer) -> Samples:
    audio, rate = synthesizer(text)
    if not audio.size:
        return np.zeros(0, np.float32)
    return resample(at_full_level(audio.astype(np.float32)), rate, SPEAKING_RATE)
