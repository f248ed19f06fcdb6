"""Finding the speech in a recording, since Whisper writes words for any noise."""

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from .audio import HEARING_RATE, Samples

# A word as short as "yes" passes; the padding keeps soft first and last sounds.
_OPTIONS = VadOptions(
    min_speech_duration_ms=90, min_silence_duration_ms=500, speech_pad_ms=300
)
_TARGET_RMS = 0.1
_MAX_GAIN = 30
_MAX_PEAK = 0.95
_PAUSE_SAMPLES = HEARING_RATE // 5


def isolate_speech(recording: Samples) -> Samples:
    """Return the speech at an even level and without long pauses; empty if none."""
    # Silero's wrapper overwrites part of the array that it is given.
    spans = get_speech_timestamps(recording.copy(), _OPTIONS)
    if not spans:
        return recording[:0]
    speech = np.concatenate([recording[span["start"] : span["end"]] for span in spans])
    rms, peak = np.sqrt(np.mean(speech**2)), np.abs(speech).max()
    return speech * np.float32(min(_TARGET_RMS / rms, _MAX_PEAK / peak, _MAX_GAIN))


def split_at_a_pause(speech: Samples) -> tuple[Samples, Samples]:
    """Cut long speech in two, at the quietest moment of its middle third."""
    third = len(speech) // 3
    energy = np.cumsum(speech[third:-third] ** 2, dtype=np.float64)
    quietest = np.argmin(energy[_PAUSE_SAMPLES:] - energy[:-_PAUSE_SAMPLES])
    cut = third + int(quietest) + _PAUSE_SAMPLES // 2
    return speech[:cut], speech[cut:]
