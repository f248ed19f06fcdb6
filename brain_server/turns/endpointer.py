"""Where speech starts and stops, counted in audio time.

Silero knows speech from noise, but answers tens of milliseconds late at both ends.
The signal's level is prompt, but rises for any noise. So Silero says whether there
is speech, and the level says exactly when.
"""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from ..speech.audio import HEARING_RATE, Samples
from .silero import WINDOW_SAMPLES

HOP_MS = 10
HOP_SAMPLES = HEARING_RATE * HOP_MS // 1000
PRE_ROLL_MS = 600

VOICE_ON, VOICE_OFF = 0.5, 0.35
WINDOWS_TO_START = 2
# How long Silero may go on after the sound, or stop before a last consonant does.
MAX_LAG_MS = 160
MAX_TAIL_MS = 200
# How long Silero may take to know a new sound for speech, and the most that
# sounds which it never does may hold up the end.
ONSET_MS = 120
MAX_HOLD_MS = 400

# A sound counts if it is this near the voice's level, and this far above the room's.
VOICE_RANGE_DB = 40
ONSET_RANGE_DB = 46
ABOVE_NOISE_DB = 6
LEVEL_MEMORY_MS = 4000
NOISE_PERCENTILE = 10
VOICE_PERCENTILE = 95
# Noise hides the faint ends of words, so a pause in it is shorter than it seems.
CLEAR_RANGE_DB = 36
HIDDEN_MS_PER_DB = 8
MAX_HIDDEN_MS = 200
_SILENT_DB = -90.0


class Endpointer:
    """Follows one microphone. Times are milliseconds of audio since its start."""

    def __init__(self, detect_voice: Callable[[Samples], float]) -> None:
        self.now_ms = 0
        # When the request began, or None while nobody has spoken.
        self.start_ms: int | None = None
        self.end_ms = 0
        self._detect_voice = detect_voice
        self._hops = deque[Samples]()
        self._unmeasured = self._unjudged = np.zeros(0, np.float32)
        self._levels = deque[float](maxlen=LEVEL_MEMORY_MS // HOP_MS)
        self._voice_levels = deque[float](maxlen=LEVEL_MEMORY_MS // HOP_MS)
        self._noise_db = self._voice_db = _SILENT_DB
        self._voiced_windows = 0
        self._voiced_ms = 0

    @property
    def pause_ms(self) -> int:
        """How long the speaker has been quiet; 0 if nobody has spoken."""
        return 0 if self.start_ms is None else self.now_ms - self.end_ms

    def outlasts(self, patience_ms: int) -> bool:
        """Whether the pause is surely longer than this, and no word is beginning."""
        hidden_db = self._threshold(CLEAR_RANGE_DB) - (self._voice_db - CLEAR_RANGE_DB)
        hidden_ms = min(HIDDEN_MS_PER_DB * hidden_db, MAX_HIDDEN_MS)
        overdue_ms = self.pause_ms - patience_ms - hidden_ms
        lately_ms = self.now_ms - ONSET_MS
        settled = self._last_sound(ONSET_RANGE_DB, lately_ms, self.now_ms) == lately_ms
        return overdue_ms >= (0 if settled else MAX_HOLD_MS)

    def recording(self) -> Samples:
        """Return the request so far, from a little before its start."""
        return np.concatenate(self._hops)

    def forget(self) -> None:
        """Take what was heard for noise, and wait for speech again."""
        self.start_ms = None
        self._voiced_windows = 0
        self._voice_levels.clear()

    def feed(self, samples: Samples) -> None:
        """Take more audio. How it is cut into pieces makes no difference."""
        samples = np.concatenate([self._unmeasured, samples])
        whole = len(samples) - len(samples) % HOP_SAMPLES
        hops, self._unmeasured = (
            samples[:whole].reshape(-1, HOP_SAMPLES),
            samples[whole:],
        )
        # The variance leaves out a microphone's offset, and most of its rumble.
        for hop, power in zip(hops, hops.var(axis=1).tolist(), strict=True):
            self._step(hop, max(10 * math.log10(power or 1e-20), _SILENT_DB))
        if self.start_ms is not None:
            self._find_end()

    def _step(self, hop: Samples, level_db: float) -> None:
        self.now_ms += HOP_MS
        self._hops.append(hop)
        self._levels.append(level_db)
        self._unjudged = np.concatenate([self._unjudged, hop])
        if len(self._unjudged) >= WINDOW_SAMPLES:
            self._judge(self._detect_voice(self._unjudged[:WINDOW_SAMPLES]))
            self._unjudged = self._unjudged[WINDOW_SAMPLES:]
        if self._voiced_windows:
            self._voice_levels.append(level_db)
        while self.start_ms is None and len(self._hops) > PRE_ROLL_MS // HOP_MS:
            self._hops.popleft()

    def _judge(self, probability: float) -> None:
        voiced = probability >= (VOICE_OFF if self._voiced_windows else VOICE_ON)
        self._voiced_windows = self._voiced_windows + 1 if voiced else 0
        if voiced:
            self._voiced_ms = self.now_ms
        if self.start_ms is None and self._voiced_windows >= WINDOWS_TO_START:
            self.start_ms = self.now_ms

    def _find_end(self) -> None:
        """Look back afresh, since the room's level shows only as the pause goes on."""
        self._noise_db = _percentile(self._levels, NOISE_PERCENTILE)
        self._voice_db = _percentile(self._voice_levels, VOICE_PERCENTILE)
        earliest_ms = self._voiced_ms - MAX_LAG_MS
        latest_ms = self._voiced_ms + MAX_TAIL_MS
        self.end_ms = self._last_sound(VOICE_RANGE_DB, earliest_ms, latest_ms)

    def _last_sound(self, range_db: float, earliest_ms: int, latest_ms: int) -> int:
        """Return when a sound last ended between two times, or the earlier time."""
        threshold_db = self._threshold(range_db)
        times = range(self.now_ms, earliest_ms, -HOP_MS)
        for time_ms, level_db in zip(times, reversed(self._levels), strict=False):
            if time_ms <= latest_ms and level_db > threshold_db:
                return time_ms
        return earliest_ms

    def _threshold(self, range_db: float) -> float:
        # Until the first gap, what passes for the room's level is the voice's own.
        above_noise_db = min(self._noise_db + ABOVE_NOISE_DB, self._voice_db - 3)
        return max(self._voice_db - range_db, above_noise_db)


def _percentile(levels: deque[float], percent: int) -> float:
    return sorted(levels)[len(levels) * percent // 100]
