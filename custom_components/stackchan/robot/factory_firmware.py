"""A robot on M5Stack's own firmware, connected only during a conversation."""

from collections.abc import Callable, Container
from typing import override

from .direct import DirectRobot
from .errors import RobotRefusedError
from .models import Face, Feature, Firmware, Pose, Ring, clamp
from .robot import COMMON_FEATURE_TOOLS, HEAD_TOOL

LED_TOOL = "self.robot.set_led_color"
MAX_LED_LEVEL = 168
MAX_REMINDER_SECONDS = 86_400
# Its speed is a spring's stiffness, from 100 to 1000.
STIFFNESS_PER_DEGREE_PER_SECOND = 2.5
# It has no surprised or embarrassed face, and shows unknown names as neutral.
EMOTIONS = {
    Face.IDLE: "neutral",
    Face.HAPPY: "happy",
    Face.THINKING: "doubtful",
    Face.SAD: "sad",
    Face.SURPRISED: "doubtful",
    Face.EMBARRASSED: "happy",
}


class FactoryRobot(DirectRobot):
    """While connected it is always listening or speaking, so we must hang up."""

    firmware = Firmware.FACTORY
    _feature_tools = COMMON_FEATURE_TOOLS | {Feature.FACE: None, Feature.LEDS: LED_TOOL}

    @override
    async def show_face(self, face: Face | None) -> None:
        self._link.send({"type": "llm", "emotion": EMOTIONS[face or Face.IDLE]})

    @override
    async def move_head(self, pose: Pose, degrees_per_second: int) -> None:
        speed = clamp(degrees_per_second * STIFFNESS_PER_DEGREE_PER_SECOND, 100, 1000)
        arguments = {"yaw": pose.yaw, "pitch": pose.pitch, "speed": speed}
        await self._link.mcp.call(HEAD_TOOL, arguments)

    @override
    async def set_leds(self, ring: Ring) -> None:
        levels = (round(level * MAX_LED_LEVEL / 255) for level in ring[0])
        arguments = dict(zip(("red", "green", "blue"), levels, strict=True))
        await self._link.mcp.call(LED_TOOL, arguments)

    async def create_reminder(self, seconds: int, message: str) -> None:
        """Have it chime later by itself, if it can count that far."""
        if 0 < seconds <= MAX_REMINDER_SECONDS:
            arguments = {"duration_seconds": seconds, "message": message}
            await self._link.mcp.call("self.robot.create_reminder", arguments)

    async def stop_reminders(self, messages: Container[str]) -> None:
        """Stop those with one of our messages. Its ids start over at each boot."""
        listed = await self._link.mcp.call("self.robot.get_reminders")
        for reminder in listed if isinstance(listed, list) else ():
            match reminder:
                case {"id": int(key), "message": str(message)} if message in messages:
                    await self._link.mcp.call("self.robot.stop_reminder", {"id": key})

    @override
    async def _open_microphone(self, may_open: Callable[[], bool]) -> None:
        raise RobotRefusedError("the factory firmware opens its microphone by itself")

    @override
    def _speech_stopped(self) -> None:
        self._about_to_listen = not self.listening
