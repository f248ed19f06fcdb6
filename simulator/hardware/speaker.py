"""The playback queue and the loudspeaker."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

import av

from ..records import Records

SAMPLE_RATE = 24_000
BYTES_PER_SECOND = SAMPLE_RATE * 2
# Forty packets wait for the decoder, and two decoded ones for the amplifier.
QUEUE_FRAMES = 40 + 2
MAX_RECORDING_BYTES = 10 * 60 * BYTES_PER_SECOND


class Speaker:
    """Plays Opus packets in real time, and keeps account of each.

    A frame gets its place on a timeline when it arrives, so the figures do not
    depend on how promptly a busy machine wakes the playing task.
    """

    def __init__(self, records: Records) -> None:
        self._records = records
        self._queue: deque[tuple[float, bytes]] = deque()
        self._arrived = asyncio.Event()
        self._ends_at = 0.0
        self._mid_speech = False
        self._decoder = _open_decoder()
        self.frame_ms = 60
        self.listeners: set[Callable[[bytes], None]] = set()
        self.clear()

    def clear(self) -> None:
        """Forget the recording and reset the figures."""
        self.pcm = bytearray()
        self.frames_received = 0
        self.frames_played = 0
        self.frames_dropped = 0
        self.underruns = 0
        self.max_queued = 0
        self.last_frame_at: float | None = None

    @property
    def playing(self) -> bool:
        """Whether sound is coming out."""
        return bool(self._queue) or time.monotonic() < self._ends_at

    def receive(self, packet: bytes) -> None:
        """Queue a packet, if it can be played and there is room."""
        now = self._count_arrival()
        self._play_due()
        if len(self._queue) >= QUEUE_FRAMES:
            self._drop(1, "the queue was full")
        elif not (pcm := self._decode(packet)):
            self._drop(1, "they were not Opus")
        elif len(pcm) > BYTES_PER_SECOND * self.frame_ms // 1000:
            self._drop(1, "they were longer than the hello announced")
        else:
            self.underruns += self._mid_speech and now > self._ends_at
            self._mid_speech = True
            start = max(now, self._ends_at)
            self._ends_at = start + len(pcm) / BYTES_PER_SECOND
            self._queue.append((start, pcm))
            self.max_queued = max(self.max_queued, len(self._queue))
            self._arrived.set()

    def refuse(self, fault: str | None) -> None:
        """Count a packet that never reached the queue."""
        self._count_arrival()
        self._drop(1, fault)

    def reset(self, fault: str | None = None) -> None:
        """Empty the queue; `fault` says why that is the server's doing, if it is."""
        self._play_due()
        if self._queue:
            self._ends_at = self._queue[0][0]
            self._drop(len(self._queue), fault)
            self._queue.clear()
        self._mid_speech = False
        self._decoder = _open_decoder()

    async def played_out(self) -> None:
        """Wait for the end of what is queued now."""
        await asyncio.sleep(self._ends_at - time.monotonic())
        self._play_due()

    async def run(self) -> None:
        """Play until the power goes."""
        try:
            while True:
                await self._arrived.wait()
                while self._queue:
                    await asyncio.sleep(self._queue[0][0] - time.monotonic())
                    self._play_due()
                self._arrived.clear()
        finally:
            self.reset()

    def _count_arrival(self) -> float:
        self.frames_received += 1
        self.last_frame_at = time.monotonic()
        return self.last_frame_at

    def _drop(self, frames: int, fault: str | None) -> None:
        self.frames_dropped += frames
        if fault:
            self._records.fault(f"audio frames dropped: {fault}")

    def _decode(self, packet: bytes) -> bytes:
        try:
            # FFmpeg takes an empty packet for the end of the stream.
            frames = self._decoder.decode(av.Packet(packet)) if packet else []
        except av.FFmpegError:
            return b""
        # FFmpeg decodes at 48 kHz. A resampler would hold back the last samples.
        return b"".join(frame.to_ndarray()[0, ::2].tobytes() for frame in frames)

    def _play_due(self) -> None:
        while self._queue and self._queue[0][0] <= time.monotonic():
            _, pcm = self._queue.popleft()
            self.frames_played += 1
            try:
                self.pcm += pcm
            except BufferError:  # A script holds a view, such as np.frombuffer's.
                self.pcm = self.pcm + pcm
            del self.pcm[:-MAX_RECORDING_BYTES]
            for listener in self.listeners:
                listener(pcm)


def _open_decoder() -> av.AudioCodecContext:
    decoder = av.CodecContext.create("libopus", "r")
    decoder.layout = "mono"
    return decoder
