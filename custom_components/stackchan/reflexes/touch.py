"""Telling a pat from a stroke."""

import math

from homeassistant.helpers.dispatcher import async_dispatcher_send

from ..layer import Layer
from ..signals import Touch, TouchKind

# The firmware's debounce stretches the briefest touch past its own limit for a tap.
MAX_PAT_MS = 800
DOUBLE_PAT_SECONDS = 2.5


class TouchReflex(Layer[None]):
    """Classifies each touch."""

    _patted_at = -math.inf

    def feel(self, duration_ms: int) -> None:
        """Take a touch that has just ended."""
        now = self.hass.loop.time()
        if duration_ms >= MAX_PAT_MS:
            kind = TouchKind.STROKE
        elif now - self._patted_at <= DOUBLE_PAT_SECONDS:
            kind = TouchKind.DOUBLE_PAT
        else:
            kind = TouchKind.PAT
        self._patted_at = now if kind is TouchKind.PAT else -math.inf
        touch = Touch(kind, duration_ms)
        async_dispatcher_send(self.hass, self.robot.signals.touch, touch)
