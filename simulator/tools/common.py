"""The tools that both firmwares have."""

import asyncio
from functools import partial
from http import HTTPStatus

import av

from ..firmware.avatar import FRAME_BYTES, FRAME_HEIGHT, FRAME_WIDTH, Avatar
from ..firmware.core import Core
from ..hardware.camera import HEIGHT, WIDTH, encode_jpeg
from ..model import Json, State
from ..network import http
from ..network.ota import system_info
from .schema import Argument, Tool, ToolError

PERCENT = (0, 100)
MAX_PREVIEW_BYTES = 1 << 20


class CommonTools:
    """Status, settings, the camera, and the tools that a listing hides."""

    def __init__(self, core: Core, avatar: Avatar | None = None) -> None:
        self._core = core
        self._device = core.device
        self._avatar = avatar
        self._preview_seconds = 6 if core.device.is_factory else 5

    def tools(self) -> list[Tool]:
        """Return them in the order of the listing."""
        url = Argument("url", str)
        hidden = partial(Tool, hidden=True)
        screen = {"width": WIDTH, "height": HEIGHT, "monochrome": False}
        return [
            Tool("self.get_device_status", self._status),
            Tool(
                "self.audio_speaker.set_volume",
                partial(self._store, "volume"),
                Argument("volume", int, limits=PERCENT),
            ),
            Tool(
                "self.screen.set_brightness",
                partial(self._store, "brightness"),
                Argument("brightness", int, limits=PERCENT),
            ),
            Tool("self.screen.set_theme", self._set_theme, Argument("theme", str)),
            Tool("self.camera.take_photo", self._take_photo, Argument("question", str)),
            hidden("self.get_system_info", partial(system_info, self._device)),
            hidden("self.screen.get_info", lambda: screen),
            hidden(
                "self.screen.snapshot",
                self._snapshot,
                url,
                Argument("quality", int, 80, (1, 100)),
            ),
            hidden("self.screen.preview_image", self._preview_image, url),
            hidden("self.reboot", self._reboot),
            hidden("self.upgrade_firmware", partial(self._replace, "firmware"), url),
            hidden(
                "self.assets.set_download_url", partial(self._replace, "assets"), url
            ),
        ]

    def _status(self) -> Json:
        flash = self._device.flash
        return {
            "audio_speaker": {"volume": flash.volume},
            "screen": {"brightness": flash.brightness, "theme": flash.theme},
            "battery": {"level": self._device.battery_level, "charging": True},
            "network": {"type": "wifi", "ssid": "virtual", "signal": "strong"},
        }

    def _store(self, key: str, value: object) -> bool:
        self._device.flash.write(key, value)
        return True

    def _set_theme(self, theme: str) -> bool:
        return theme in {"light", "dark"} and self._store("theme", theme)

    async def _take_photo(self, question: str) -> str:
        core, device = self._core, self._device
        stalled = core.referee.blame("a photo while listening stalled the microphone")
        # Factory firmware listens whenever it is not speaking, so only words count.
        missed = not device.is_factory or device.room.seconds_until_quiet > 0
        if core.state is State.LISTENING and missed and stalled:
            core.records.fault(stalled)
        if (jpeg := device.camera_jpeg) is None:
            jpeg = device.scene.photograph(*core.head.position)
        if not jpeg:
            raise ToolError("Failed to capture photo")
        if device.is_factory:
            core.records.sounds.append("shutter")
            device.speaker.reset("a photo silenced the speaker")
        core.screen.show_preview(jpeg, self._preview_seconds)
        if not core.mcp.photo_url:
            core.records.fault("a photo was taken with no address to upload it to")
            raise ToolError("Image explain URL or token is not set")
        await asyncio.sleep(device.timings.photo_seconds + device.scene.photo_delay)
        headers = device.identity
        if core.mcp.photo_token:
            headers["Authorization"] = f"Bearer {core.mcp.photo_token}"
        return await self._upload(core.mcp.photo_url, headers, jpeg, question)

    async def _upload(
        self, url: str, headers: dict[str, str], jpeg: bytes, question: str | None
    ) -> str:
        try:
            status, text = await http.upload(self._device, url, headers, jpeg, question)
        except http.HttpError as error:
            self._core.records.fault(f"a photo upload failed: {error}")
            raise ToolError("Failed to connect to explain URL") from error
        if status != HTTPStatus.OK:
            self._core.records.fault(f"a photo upload was answered with {status}")
            raise ToolError("Failed to upload photo")
        return text

    async def _snapshot(self, url: str, _quality: int) -> bool:
        """Upload the avatar's frame, or black: text is not rendered here."""
        avatar, frame = self._avatar, bytes(FRAME_BYTES)
        if avatar and avatar.set and (index := avatar.frame) is not None:
            frame = avatar.set.data[index * FRAME_BYTES :][:FRAME_BYTES]
        picture = av.VideoFrame(FRAME_WIDTH, FRAME_HEIGHT, "rgb565le")
        picture.planes[0].update(frame)
        await self._upload(url, {}, encode_jpeg(picture), None)
        return True

    async def _preview_image(self, url: str) -> bool:
        try:
            async with http.request(self._device, "GET", url, {}) as response:
                size = response.content_length or 0
                if response.status != HTTPStatus.OK or not 0 < size < MAX_PREVIEW_BYTES:
                    raise ToolError("Failed to download image")
                picture = await response.read()
        except http.HttpError as error:
            raise ToolError("Failed to open URL") from error
        self._core.screen.show_preview(picture, self._preview_seconds)
        return True

    def _reboot(self) -> bool:
        self._core.loop.post(self._core.restart)
        return True

    def _replace(self, part: str, _url: str) -> bool:
        self._core.records.fault(f"a tool call would have replaced the {part}")
        return True
