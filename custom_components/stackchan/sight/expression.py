"""How the nearest household member's face differs from their own baseline."""

from dataclasses import dataclass
from typing import override

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from ..layer import Layer
from .brain import translated_errors, vision_client
from .lens import Frame

UNUSUAL_Z = 2.5
# Without a fresh reading for this long, the last one no longer holds.
STALE_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Reading:
    """`unusual` is the channel that stands out, with its z-score when it began to."""

    warmed_up: bool = False
    person: str | None = None
    unusual: str | None = None
    z_score: float | None = None


class ExpressionBaseline(Layer[Reading]):
    """Takes no photo of its own, and changes no behaviour."""

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.policy, self._reconsider)
        self.on_stop(self.robot.config_entry.add_update_listener(self._options_changed))

    def take(self, frame: Frame) -> None:
        """Publish a reading only when another channel, or none, stands out."""
        face = next((each for each in frame.sighting.faces if each.expression), None)
        if face is None or face.expression is None or self.robot.body.policy.has_guest:
            return
        self.after(STALE_SECONDS, self._withdraw)
        scores = face.expression.z or {}
        channel = max(scores, key=scores.__getitem__, default=None)
        if channel is None or scores[channel] < UNUSUAL_Z:
            self.publish(Reading(warmed_up=bool(scores)))
        elif (face.name, channel) != (self.data.person, self.data.unusual):
            z_score = round(scores[channel], 1)
            self.publish(Reading(bool(scores), face.name, channel, z_score))

    async def async_reset(self) -> None:
        """Start everyone's baseline afresh."""
        with translated_errors():
            await vision_client(self.hass).reset_baselines()
        self.publish(Reading())

    async def _options_changed(self, _hass: HomeAssistant, _entry: ConfigEntry) -> None:
        self.async_set_updated_data(Reading(self.data.warmed_up))

    def _reconsider(self) -> None:
        if self.robot.body.policy.has_guest:
            self._withdraw()

    def _withdraw(self) -> None:
        self.publish(Reading(self.data.warmed_up))
