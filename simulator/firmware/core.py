"""What both firmwares inherit from xiaozhi-esp32: one boot's worth of behaviour."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial

from ..hardware.device import Device
from ..hardware.head import Head
from ..hardware.leds import Leds
from ..hardware.screen import Screen
from ..model import Json, Restart, State
from ..network import ota
from ..network.link import Link
from ..tasks import Tasks
from ..tools.server import McpServer
from .main_loop import MainLoop
from .referee import Referee
from .uplink import Uplink

OTA_ATTEMPTS = 10
VOLUME_AFTER_MUTE = 10


class Core(ABC):
    """The state machine and the server's messages. All of it is lost at a reboot."""

    def __init__(self, device: Device, head: Head) -> None:
        self.device = device
        self.records = device.records
        self.timings = device.timings
        self.head = head
        self.state = State.OFF
        self.tasks = Tasks()
        self.loop = MainLoop(self.records)
        self.leds = Leds()
        self.screen = Screen(self.records, self.tasks)
        self.link = Link(device, self.tasks, self)
        self.uplink = Uplink(device, self.tasks, self.loop, self.link)
        self.referee = Referee(device, self.tasks)
        self.mcp = McpServer(device, self.loop, self.link)
        self._impatient = asyncio.Event()

    @property
    @abstractmethod
    def face(self) -> str:
        """The name of the face on the screen."""

    @abstractmethod
    def on_touch(self, duration_ms: int) -> None:
        """React to a hand leaving the head."""

    @abstractmethod
    async def _started(self, ota_reply: Json | None) -> None:
        """Carry on after the OTA check."""

    @abstractmethod
    async def _on_tap(self) -> None: ...

    @abstractmethod
    async def _on_wake_word(self, pcm: bytes) -> None: ...

    @abstractmethod
    async def _on_tts_stop(self) -> None: ...

    async def run(self, checked: asyncio.Event) -> None:
        """Boot and run; `checked` is set after the first OTA attempt."""
        self.device.flash.volume = self.device.flash.volume or VOLUME_AFTER_MUTE
        self.state = State.ACTIVATING
        speaker = self.device.speaker
        try:
            await self.tasks.run(self.loop.run(), speaker.run(), self._boot(checked))
        finally:
            self.link.close()

    def tap(self) -> None:
        """Take a tap on the screen."""
        if self.state is State.ACTIVATING:
            self._impatient.set()
        else:
            self.loop.post(self._on_tap)

    def wake(self, pcm: bytes) -> None:
        """Take the wake word."""
        self.loop.post(partial(self._on_wake_word, pcm))

    def on_audio(self, packet: bytes) -> None:
        """Play a packet, but only while speaking."""
        if self.state is State.SPEAKING:
            self.device.speaker.receive(packet)
        else:
            fault = self.referee.blame("they arrived while the robot was not speaking")
            self.device.speaker.refuse(fault)

    def on_closed(self) -> None:
        """Go idle; queued audio plays on."""
        self.referee.speech_ended()
        self.loop.post(lambda: None if self.link.connected else self._enter(State.IDLE))

    def on_message(self, message: Json) -> None:
        """Handle at once what the firmware does, and post the rest."""
        match message:
            case {"type": "mcp", "payload": dict(payload)}:
                self.mcp.handle(payload)
            case {"type": "tts", "state": str()}:
                self._on_tts(message)
            case {"type": "tts"}:
                self.records.crash("a tts message had no state")
            case {"type": "llm", "emotion": str(emotion)}:
                self.loop.post(partial(self._show_emotion, emotion))
            case {
                "type": "alert",
                "status": str(),
                "message": str(text),
                "emotion": str(emotion),
            }:
                self.alert(text, emotion)
            case {"type": "alert"}:
                self.records.fault("an alert lacked its status, message or emotion")
            case {"type": "system", "command": "reboot"}:
                self.loop.post(self.restart)

    def alert(self, text: str, emotion: str) -> None:
        """Show a message, with a sound."""
        self._show_emotion(emotion)
        self.screen.write(text, "alert")
        self.records.sounds.append("alert")

    def restart(self) -> None:
        """Reboot, from one of the firmware's own tasks."""
        raise Restart

    async def _boot(self, checked: asyncio.Event) -> None:
        # With no address a real robot would ask its vendor.
        has_address = self.device.flash.addresses["ota_url"]
        reply = await self._check_in(checked) if has_address else {}
        self._enter(State.IDLE)
        checked.set()
        await self._started(reply)

    async def _check_in(self, checked: asyncio.Event) -> Json | None:
        failures = 0
        while failures < OTA_ATTEMPTS:
            try:
                reply = await ota.check(self.device)
            except ota.OtaError as error:
                url = self.device.flash.addresses["ota_url"]
                self.alert(f"Update check failed ({error}): {url}", "sad")
                delay = self.timings.ota_retry_seconds * 2**failures
                failures += 1
            else:
                if "activation" not in reply:
                    return reply
                self.records.fault("the OTA reply held the robot in activation")
                delay = self.timings.activation_seconds
                self._impatient.clear()
            checked.set()
            if failures < OTA_ATTEMPTS:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._impatient.wait(), delay)
        return None

    def _on_tts(self, message: Json) -> None:
        match message:
            case {"state": "start"}:
                if self.mcp.is_pending("self.camera.take_photo"):
                    self.records.fault("a photo held up tts start")
                self.referee.speech_started()
                self.loop.post(self._on_tts_start)
            case {"state": "stop"}:
                self.referee.speech_ended()
                self.loop.post(self._on_tts_stop)
            case {"state": "sentence_start", "text": str(text)}:
                self.loop.post(partial(self.screen.write, text))

    async def _on_tts_start(self) -> None:
        await asyncio.sleep(self.timings.tts_start_seconds)
        if self.state in {State.IDLE, State.LISTENING} and self.link.connected:
            self._enter(State.SPEAKING)
            self.device.speaker.reset("tts start cut off the speech before it")

    def _show_emotion(self, emotion: str) -> None:
        self.screen.emotion = emotion

    def _enter(self, state: State) -> None:
        if state is self.state:
            return
        self.records.trace(f"== {state}")
        self.state = state
        self.uplink.close()
        self.referee.entered(state)
        if state is not State.SPEAKING:
            self.screen.emotion = "neutral"
        if state in {State.IDLE, State.CONNECTING}:
            self.screen.write("")
        self._entered(state)

    @abstractmethod
    def _entered(self, state: State) -> None: ...

    async def _reach_server(self) -> bool:
        """Connect for a person who wants to talk, and tell them of a failure."""
        if self.link.connected:
            return True
        self._enter(State.CONNECTING)
        greeted = await self.link.connect()
        if not self.link.connected:
            self._enter(State.IDLE)
        if not greeted:
            self.alert("Cannot reach the server", "sad")
        return self.link.connected

    async def _listen(self, mode: str, *, pop: bool, fault: str | None = None) -> None:
        """Open the microphone: `auto` lets queued speech end, `manual` cuts it off."""
        self._enter(State.LISTENING)
        if mode == "auto":
            await self.device.speaker.played_out()
        self.device.speaker.reset(fault)
        self.link.send(type="listen", state="start", mode=mode)
        self.uplink.open()
        if pop:
            self.records.sounds.append("pop")

    def _abort(self, **reason: str) -> None:
        self.link.send(type="abort", **reason)
        self.referee.aborted()

    def _report_wake_word(self, pcm: bytes, text: str) -> None:
        self.uplink.send_wake_word(pcm)
        self.link.send(type="listen", state="detect", text=text)

    async def _interrupt_by_wake_word(self) -> None:
        self._abort(reason="wake_word_detected")
        await self._listen("auto", pop=True)
