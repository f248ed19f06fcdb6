"""M5Stack's own firmware: connected only during a conversation."""

from typing import override

from ..hardware.device import Device
from ..hardware.head import Head
from ..hardware.leds import DARK
from ..model import Json, State
from ..network.ota import numbers
from ..tasks import Slot
from ..tools.common import CommonTools
from ..tools.factory import FactoryTools
from .core import Core

WAKE_WORD = "Hi, StackChan"
FIRST_VERSION_WITHOUT_WAKE_WORD_AUDIO = [1, 3, 0]
EMOTIONS = {"happy", "angry", "sad", "doubtful", "sleepy"}
SYNONYMS = {"laughing": "happy", "crying": "sad"}
STATUS_COLOURS = {State.LISTENING: (0, 50, 0), State.SPEAKING: (0, 0, 50)}


class FactoryFirmware(Core):
    """Always listens in `auto` mode, and never ends a conversation by itself."""

    def __init__(self, device: Device) -> None:
        super().__init__(device, Head(0, 0))
        self._petted = Slot(self.tasks)
        self._uses_mqtt = False
        self.mcp.add(CommonTools(self).tools() + FactoryTools(self).tools())

    @property
    @override
    def face(self) -> str:
        return "happy" if self._petted.busy else self.screen.emotion

    @override
    def on_touch(self, duration_ms: int) -> None:
        self._petted.after(self.timings.touch_reset_seconds, lambda: None)

    @override
    def on_message(self, message: Json) -> None:
        if message["type"] in {"listen", "avatar_set_fetch"}:
            self.records.fault(f"factory firmware ignores {message['type']} messages")
        else:
            super().on_message(message)

    @override
    async def _started(self, ota_reply: Json | None) -> None:
        if not self.device.flash.addresses["ota_url"]:
            return
        if ota_reply is None:
            self._uses_mqtt = True
        elif "mqtt" in ota_reply or "websocket" not in ota_reply:
            self._uses_mqtt = True
            self.records.fault("the OTA reply made the robot choose MQTT")

    @override
    async def _reach_server(self) -> bool:
        return not self._uses_mqtt and await super()._reach_server()

    @override
    async def _on_tap(self) -> None:
        if self.state is State.LISTENING:
            self.link.close()
        elif self.state is State.SPEAKING:
            self._abort()
        elif self.state is State.IDLE and await self._reach_server():
            await self._listen("auto", pop=False)

    @override
    async def _on_wake_word(self, pcm: bytes) -> None:
        if self.state is State.SPEAKING:
            await self._interrupt_by_wake_word()
        elif self.state is State.IDLE and await self._reach_server():
            if numbers(self.device.version) < FIRST_VERSION_WITHOUT_WAKE_WORD_AUDIO:
                self._report_wake_word(pcm, WAKE_WORD)
            await self._listen("auto", pop=True)

    @override
    async def _on_tts_stop(self) -> None:
        if self.state is State.SPEAKING:
            await self._listen("auto", pop=False)

    @override
    def _entered(self, state: State) -> None:
        self.leds.set(0, STATUS_COLOURS.get(state, DARK))

    @override
    def _show_emotion(self, emotion: str) -> None:
        emotion = SYNONYMS.get(emotion, emotion)
        self.screen.emotion = emotion if emotion in EMOTIONS else "neutral"
