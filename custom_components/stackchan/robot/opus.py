"""Raw Opus packets to and from 16-bit mono PCM."""

import av

FRAME_MS = 60
FRAME_SECONDS = FRAME_MS / 1000
MICROPHONE_RATE = 16_000
SPEAKER_RATE = 24_000
SPEAKER_FRAME_SAMPLES = SPEAKER_RATE * FRAME_MS // 1000
SPEAKER_BIT_RATE = 40_000


def is_available() -> bool:
    """Whether this build of `av` includes libopus."""
    return "libopus" in av.codecs_available


class Encoder:
    """Encodes frames for the speaker."""

    def __init__(self) -> None:
        self._codec = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate = SPEAKER_RATE
        self._codec.format = "s16"
        self._codec.layout = "mono"
        self._codec.bit_rate = SPEAKER_BIT_RATE
        # Opus's speech layer would cost four times the CPU, on the event loop.
        self._codec.options = {
            "application": "lowdelay",
            "compression_level": "5",
            "frame_duration": str(FRAME_MS),
        }

    def encode(self, pcm: bytes) -> bytes:
        """Turn exactly one frame into one packet."""
        frame = av.AudioFrame("s16", "mono", SPEAKER_FRAME_SAMPLES)
        frame.sample_rate = SPEAKER_RATE
        frame.planes[0].update(pcm)
        (packet,) = self._codec.encode(frame)
        return bytes(packet)


class Decoder:
    """Decodes packets from the microphone."""

    def __init__(self) -> None:
        self._codec = av.CodecContext.create("libopus", "r")
        self._codec.layout = "mono"
        # The decoder yields 48 kHz whatever it is asked for.
        self._resampler = av.AudioResampler("s16", "mono", MICROPHONE_RATE)

    def decode(self, packet: bytes) -> bytes:
        """Return the packet's samples, or none if it is empty or corrupt."""
        if not packet:  # It would end the stream for good.
            return b""
        try:
            frames = self._codec.decode(av.Packet(packet))
        except av.FFmpegError:
            return b""
        return b"".join(
            resampled.to_ndarray().tobytes()
            for frame in frames
            for resampled in self._resampler.resample(frame)
        )
