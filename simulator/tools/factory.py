"""The tools that only the factory firmware has."""

import asyncio
import itertools

from ..firmware.core import Core
from ..model import Json
from ..tasks import Slot
from .schema import Argument, Tool, ToolError

STAY_PUT = -9999
MAX_YAW = 128
MAX_REMINDERS = 100


class FactoryTools:
    """The head, one colour for all LEDs, and reminders."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._ids = itertools.count(1)
        self._reminders: dict[int, tuple[Json, Slot]] = {}

    def tools(self) -> list[Tool]:
        """Return them in the order of the listing."""
        return [
            Tool("self.robot.get_head_angles", self._get_head),
            Tool(
                "self.robot.set_head_angles",
                self._set_head,
                Argument("yaw", int, STAY_PUT, (STAY_PUT, MAX_YAW)),
                Argument("pitch", int, STAY_PUT, (STAY_PUT, 90)),
                Argument("speed", int, 150, (100, 1000)),
            ),
            Tool(
                "self.robot.set_led_color",
                self._set_leds,
                *(
                    Argument(name, int, 0, (0, 168))
                    for name in ("red", "green", "blue")
                ),
            ),
            Tool(
                "self.robot.create_reminder",
                self._create_reminder,
                Argument("duration_seconds", int, 60, (1, 86_400)),
                Argument("message", str, "Time's up!"),
                Argument("repeat", bool, default=False),
            ),
            Tool(
                "self.robot.get_reminders",
                lambda: [reminder for reminder, _ in self._reminders.values()],
            ),
            Tool("self.robot.stop_reminder", self._stop_reminder, Argument("id", int)),
        ]

    def _get_head(self) -> Json:
        yaw, pitch = self._core.head.position
        return {"yaw": yaw, "pitch": pitch}

    def _set_head(self, yaw: int, pitch: int, stiffness: int) -> bool:
        head = self._core.head
        head.move(
            head.yaw if yaw == STAY_PUT else max(yaw, -MAX_YAW),
            head.pitch if pitch == STAY_PUT else max(pitch, 0),
            # A spring settles in a time that does not depend on the distance.
            seconds=8 / stiffness**0.5,
        )
        return True

    def _set_leds(self, red: int, green: int, blue: int) -> bool:
        self._core.leds.fill((red, green, blue))
        return True

    def _create_reminder(self, seconds: int, message: str, repeat: object) -> int:
        if len(self._reminders) >= MAX_REMINDERS:
            raise ToolError("Too many reminders")
        number, timer = next(self._ids), Slot(self._core.tasks)
        reminder = {"id": number, "duration_ms": seconds * 1000}
        self._reminders[number] = (
            reminder | {"message": message, "repeat": repeat},
            timer,
        )

        async def remind() -> None:
            while number in self._reminders:
                await asyncio.sleep(seconds)
                self._core.records.sounds.append("chime")
                self._core.screen.write(message)
                if not repeat:
                    del self._reminders[number]

        timer.start(remind())
        return number

    def _stop_reminder(self, number: int) -> bool:
        if entry := self._reminders.pop(number, None):
            entry[1].cancel()
        return True
