"""Sound with known openings, and how late a virtual robot's mouth is for each."""

import itertools
import time

import numpy as np

RATE = 16000
FRAME_SECONDS = 0.06


def syllables(count, seed):
    """Return 16 kHz PCM of bursts and pauses of uneven length."""
    lengths = np.random.default_rng(seed).integers(2400, 8000, 2 * count)
    wave = 10_000 * np.sin(np.arange(8000) * 2 * np.pi * 900 / RATE)
    parts = [wave[:n] * (i % 2 == 0) for i, n in enumerate(lengths)]
    return np.concatenate(parts).astype("<i2").tobytes()


class LipReader:
    """Watches and listens to one speech, from now on."""

    def __init__(self, robot):
        self._robot, self._frames_at = robot, []
        robot.speaker.clear()
        robot.speaker.listeners.add(lambda _: self._frames_at.append(time.monotonic()))

    def errors(self):
        """For each start and end of sound, the seconds to the mouth's doing so too."""
        samples = np.frombuffer(bytes(self._robot.speaker.pcm), "<i2")
        loud = samples.reshape(-1, 240).std(axis=1) > 500
        # A frame is never reported early, so the earliest report dates them all.
        start = min(at - FRAME_SECONDS * n for n, at in enumerate(self._frames_at))
        shapes = [(at, shape != "closed") for at, shape in self._robot.avatar.mouth_log]
        changes = [now for then, now in itertools.pairwise(shapes) if now[1] != then[1]]
        return [
            min(
                (
                    at - start - 0.01 * edge
                    for at, opens in changes
                    if opens == loud[edge]
                ),
                key=abs,
            )
            for edge in 1 + np.flatnonzero(np.diff(loud))
        ]
