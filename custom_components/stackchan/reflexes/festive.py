"""Festive days, from the user's dates or a calendar."""

from typing import override

from homeassistant.const import STATE_ON
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, callback
from homeassistant.helpers.event import async_track_state_change_event

from ..body import Gesture
from ..robot import Face
from .reflex import Reflex

# Time for a robot that has just connected to get its face.
CELEBRATION_DELAY_SECONDS = 5.0


class Festive(Reflex[str | None]):
    """Holds the day's title, which may be empty, or None on an ordinary day."""

    _calendar: str | None = None
    _untrack: CALLBACK_TYPE | None = None

    @override
    async def async_start(self) -> None:
        self.on_stop(lambda: self._track(None))
        self.on_stop(self.robot.sight.presence.async_add_listener(self.reconsider))

    @override
    def reconsider(self) -> None:
        self._track(self.tuning.festive_calendar)
        self.publish(self._title())
        if not self._may_celebrate():
            self.cancel(self._celebrate)
        elif not self.is_due(self._celebrate):
            self.after(CELEBRATION_DELAY_SECONDS, self._celebrate)

    def _title(self) -> str | None:
        today, dates = self.reflexes.day.data.date, self.tuning.dates
        for year in (today.year, None):
            if (title := dates.get((year, today.month, today.day))) is not None:
                return title
        calendar = self.hass.states.get(self._calendar or "")
        if calendar is None or calendar.state != STATE_ON:
            return None
        return str(calendar.attributes.get("message", ""))

    def _may_celebrate(self) -> bool:
        sleep, policy = self.reflexes.sleep, self.body.policy
        return (
            self.data is not None
            and self.robot.data.reachable
            and policy.may_act_unprompted
            and not self.reflexes.motion.room_is_empty
            and not (policy.is_plain_toy or sleep.asleep or sleep.is_night)
        )

    def _celebrate(self) -> None:
        if not self.reflexes.day.is_first("celebration"):
            return
        self.body.express(Face.SURPRISED, then=Face.HAPPY)
        if self.reflexes.motion.allowed and not self.robot.conversation.busy:
            self.body.move(Gesture.HAPPY)

    def _track(self, calendar: str | None) -> None:
        if calendar == self._calendar:
            return
        if self._untrack is not None:
            self._untrack()
        self._calendar, self._untrack = calendar, None
        if calendar is not None:
            self._untrack = async_track_state_change_event(
                self.hass, calendar, self._calendar_changed
            )

    @callback
    def _calendar_changed(self, _event: Event[EventStateChangedData]) -> None:
        self.reconsider()
