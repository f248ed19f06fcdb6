"""Keep the end of the robot's own speech from being taken for an answer.

Neither firmware cancels echo. But we know what was played, so the first moments of a
follow-up are compared with it. A prompt "yes" is unlike it, and passes.
"""

from collections.abc import AsyncIterable, AsyncIterator

import numpy as np
from numpy.typing import NDArray

from ..robot.opus import MICROPHONE_RATE, SPEAKER_RATE

BYTES_PER_SECOND = MICROPHONE_RATE * 2
COMPARED_SECONDS = 0.4
# Shorter stretches of any two voices can be alike by chance.
MIN_OVERLAP_SECONDS = 0.15
MIN_LIKENESS = 0.5
MIN_ECHO_LEVEL = 60
REVERBERATION_SECONDS = 0.1


async def without_echo(
    microphone: AsyncIterable[bytes], played: NDArray[np.floating]
) -> AsyncIterator[bytes]:
    """Yield the microphone's PCM, silenced for as long as `played` sounds in it."""
    held = b""
    to_silence = None
    async for pcm in microphone:
        held += pcm
        if to_silence is None:
            if len(held) < COMPARED_SECONDS * BYTES_PER_SECOND:
                continue
            to_silence = 2 * echo_samples(
                np.frombuffer(held, "<i2").astype(float), played
            )
        silenced = min(to_silence, len(held))
        yield bytes(silenced) + held[silenced:]
        held, to_silence = b"", to_silence - silenced
    if held:
        yield held


def echo_samples(heard: NDArray[np.floating], played: NDArray[np.floating]) -> int:
    """Return for how many samples the microphone hears what was played, if it does."""
    times = np.arange(0, len(played) - 1, SPEAKER_RATE / MICROPHONE_RATE)
    if not len(times):
        return 0
    own = np.interp(times, np.arange(len(played)), played)
    # Entry n is for the playing having ended n + 1 samples after the microphone opened.
    size = len(heard) + len(own) - 1
    padded = 1 << size.bit_length()
    spectrum = np.fft.rfft(heard, padded) * np.fft.rfft(own[::-1], padded)
    products = np.fft.irfft(spectrum)[:size]
    ends = np.arange(1, size + 1)
    heard_energy = _energy(heard, ends - len(own), ends)
    own_energy = _energy(own, len(own) - ends, len(own) - ends + len(heard))
    overlap = np.minimum(ends, len(heard)) - np.maximum(ends - len(own), 0)
    telling = (
        (overlap >= MIN_OVERLAP_SECONDS * MICROPHONE_RATE)
        & (heard_energy > MIN_ECHO_LEVEL**2 * overlap)
        & (own_energy > own_energy.max() / 1000)
    )
    likeness = telling * np.abs(products) / np.sqrt(heard_energy * own_energy + 1e-9)
    best = int(likeness.argmax())
    if likeness[best] < MIN_LIKENESS:
        return 0
    # The silence that pads a speech must not swallow the start of an answer.
    padding = int(np.argmax(np.abs(own[::-1]) > np.abs(own).max() / 50))
    return max(0, best + 1 - padding + round(REVERBERATION_SECONDS * MICROPHONE_RATE))


def _energy(
    samples: NDArray[np.floating],
    starts: NDArray[np.integer],
    stops: NDArray[np.integer],
) -> NDArray[np.floating]:
    total = np.concatenate([[0], np.cumsum(samples**2)])
    energy: NDArray[np.floating] = total.take(stops, mode="clip") - total.take(
        starts, mode="clip"
    )
    return energy
