"""A robot on the stackchan-mcp firmware, which stays connected."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import override

from yarl import URL

from .avatar_loader import AvatarLoader
from .caption_tool import CaptionTool
from .direct import DirectRobot
from .errors import RobotRefusedError
from .events import Output
from .imu_tool import acceleration, find_imu_tool
from .link import Link
from .mcp import ToolSchemas
from .mcp_body import McpBody
from .models import Feature, Firmware
from .protocol import AvatarLoaded, Message
from .transfers import Transfers


class McpRobot(McpBody, DirectRobot):
    """Once it has listened it ignores its wake word, until it reconnects.

    So it too needs hanging up on after a conversation, and then comes back by itself.
    """

    firmware = Firmware.MCP

    def __init__(
        self, link: Link, version: str, tools: ToolSchemas, origin: URL
    ) -> None:
        self._caption_tool = CaptionTool.find(tools)
        self.avatar = AvatarLoader(
            link, lambda: self._origin, lambda: self._overwritten(Output.FACE)
        )
        self._imu_tool = find_imu_tool(tools)
        self._going_idle = False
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

    async def set_gateway(self, **settings: str) -> None:
        """Store a `url`, `fallback_url` or `token` for its next connection."""
        await self._link.mcp.call("self.gateway_config.set", settings)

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
        with self._moving_lips() as on_frame:
            await self._playback.play(frames, on_frame)
            await self._playback.finished()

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
        super()._handle(message)
