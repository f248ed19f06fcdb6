"""Silero's voice detector on a stream. All streams share one model."""

import numpy as np
from faster_whisper.vad import get_vad_model

from ..speech.audio import Samples

WINDOW_SAMPLES = 512
_CONTEXT_SAMPLES = 64


class Silero:
    """One stream's state. The first instance loads the model, which blocks."""

    def __init__(self) -> None:
        self._session = get_vad_model().session
        self._window = np.zeros(_CONTEXT_SAMPLES, np.float32)
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)

    def __call__(self, window: Samples) -> float:
        """Return how likely the next `WINDOW_SAMPLES` are to be speech."""
        self._window = np.concatenate([self._window[-_CONTEXT_SAMPLES:], window])
        probability, self._hidden, self._cell = self._session.run(
            None, {"input": self._window[None], "h": self._hidden, "c": self._cell}
        )
        return float(probability.item())
