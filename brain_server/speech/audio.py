"""Mono audio as floats from -1 to 1, and its forms on the wire."""

import struct

import av
import numpy as np
from numpy.typing import NDArray

type Samples = NDArray[np.float32]

HEARING_RATE = 16000
SPEAKING_RATE = 22050
BYTES_PER_SAMPLE = 2
_FULL_SCALE = 32767
_UNKNOWN_LENGTH = 0xFFFFFFFF
_PEAK = 0.9


def _wav_header(rate: int, data_bytes: int) -> bytes:
    return struct.pack(
        "<4sI4s4sIHHIIHH4sI",
        *(b"RIFF", min(data_bytes + 36, _UNKNOWN_LENGTH), b"WAVE"),
        *(b"fmt ", 16, 1, 1),  # 16 bytes describe PCM in one channel.
        *(rate, rate * BYTES_PER_SAMPLE, BYTES_PER_SAMPLE, 16),
        *(b"data", data_bytes),
    )


WAV_HEADER = _wav_header(SPEAKING_RATE, _UNKNOWN_LENGTH)


def from_pcm(pcm: bytes | bytearray) -> Samples:
    """Read 16-bit little-endian samples."""
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(_FULL_SCALE)


def to_pcm(samples: Samples) -> bytes:
    """Write 16-bit little-endian samples."""
    return (np.clip(samples, -1, 1) * _FULL_SCALE).astype("<i2").tobytes()


def to_wav(recording: Samples) -> bytes:
    """Write a whole file at the hearing rate."""
    pcm = to_pcm(recording)
    return _wav_header(HEARING_RATE, len(pcm)) + pcm


def at_full_level(speech: Samples) -> Samples:
    """Bring a voice's peak close to full scale."""
    return speech * np.float32(_PEAK / max(np.abs(speech).max(), 0.01))


def resample(samples: Samples, rate: int, new_rate: int) -> Samples:
    """Change the sample rate and keep the pitch."""
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = rate
    resampler = av.AudioResampler("flt", "mono", new_rate)
    frames = resampler.resample(frame) + resampler.resample(None)
    return np.concatenate([part.to_ndarray()[0] for part in frames], dtype=np.float32)
