"""The socket that keeps a page in step with the robot."""

import asyncio
from collections import deque
from contextlib import suppress

from aiohttp import WSMsgType, web

from ..model import Json
from ..robot import VirtualRobot
from .visitor import Visitor

REFRESH_SECONDS = 1 / 30
HEARTBEAT_SECONDS = 30
MAX_MESSAGE_BYTES = 256 << 10
MAX_UNSENT_FRAMES = 20
# The first byte of a message from the page says what the rest is.
MICROPHONE, CAMERA = b"M", b"C"


def describe(robot: VirtualRobot, visitor: Visitor) -> Json:
    """Return all that the page draws."""
    screen, avatar = robot.core.screen, robot.avatar
    return {
        "firmware": robot.firmware,
        "state": robot.state,
        "connected": robot.connected,
        "microphone_open": robot.microphone_open,
        "face": robot.face,
        "emotion": screen.emotion,
        "caption": robot.caption,
        "pairing_code": robot.pairing_code,
        "has_avatar": robot.avatar_set is not None,
        "avatar_checksum": robot.avatar_set and robot.avatar_set.checksum,
        "avatar_frame": avatar and avatar.frame,
        "has_preview": screen.preview is not None and not screen.covered,
        "leds": robot.leds,
        "yaw": robot.yaw,
        "pitch": robot.pitch,
        "move_seconds": robot.core.head.move_seconds,
        "volume": robot.volume,
        "brightness": robot.brightness,
        "theme": robot.device.flash.theme,
        "battery_level": robot.battery_level,
        "bearings": [person.bearing for person in robot.scene.people],
        "can_shake": robot.device.imu_tool and not robot.device.is_factory,
        "can_type": visitor.brain is not None,
        "faults": robot.faults[-10:],
    }


class LivePage:
    """One open page: state and sound go out, microphone and webcam come in."""

    def __init__(self, robot: VirtualRobot, visitor: Visitor) -> None:
        self._robot = robot
        self._visitor = visitor
        self._unsent: deque[bytes] = deque(maxlen=MAX_UNSENT_FRAMES)
        self._lent_picture: bytes | None = None
        self.socket = web.WebSocketResponse(
            max_msg_size=MAX_MESSAGE_BYTES, heartbeat=HEARTBEAT_SECONDS, compress=False
        )

    async def serve(self, request: web.Request) -> None:
        """Run until the page goes."""
        await self.socket.prepare(request)
        self._robot.speaker.listeners.add(self._unsent.append)
        try:
            async with asyncio.TaskGroup() as tasks:
                pushing = tasks.create_task(self._push())
                await self._receive()
                pushing.cancel()
        finally:
            self._robot.speaker.listeners.remove(self._unsent.append)
            self._lend(b"")

    async def _receive(self) -> None:
        async for message in self.socket:
            data = message.data if message.type is WSMsgType.BINARY else b""
            kind, body = data[:1], data[1:]
            if kind == CAMERA:
                self._lend(body)
            elif kind == MICROPHONE and len(body) % 2 == 0:
                self._visitor.speak_live(body)
            else:
                await self.socket.close(message=b"expected microphone or camera data")

    def _lend(self, jpeg: bytes) -> None:
        """Put a webcam's picture before the camera, or with no bytes take it back."""
        if jpeg:
            self._robot.camera_jpeg = self._lent_picture = jpeg
        elif self._robot.camera_jpeg is self._lent_picture:
            self._robot.camera_jpeg = None

    async def _push(self) -> None:
        records, shown = self._robot.device.records, None
        _, caption_mark = records.captions.since(0)
        _, sound_mark = records.sounds.since(0)
        with suppress(ConnectionError):
            while True:
                state = describe(self._robot, self._visitor)
                captions, caption_mark = records.captions.since(caption_mark)
                sounds, sound_mark = records.sounds.since(sound_mark)
                if state != shown or captions or sounds:
                    shown = state
                    await self.socket.send_json(
                        {"robot": state, "captions": captions, "sounds": sounds}
                    )
                while self._unsent:
                    await self.socket.send_bytes(self._unsent.popleft())
                await asyncio.sleep(REFRESH_SECONDS)
