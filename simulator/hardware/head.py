"""The two servos."""

import time


class Head:
    """Moves towards a commanded pose, in degrees."""

    def __init__(self, yaw: int, pitch: int) -> None:
        self.yaw, self.pitch = self._origin = yaw, pitch
        self.move_seconds = 0.6
        self._started_at = 0.0

    def move(self, yaw: int, pitch: int, seconds: float) -> None:
        """Start a move from wherever the head is."""
        self._origin = self.position
        self.yaw, self.pitch = yaw, pitch
        self.move_seconds = seconds
        self._started_at = time.monotonic()

    @property
    def position(self) -> tuple[int, int]:
        """What the servos read now."""
        elapsed = time.monotonic() - self._started_at
        done = 1 if elapsed >= self.move_seconds else elapsed / self.move_seconds
        yaw, pitch = self._origin
        return (
            round(yaw + (self.yaw - yaw) * done),
            round(pitch + (self.pitch - pitch) * done),
        )
