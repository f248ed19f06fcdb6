"""Decode a WAV file that is still being written."""

import struct
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import cast

import av

MAX_HEADER_BYTES = 65_536
# Small enough that decoding one piece never holds up the event loop.
PIECE_SAMPLES = 4096
SAMPLE_RATES = range(4_000, 192_001)
_EXTENSIBLE = 0xFFFE
_CODECS = {
    (1, 8): "pcm_u8",
    (1, 16): "pcm_s16le",
    (1, 24): "pcm_s24le",
    (1, 32): "pcm_s32le",
    (3, 32): "pcm_f32le",
}
_LAYOUTS = {1: "mono", 2: "stereo"}


class WavError(Exception):
    """The stream is not a WAV file that we can play."""


@dataclass(frozen=True, slots=True)
class _Format:
    codec: str
    layout: str
    rate: int
    bytes_per_sample: int


async def decode_wav(chunks: AsyncIterator[bytes]) -> AsyncIterator[av.AudioFrame]:
    """Yield samples as they arrive. The lengths are ignored: streams misstate them."""
    pending = bytearray()
    while (header := _read_header(pending)) is None:
        if len(pending) > MAX_HEADER_BYTES:
            raise WavError("the header does not end")
        if (first := await anext(chunks, None)) is None:
            raise WavError("there is no audio")
        pending += first
    form, data_offset = header
    del pending[:data_offset]

    codec = cast("av.AudioCodecContext", av.CodecContext.create(form.codec, "r"))
    codec.sample_rate = form.rate
    codec.layout = form.layout
    while True:
        while samples := min(len(pending) // form.bytes_per_sample, PIECE_SAMPLES):
            size = samples * form.bytes_per_sample
            for frame in codec.decode(av.Packet(bytes(pending[:size]))):
                yield frame
            del pending[:size]
        if (chunk := await anext(chunks, None)) is None:
            return
        pending += chunk


def _read_header(data: bytearray) -> tuple[_Format, int] | None:
    """Return the format and where the samples start, or None if more is needed."""
    offset = 12
    if len(data) >= offset and bytes(data[:4] + data[8:12]) != b"RIFFWAVE":
        raise WavError("the audio is not WAV")
    form = None
    while len(data) >= offset + 8:
        name, size = struct.unpack_from("<4sI", data, offset)
        offset += 8
        if name == b"data":
            if form is None:
                raise WavError("the format is missing")
            return form, offset
        if name == b"fmt " and len(data) >= offset + size:
            form = _read_format(bytes(data[offset : offset + size]))
        offset += size + size % 2
    return None


def _read_format(chunk: bytes) -> _Format:
    tag, channels, rate, bits, subtag = struct.unpack_from(
        "<HHI6xH8xH", chunk.ljust(26, b"\0")
    )
    codec = _CODECS.get((subtag if tag == _EXTENSIBLE else tag, bits))
    if codec is None or channels not in _LAYOUTS or rate not in SAMPLE_RATES:
        raise WavError(f"unsupported: {channels} channels of {bits} bits at {rate} Hz")
    return _Format(codec, _LAYOUTS[channels], rate, channels * bits // 8)
