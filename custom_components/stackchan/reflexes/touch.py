"""Telling a pat from a stroke, and answering either."""

import math

from homeassistant.helpers.dispatcher import async_dispatcher_send

from ..body import Gesture
from ..robot import Face, Touched
from ..signals import Touch, TouchKind
from .reflex import Reflex
from .sleep import STARTLE_SECONDS

# The firmware's debounce stretches the briefest touch past its own limit for a tap.
MAX_PAT_MS = 800


class TouchReflex(Reflex[None]):
    """The face answers at once, and the head when the firmware's own swing is over."""

    _patted_at = -math.inf
    _moved_at = -math.inf
    _gesture = Gesture.HAPPY

    def feel(self, touched: Touched) -> None:
        """Take a touch that has just ended."""
        kind, reflexes = self._classify(touched.duration_ms), self.reflexes
        startled, ringing = reflexes.sleep.asleep, reflexes.alarm.data
        reflexes.sleep.wake()
        policy = self.body.policy
        if policy.may_act_unprompted and not policy.is_plain_toy:
            self._react(kind, touched.swing_seconds, startled=startled)
        if ringing:
            reflexes.alarm.answer()
        else:
            reflexes.morning.glance()
        touch = Touch(kind, touched.duration_ms)
        async_dispatcher_send(self.hass, self.robot.signals.touch, touch)

    def _classify(self, duration_ms: int) -> TouchKind:
        now = self.hass.loop.time()
        if duration_ms >= MAX_PAT_MS:
            kind = TouchKind.STROKE
        elif now - self._patted_at <= self.tuning.double_pat_seconds:
            kind = TouchKind.DOUBLE_PAT
        else:
            kind = TouchKind.PAT
        self._patted_at = now if kind is TouchKind.PAT else -math.inf
        return kind

    def _react(self, kind: TouchKind, swing_seconds: float, *, startled: bool) -> None:
        blushes = kind is TouchKind.STROKE or self.reflexes.festive.data is not None
        face = Face.EMBARRASSED if blushes else Face.HAPPY
        if startled or kind is TouchKind.DOUBLE_PAT:
            self.body.express(Face.SURPRISED, STARTLE_SECONDS, then=face)
        else:
            self.body.express(face)
        self.body.face.forget()  # The firmware has just shown a face of its own.
        # Within the cooldown, a touch only makes the face last.
        now = self.hass.loop.time()
        if now - self._moved_at >= self.tuning.touch_cooldown_seconds:
            self._moved_at = now
            self._gesture = Gesture.SHY if blushes else Gesture.HAPPY
        elif not self.is_due(self._move):
            return
        self.after(swing_seconds, self._move)

    def _move(self) -> None:
        motion = self.reflexes.motion
        if motion.may_react and not motion.is_paused:
            self.body.move(self._gesture)
