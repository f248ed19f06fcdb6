"""Whatever audio a server returns, as samples at the speaking rate."""

import asyncio
import io
import re
from collections.abc import Iterable

import av
import numpy as np

from ...errors import EngineError
from ..audio import SPEAKING_RATE, Samples
from .http import Answer

MAX_PHRASE_SECONDS = 120
# No playlists, which would have FFmpeg open other files and addresses.
_FILE_OPTIONS = {"format_whitelist": "wav,mp3,ogg,flac,aac", "max_probe_packets": "1"}
_FILE_SIGNATURES = (b"RIFF", b"ID3", b"OggS", b"fLaC")
_NOT_PCM = re.compile(r"mpeg|mp3|json|text/", re.IGNORECASE)
_DECLARED_RATE = re.compile(r"rate=(\d{4,6})")


async def read_answer(answer: Answer, pcm_rate: int | None = None) -> Samples:
    """Decode a file, or 16-bit mono PCM if that was asked for and it is no file."""
    if (
        pcm_rate
        and not answer.body.startswith(_FILE_SIGNATURES)
        and not _NOT_PCM.search(answer.content_type)
    ):
        declared = _DECLARED_RATE.search(answer.content_type)
        return await read_pcm(answer.body, int(declared[1]) if declared else pcm_rate)
    return await asyncio.to_thread(_decode, answer.body, None, _FILE_OPTIONS)


async def read_pcm(pcm: bytes, rate: int, width: int = 2, channels: int = 1) -> Samples:
    """Decode signed little-endian samples of `width` bytes."""
    layout = {"sample_rate": str(rate), "ch_layout": f"{channels}c"}
    kind = "s8" if width == 1 else f"s{8 * width}le"
    whole = len(pcm) - len(pcm) % (width * channels)
    return await asyncio.to_thread(_decode, pcm[:whole], kind, layout)


def _decode(data: bytes, kind: str | None, options: dict[str, str]) -> Samples:
    try:
        with av.open(io.BytesIO(data), "r", kind, options) as file:
            return _join(file.decode(audio=0))
    except (av.FFmpegError, ValueError) as error:
        raise EngineError("answered with no playable audio") from error


def _join(frames: Iterable[av.AudioFrame]) -> Samples:
    resampler = av.AudioResampler("flt", "mono", SPEAKING_RATE)
    parts, seconds = [], 0.0
    for frame in frames:
        seconds += frame.samples / frame.sample_rate
        if seconds > MAX_PHRASE_SECONDS:
            raise EngineError(f"answered with over {MAX_PHRASE_SECONDS} s of audio")
        parts += resampler.resample(frame)
    parts += resampler.resample(None)
    return np.concatenate([part.to_ndarray()[0] for part in parts], dtype=np.float32)
