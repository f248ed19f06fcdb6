"""The sound of a timer: three rising notes, twice, and a rest."""

import io
import wave
from functools import cache

import numpy as np

from ..robot.opus import SPEAKER_RATE
from .sound import WavStream

NOTES_HZ = (1047, 1319, 1568, 0) * 2 + (0,) * 6
NOTE_SECONDS = 0.18


async def bell() -> WavStream:
    """Yield one round of ringing."""
    yield _wav()


@cache
def _wav() -> bytes:
    time = np.arange(round(NOTE_SECONDS * SPEAKER_RATE)) / SPEAKER_RATE
    envelope = np.minimum(time / 0.005, 1) * (1 - time / NOTE_SECONDS) ** 2
    notes = np.sin(np.outer(NOTES_HZ, 2 * np.pi * time)) * envelope
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, SPEAKER_RATE, 0, "NONE", ""))
        writer.writeframes((notes * 16_000).astype("<i2").tobytes())
    return file.getvalue()
