"""The robot as a script handles it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from .firmware.core import Core
from .firmware.factory import FactoryFirmware
from .firmware.stackchan_mcp import McpFirmware
from .hardware.device import Device
from .hardware.flash import Flash
from .hardware.microphone import hummed_wake_word
from .hardware.speaker import Speaker
from .model import Firmware, Restart, State, Timings
from .network.websocket import Opcode
from .records import Records
from .tasks import Slot
from .view import RobotView

DEFAULT_MAC = "aa:bb:cc:00:00:01"
POLL_SECONDS = 0.005


class VirtualRobot(RobotView):
    """A Stack-chan with either firmware, running in real time."""

    def __init__(  # noqa: PLR0913 - independent options, all by keyword
        self,
        firmware: Firmware,
        *,
        mac: str = DEFAULT_MAC,
        ota_url: str | None = None,
        websocket_url: str | None = None,
        token: str = "",
        caption_tool: bool = False,
        imu_tool: bool = False,
        answers_pings: bool = True,
        factory_version: str = "1.4.4",
        mdns_interface: str | None = None,
        timings: Timings | None = None,
    ) -> None:
        records = Records()
        addresses = {
            "ota_url": ota_url or "",
            "url": websocket_url or "",
            "fallback_url": "",
            "token": token,
        }
        device = Device(
            firmware=Firmware(firmware),
            factory_version=factory_version,
            mac=mac,
            flash=Flash(addresses),
            timings=timings or Timings(),
            records=records,
            speaker=Speaker(records),
            caption_tool=caption_tool,
            imu_tool=imu_tool,
            answers_pings=answers_pings,
            mdns_interface=mdns_interface,
        )
        super().__init__(device, _load_firmware(device))
        self.scene = device.scene
        self.tool_delays = device.tool_delays
        self.unanswered_tools = device.unanswered_tools
        self._life: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        try:
            await self.power_on()
        except BaseException:
            await self.power_off()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.power_off()

    @property
    def battery_level(self) -> int:
        """The charge in per cent."""
        return self.device.battery_level

    @battery_level.setter
    def battery_level(self, level: int) -> None:
        self.device.battery_level = level

    @property
    def camera_jpeg(self) -> bytes | None:
        """What photos show in place of the scene; if empty, the capture fails."""
        return self.device.camera_jpeg

    @camera_jpeg.setter
    def camera_jpeg(self, jpeg: bytes | None) -> None:
        self.device.camera_jpeg = jpeg

    async def power_on(self) -> None:
        """Boot, and return after the first OTA attempt. Retries go on behind."""
        if self._life:
            return
        checked = asyncio.Event()
        self._life = asyncio.create_task(self._live(checked))
        await self.until(checked.is_set, timeout=3 * self.device.timings.http_seconds)

    async def power_off(self) -> None:
        """Cut the power: the socket closes, and all but flash is lost."""
        life, self._life = self._life, None
        if life:
            life.cancel()
            await asyncio.wait([life])
            if not life.cancelled():
                life.result()

    async def reboot(self) -> None:
        """Switch off and on again."""
        await self.power_off()
        await self.power_on()

    def tap_screen(self) -> None:
        """Tap the screen once."""
        if self.state is not State.OFF:
            self.core.tap()

    def say_wake_word(self, pcm: bytes | None = None) -> None:
        """Be woken; `pcm` is the audio that the detector had buffered."""
        if self.state is not State.OFF:
            self.core.wake(pcm or hummed_wake_word())

    def pat(self, duration_ms: int = 500) -> None:
        """Touch the head now, for as long as the sensor will report."""
        hand = Slot(self.core.tasks)
        hand.after(duration_ms / 1000, lambda: self.end_pat(duration_ms))

    def end_pat(self, duration_ms: int) -> None:
        """Lift a hand that has been on the head for so long."""
        if self.state is not State.OFF:
            self.core.on_touch(duration_ms)

    def shake(self, seconds: float) -> None:
        """Carry it about for a while. Only the IMU tool tells of that."""
        self.device.shaken_until = time.monotonic() + seconds

    def drop_connection(self) -> None:
        """Close TCP with no close frame."""
        self.core.link.close()

    def lose_connection(self) -> None:
        """Give up the connection unnoticed, so that the server holds a dead socket."""
        self.core.link.close(unnoticed=True)

    def stall_network(self, seconds: float) -> None:
        """Hold the socket's traffic both ways, then let it through in a burst."""
        self.core.link.radio.stall(seconds)

    async def hear(self, pcm: bytes) -> None:
        """Play 16 kHz mono s16 in the room, and return when it is over."""
        self.device.room.add(pcm)
        await asyncio.sleep(self.device.room.seconds_until_quiet)

    async def send_raw(self, data: str | bytes) -> None:
        """Send any text or binary message, even one too long for the firmware."""
        link = self.core.link
        if not (socket := link.socket):
            raise ConnectionError("the robot is not connected")
        if isinstance(data, str):
            link.send_text(data)
        else:
            link.send_frame(Opcode.BINARY, data)
        # A server may well hang up on what it was sent.
        with suppress(ConnectionError):
            await asyncio.wait_for(
                socket.writer.drain(), self.device.timings.http_seconds
            )

    async def until(self, condition: Callable[[], object], timeout: float = 10) -> None:
        """Wait for a condition, or raise TimeoutError with the recent traffic."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + timeout
        while not condition():
            self.raise_if_broken()
            if clock() > deadline:
                raise TimeoutError(self._report(timeout))
            await asyncio.sleep(POLL_SECONDS)

    def raise_if_broken(self) -> None:
        """Raise the error, if a defect in the simulator itself has stopped it."""
        if self._life and self._life.done():
            self._life.result()

    def _report(self, timeout: float) -> str:
        summary = (
            f"Still waiting after {timeout} s: state={self.state}"
            f" connected={self.connected} face={self.face} caption={self.caption!r}"
            f" frames_received={self.speaker.frames_received} faults={self.faults}"
        )
        return "\n".join([summary, *self.device.records.traffic])

    async def _live(self, checked: asyncio.Event) -> None:
        while True:
            try:
                await self.core.run(checked)
            except Restart:
                self.device.records.trace("== restarting")
                checked.set()
            finally:
                self.core = _load_firmware(self.device)
            await asyncio.sleep(self.device.timings.restart_seconds)


def _load_firmware(device: Device) -> Core:
    return FactoryFirmware(device) if device.is_factory else McpFirmware(device)
