"""What a person, or a test, can tell about a robot without touching it."""

from operator import attrgetter
from typing import cast

from .firmware.avatar import Avatar, AvatarSet
from .firmware.core import Core
from .firmware.stackchan_mcp import McpFirmware
from .hardware.device import Device
from .hardware.leds import Colour
from .model import State


class _Reading[T]:
    """A read-only attribute that is kept by one of the robot's parts."""

    def __init__(self, path: str) -> None:
        self._read = attrgetter(path)

    def __get__(self, view: object, owner: type) -> T:
        return cast("T", self._read(view))

    def __set__(self, view: object, value: T) -> None:
        raise AttributeError("this attribute of the robot is read-only")


class RobotView:
    """Readings of a device and of the firmware that is running on it."""

    state = _Reading[State]("core.state")
    connected = _Reading[bool]("core.link.connected")
    microphone_open = _Reading[bool]("core.uplink.is_open")
    face = _Reading[str]("core.face")
    caption = _Reading[str]("core.screen.caption")
    yaw = _Reading[int]("core.head.yaw")
    pitch = _Reading[int]("core.head.pitch")
    power_save = _Reading[str]("core.link.radio.power_save")
    volume = _Reading[int]("device.flash.volume")
    brightness = _Reading[int]("device.flash.brightness")
    flash_writes = _Reading[int]("device.flash.writes")
    pairing_code = _Reading[str | None]("device.records.pairing_code")
    connections = _Reading[int]("device.records.connections")
    avatar_loads = _Reading[int]("device.records.avatar_loads")
    last_refusal = _Reading[int | None]("device.records.last_refusal")

    def __init__(self, device: Device, core: Core) -> None:
        self.device = device
        self.core = core
        self.firmware = device.firmware
        self.mac = device.mac
        self.nvs = device.flash.addresses
        self.speaker = device.speaker
        self.messages = device.records.messages
        self.tool_calls = device.records.tool_calls
        self.sounds = device.records.sounds
        self.faults = device.records.faults

    @property
    def leds(self) -> list[Colour]:
        """The twelve colours."""
        return list(self.core.leds.colours)

    @property
    def avatar(self) -> Avatar | None:
        """The avatar's eyes, mouth and frame; factory firmware has none."""
        return self.core.avatar if isinstance(self.core, McpFirmware) else None

    @property
    def avatar_set(self) -> AvatarSet | None:
        """The set that a server has loaded since the last boot."""
        return self.avatar.set if self.avatar else None

    @property
    def blinking(self) -> bool:
        """Whether the face blinks, as the factory firmware's always does."""
        return self.avatar.blinking if self.avatar else self.state is not State.OFF
