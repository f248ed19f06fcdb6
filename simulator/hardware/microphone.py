"""The sound in the room, and the microphone that turns it into Opus."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator

import av
import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
FRAME_MS = 60
FRAME_SAMPLES = SAMPLE_RATE * FRAME_MS // 1000
NOISE_RMS = 12
WAKE_WORD_SECONDS = 2
# How far the microphone's task may fall behind and still miss nothing.
MEMORY_SAMPLES = 10 * SAMPLE_RATE

type Samples = NDArray[np.int16]


def _now() -> int:
    return int(time.monotonic() * SAMPLE_RATE)


class Room:
    """A timeline of sounds, counted in samples of the monotonic clock."""

    def __init__(self) -> None:
        self._sounds: deque[tuple[int, Samples]] = deque()
        self._quiet_from = 0
        self._random = np.random.default_rng(0)

    @property
    def seconds_until_quiet(self) -> float:
        """How long the sounds made so far go on; negative once they are over."""
        return (self._quiet_from - _now()) / SAMPLE_RATE

    def add(self, pcm: bytes) -> None:
        """Make a sound, after any that is still going on."""
        samples = np.frombuffer(bytes(pcm), np.int16)
        start = max(_now(), self._quiet_from)
        self._sounds.append((start, samples))
        self._quiet_from = start + len(samples)
        while self._sounds[0][0] + len(self._sounds[0][1]) < _now() - MEMORY_SAMPLES:
            self._sounds.popleft()

    def frame_at(self, start: int) -> Samples:
        """Return one frame of the timeline, with faint noise where it is empty."""
        frame = self._random.normal(0, NOISE_RMS, FRAME_SAMPLES).astype(np.int16)
        for at, samples in self._sounds:
            first = max(at, start)
            last = min(at + len(samples), start + FRAME_SAMPLES)
            if first < last:
                frame[first - start : last - start] = samples[first - at : last - at]
        return frame


class Encoder:
    """Opus with the firmware's settings."""

    def __init__(self) -> None:
        self._codec = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate = SAMPLE_RATE
        self._codec.layout = "mono"
        self._codec.format = "s16"
        self._codec.bit_rate = 17_000
        self._codec.options = {
            "application": "voip",
            "frame_duration": str(FRAME_MS),
            "compression_level": "0",
            "dtx": "1",
        }

    def encode(self, samples: Samples) -> list[bytes]:
        """Return the packets that these samples complete."""
        frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "s16", "mono")
        frame.sample_rate = SAMPLE_RATE
        return [bytes(packet) for packet in self._codec.encode(frame)]


async def record(room: Room) -> AsyncIterator[bytes]:
    """Yield the room's sound from now on, in real time."""
    encoder = Encoder()
    position = _now()
    while True:
        await asyncio.sleep((position + FRAME_SAMPLES - _now()) / SAMPLE_RATE)
        for packet in encoder.encode(room.frame_at(position)):
            yield packet
        position += FRAME_SAMPLES


def hummed_wake_word() -> bytes:
    """Return four voiced syllables: no words, but as loud as real speech."""
    seconds = np.arange(WAKE_WORD_SECONDS * SAMPLE_RATE) / SAMPLE_RATE
    phase = 2 * np.pi * (170 * seconds - 10 * seconds**2)
    voice = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 16))
    syllables = np.abs(np.sin(2 * np.pi * seconds))
    return bytes((1300 * voice * syllables).astype(np.int16).tobytes())
