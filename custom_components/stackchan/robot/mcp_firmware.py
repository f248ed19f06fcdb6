"""A robot on the stackchan-mcp firmware, which stays connected."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import override

from yarl import URL

from .avatar_loader import AvatarLoader
from .caption_tool import CaptionTool
from .errors import RobotRefusedError
from .events import SWING_SECONDS, Output, Touched
from .imu_tool import acceleration, find_imu_tool
from .link import Link
from .lips import SEQUENCE_TOOL, Lips
from .mcp import ToolSchemas
from .models import Face, Feature, Firmware, Pose, Ring
from .protocol import AvatarLoaded, Message
from .robot import COMMON_FEATURE_TOOLS, HEAD_TOOL, Robot
from .transfers import Transfers

FACE_TOOL = "self.display.set_avatar"
BLINK_TOOL = "self.display.set_blink"
ALL_LEDS_TOOL = "self.led.set_all"
EACH_LED_TOOL = "self.led.set_many"
# Three seconds after a touch the firmware resets the face. We undo that at once, so
# that it hardly shows, and once more in case its timer was late.
FACE_RESET_SECONDS = (3.01, 3.3)


class McpRobot(Robot):
    """Once it has listened it ignores its wake word, until it reconnects.

    So it too needs hanging up on after a conversation, and then comes back by itself.
    """

    firmware = Firmware.MCP
    _feature_tools = COMMON_FEATURE_TOOLS | {
        Feature.FACE: FACE_TOOL,
        Feature.LEDS: ALL_LEDS_TOOL,
        Feature.SINGLE_LEDS: EACH_LED_TOOL,
        Feature.TOUCH: "self.touch.get_touch_state",
    }

    def __init__(
        self, link: Link, version: str, tools: ToolSchemas, origin: URL
    ) -> None:
        self._caption_tool = CaptionTool.find(tools)
        self.avatar = AvatarLoader(
            link, lambda: self._origin, lambda: self._overwritten(Output.FACE)
        )
        self._imu_tool = find_imu_tool(tools)
        self._lips = Lips(link.mcp)
        self._going_idle = False
        self._touch_timers: list[asyncio.TimerHandle] = []
        super().__init__(link, version, tools, origin)

    @property
    @override
    def avatar_hides_captions(self) -> bool:
        return self._caption_tool is None

    @override
    async def prepare(self, transfers: Transfers) -> None:
        with suppress(RobotRefusedError):
            # Its idle radio adds up to 800 ms to every message.
            await self._call_if_listed("self.wifi.set_power_save", mode="none")
        if url := await self.connected_url():
            self._origin = url.with_scheme(url.scheme.replace("ws", "http")).origin()
        await super().prepare(transfers)

    @override
    def close(self) -> None:
        self._cancel_touch_timers()
        super().close()

    async def connected_url(self) -> URL | None:
        """Return the address by which it reached us, which we cannot always see."""
        with suppress(RobotRefusedError, ValueError):
            match await self._call_if_listed("self.gateway_config.get"):
                case {"connected_url": str(url)} if URL(url).host:
                    return URL(url)
        return None

    async def set_gateway(self, **settings: str) -> None:
        """Store a `url`, `fallback_url` or `token` for its next connection."""
        await self._link.mcp.call("self.gateway_config.set", settings)

    async def set_blinking(self, *, enabled: bool) -> None:
        """Start or stop blinking, which is off after a boot or an avatar load."""
        await self._call_if_listed(BLINK_TOOL, enabled=enabled)

    async def read_acceleration(self) -> float:
        """Return how hard it is being moved, gravity included, in its own unit."""
        return acceleration(await self._call_if_listed(self._imu_tool or ""))

    @override
    async def stop_listening(self) -> None:
        await self._await_own_listening()
        await super().stop_listening()
        if self.listening:
            self._listening.clear()
            self._link.send({"type": "listen", "state": "stop"})
            await self._catch_up()  # Its echo must not close a later recording.

    @override
    async def show_caption(self, text: str, seconds: float) -> None:
        if self._caption_tool is None:
            if text and self._going_idle:  # Entering idle clears the firmware's label.
                self._going_idle = False
                await self._catch_up()
            await super().show_caption(text, seconds)
        elif text:  # The tool's captions fade by themselves.
            arguments = self._caption_tool.arguments(text, seconds)
            await self._link.mcp.call(self._caption_tool.name, arguments)

    @override
    async def show_face(self, face: Face | None) -> None:
        await self._link.mcp.call(FACE_TOOL, {"face": face or "off"})
        self._lips.repeat()

    @override
    async def move_head(self, pose: Pose, degrees_per_second: int) -> None:
        # An axis that is left out goes to zero.
        arguments = {"yaw": pose.yaw, "pitch": pose.pitch}
        await self._link.mcp.call(
            HEAD_TOOL, arguments | {"speed_dps": degrees_per_second}
        )

    @override
    async def set_leds(self, ring: Ring) -> None:
        if len(set(ring)) > 1 and EACH_LED_TOOL in self._tools:
            await self._link.mcp.call(EACH_LED_TOOL, {"colors": json.dumps(ring)})
        else:
            color = dict(zip("rgb", ring[0], strict=True))
            await self._link.mcp.call(ALL_LEDS_TOOL, color)

    @override
    async def _open_microphone(self, may_open: Callable[[], bool]) -> None:
        # Opening it empties the queue, and counts as an interruption while speaking.
        await self._playback.finished()
        await self._catch_up()
        if not may_open():
            raise RobotRefusedError("the microphone must stay shut")
        if not self.listening:
            self._about_to_listen = True
            self._link.send({"type": "listen", "state": "start", "mode": "manual"})

    @override
    async def _voice(self, frames: AsyncIterator[bytes]) -> None:
        if SEQUENCE_TOOL not in self._tools:
            await super()._voice(frames)
            return
        moving = asyncio.create_task(self._lips.move(), eager_start=True)
        try:
            await self._playback.play(frames, self._lips.add)
            await self._playback.finished()
        finally:
            moving.cancel()

    @override
    def _features(self, tools: ToolSchemas) -> frozenset[Feature]:
        return super()._features(tools) | ({Feature.IMU} if self._imu_tool else set())

    @override
    def _speech_stopped(self) -> None:
        self._going_idle = True
        # A layered set keeps showing its closed-mouth frame.
        self._overwritten(Output.FACE, Output.CAPTION)

    @override
    def _handle(self, message: Message) -> None:
        if isinstance(message, AvatarLoaded):
            self.avatar.take(message)
        elif isinstance(message, Touched) and self._listener is not None:
            self._cancel_touch_timers()
            resets = [(seconds, Output.FACE) for seconds in FACE_RESET_SECONDS]
            # A swing from an earlier touch may not be over either.
            resets.append((SWING_SECONDS, Output.HEAD))
            self._touch_timers = [
                asyncio.get_running_loop().call_later(
                    seconds, self._overwritten, output
                )
                for seconds, output in resets
            ]
        super()._handle(message)

    def _cancel_touch_timers(self) -> None:
        for timer in self._touch_timers:
            timer.cancel()

    async def _call_if_listed(self, tool: str, **arguments: object) -> object:
        return (
            await self._link.mcp.call(tool, arguments) if tool in self._tools else None
        )
