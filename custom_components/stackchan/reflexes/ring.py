"""What the ring shows when the user has set no light."""

from dataclasses import replace
from typing import override

from ..body import Activity, Light, Priority
from ..body.leds import fade
from ..robot import DARK_RING, Face
from .reflex import Reflex

OWNER = "reflexes"


class RingReflex(Reflex[None]):
    """Picks the one thing that matters most, and fades to its light."""

    _face: Face | None = None
    _light: Light | None = None

    @override
    async def async_start(self) -> None:
        self.on_stop(self.body.face.watch(self._face_changed))
        self.body.on_activity = self.reconsider

    @override
    def reconsider(self) -> None:
        # A factory robot can hang up at any moment, and its ring would stay lit.
        if not self.robot.profile.firmware.stays_connected:
            return
        lights = (self.tuning.lights.get(name or "") for name in self._reasons())
        light = next(filter(None, lights), None)
        if light and self.reflexes.sleep.is_night:
            dimmed = round(light.brightness * self.tuning.night_dimming)
            light = replace(light, brightness=dimmed) if dimmed else None
        if light == self._light:
            return
        self._light, leds = light, self.body.leds
        steps = light.cycle() if light else [(DARK_RING, 0.0)]
        showing = leds.claimed(OWNER) or DARK_RING
        leds.play(
            OWNER,
            Priority.BACKGROUND,
            steps,
            repeat=light is not None,
            lead_in=fade(showing, steps[0][0], self.tuning.led_fade),
        )

    def _reasons(self) -> list[str | None]:
        """Return names from the LED table, the most urgent first."""
        reflexes, policy, activity = self.reflexes, self.body.policy, self.body.activity
        unprompted = policy.may_act_unprompted
        glows = unprompted and not reflexes.sleep.asleep
        celebrates = reflexes.festive.data is not None and not policy.is_plain_toy
        return [
            "timer" if reflexes.alarm.data else None,
            activity if activity is Activity.LISTENING else None,
            "failed" if unprompted and reflexes.jobs.is_flashing else None,
            self._face,
            activity,
            reflexes.jobs.data.state
            if unprompted and reflexes.jobs.data.jobs
            else None,
            "festive" if glows and celebrates else None,
            "idle" if glows and self.robot.data.settings.ember else None,
        ]

    def _face_changed(
        self, _owner: str | None, priority: Priority, face: Face | None
    ) -> None:
        # A resting face may last for days.
        passing = priority > Priority.USER and face is not Face.IDLE
        self._face = face if passing else None
        self.reconsider()
