"""Make any audio clear and equally loud on a speaker the size of a coin.

It reproduces little below 500 Hz. So the bass is removed, which would only use up
headroom, and loudness is measured in the band that can be heard.
"""

import math
from collections.abc import AsyncIterator
from fractions import Fraction

import av
import numpy as np
from numpy.typing import NDArray

from ..robot.opus import SPEAKER_FRAME_SAMPLES, SPEAKER_RATE

type Samples = NDArray[np.float32]

BASS_CUTOFF_HZ = 400
AUDIBLE_BAND_HZ = (500, 4000)
TARGET_LEVEL = 3000 / 32768
# Opus overshoots a little.
MAX_PEAK = 0.85
MAX_GAIN = 20.0
NOISE_LEVEL = 25 / 32768
# Frames this far below the running level are pauses, and are not measured.
PAUSE_RATIO = 0.1
LEVEL_MEMORY_FRAMES = 40
# The encoder holds back a few milliseconds, which must not be the end of a word.
TAIL_SECONDS = 0.01

_BAND = slice(*(hz * SPEAKER_FRAME_SAMPLES // SPEAKER_RATE for hz in AUDIBLE_BAND_HZ))


async def shape(audio: AsyncIterator[av.AudioFrame]) -> AsyncIterator[Samples]:
    """Yield whole speaker frames, each as soon as its samples have come."""
    leveller = Leveller()
    graph = None
    async for frame in audio:
        graph = graph or _build_graph(frame)
        graph.push(frame)
        while (samples := _pull(graph)) is not None:
            yield leveller.level(samples)
    if graph is not None:
        graph.push(None)
        while (samples := _pull(graph)) is not None:
            yield leveller.level(samples)


class Leveller:
    """A slow gain control with a limiter. It looks no further than the frame."""

    def __init__(self) -> None:
        self._power = 0.0
        self._measured_frames = 0
        self._gain = 1.0

    def level(self, samples: Samples) -> Samples:
        """Return the frame at the common loudness."""
        band = np.fft.rfft(samples)[_BAND]
        power = 2 * float(np.vdot(band, band).real) / len(samples) ** 2
        if power > max(NOISE_LEVEL**2, self._power * PAUSE_RATIO**2):
            self._measured_frames = min(self._measured_frames + 1, LEVEL_MEMORY_FRAMES)
            self._power += (power - self._power) / self._measured_frames
        elif power > NOISE_LEVEL**2:
            # Or it is a soft passage after a loud one, which must rise in the end.
            self._power -= self._power / LEVEL_MEMORY_FRAMES
        gain = (
            min(TARGET_LEVEL / math.sqrt(self._power), MAX_GAIN) if self._power else 1
        )
        ceiling = MAX_PEAK / max(float(np.abs(samples).max()), 1e-9)
        start, self._gain = min(self._gain, ceiling), min(gain, ceiling)
        return samples * np.linspace(start, self._gain, len(samples), dtype=np.float32)


def _build_graph(like: av.AudioFrame) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=like.sample_rate,
            format=like.format.name,
            layout=like.layout.name,
            time_base=Fraction(1, like.sample_rate),
        ),
        graph.add("aformat", f"f=flt:r={SPEAKER_RATE}:cl=mono"),
        graph.add("highpass", f"f={BASS_CUTOFF_HZ}"),
        graph.add("apad", f"pad_dur={TAIL_SECONDS}"),
        graph.add("asetnsamples", f"n={SPEAKER_FRAME_SAMPLES}"),
        graph.add("aformat", "f=flt"),
        graph.add("abuffersink"),
    ).configure()
    return graph


def _pull(graph: av.filter.Graph) -> Samples | None:
    try:
        frame = graph.pull()
    except BlockingIOError, EOFError:
        return None
    samples: Samples = frame.to_ndarray()[0].astype(np.float32)
    return np.nan_to_num(samples, posinf=0, neginf=0)
