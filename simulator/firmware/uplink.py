"""Microphone frames on their way to the server."""

import asyncio

import numpy as np

from ..hardware.device import Device
from ..hardware.microphone import Encoder, record
from ..network.link import Link
from ..tasks import Slot, Tasks
from .main_loop import MainLoop

QUEUE_FRAMES = 40


class Uplink:
    """Records on a task of its own, but sends from the main loop."""

    def __init__(
        self, device: Device, tasks: Tasks, loop: MainLoop, link: Link
    ) -> None:
        self._device = device
        self._loop = loop
        self._link = link
        self._recording = Slot(tasks)
        self._queue: list[bytes] = []
        self.is_open = False

    def open(self) -> None:
        """Start streaming, after the warm-up."""
        self._recording.start(self._record())

    def close(self) -> None:
        """Stop streaming."""
        self._recording.cancel()
        self._queue.clear()
        self.is_open = False

    def send_wake_word(self, pcm: bytes) -> None:
        """Send the audio that the detector had buffered, all at once."""
        for packet in Encoder().encode(np.frombuffer(pcm, np.int16)):
            self._link.send_audio(packet)

    async def _record(self) -> None:
        await asyncio.sleep(self._device.timings.warm_up_seconds)
        self.is_open = True
        async for packet in record(self._device.room):
            if len(self._queue) == QUEUE_FRAMES:
                self._device.records.fault("microphone frames lost: main loop stalled")
                continue
            if not self._queue:
                self._loop.post(self._flush)
            self._queue.append(packet)

    def _flush(self) -> None:
        for packet in self._queue:
            self._link.send_audio(packet)
        self._queue.clear()
