"""Finding the speech in a recording, since Whisper writes words for any noise."""

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps, get_vad_model

from .audio import HEARING_RATE, Samples

# A word as short as "yes" passes; the padding keeps soft first and last sounds.
_OPTIONS = VadOptions(
    min_speech_duration_ms=90, min_silence_duration_ms=500, speech_pad_ms=300
)
_TARGET_RMS = 0.1
_MAX_GAIN = 30
_MAX_PEAK = 0.95
_PAUSE_SAMPLES = HEARING_RATE // 5
_FRAME_SAMPLES = 512
_GLIMPSE_FRAMES = 12
_CLEAR_PROBABILITY = 0.8
_CLEAR_FRAMES = 3
# Longer than this, a recording has enough noise in it to be worth trimming.
_MAX_UNTRIMMED_SAMPLES = 8 * HEARING_RATE


def isolate_speech(recording: Samples) -> Samples:
    """Return the speech at an even level and without long pauses; empty if none."""
    # Silero's wrapper overwrites part of the array that it is given.
    spans = get_speech_timestamps(recording.copy(), _OPTIONS)
    if not spans:
        return recording[:0]
    speech = np.concatenate([recording[span["start"] : span["end"]] for span in spans])
    return _levelled(speech, speech)


def confirm_speech(recording: Samples) -> Samples:
    """Like `isolate_speech`, but only level a short and plainly spoken recording.

    Looking at its loudest moment alone is a fraction of the work.
    """
    if _GLIMPSE_FRAMES * _FRAME_SAMPLES <= len(recording) <= _MAX_UNTRIMMED_SAMPLES:
        frames = _frames(recording)
        energy = np.convolve((frames**2).sum(1), np.ones(_GLIMPSE_FRAMES), "valid")
        start = int(energy.argmax())
        loudest = frames[start : start + _GLIMPSE_FRAMES].ravel()
        if is_clear_speech(loudest):
            return _levelled(recording, loudest)
    return isolate_speech(recording)


def is_clear_speech(audio: Samples) -> bool:
    """Whether Silero is sure of a syllable's length of it, not merely inclined."""
    probabilities = get_vad_model()(_frames(audio).flatten())
    return bool((probabilities >= _CLEAR_PROBABILITY).sum() >= _CLEAR_FRAMES)


def _frames(audio: Samples) -> Samples:
    return np.pad(audio, (0, -len(audio) % _FRAME_SAMPLES)).reshape(-1, _FRAME_SAMPLES)


def _levelled(audio: Samples, speech: Samples) -> Samples:
    rms, peak = np.sqrt(np.mean(speech**2)), np.abs(audio).max()
    return audio * np.float32(min(_TARGET_RMS / rms, _MAX_PEAK / peak, _MAX_GAIN))


def split_at_a_pause(speech: Samples) -> tuple[Samples, Samples]:
    """Cut long speech in two, at the quietest moment of its middle third."""
    third = len(speech) // 3
    energy = np.cumsum(speech[third:-third] ** 2, dtype=np.float64)
    quietest = np.argmin(energy[_PAUSE_SAMPLES:] - energy[:-_PAUSE_SAMPLES])
    cut = third + int(quietest) + _PAUSE_SAMPLES // 2
    return speech[:cut], speech[cut:]
