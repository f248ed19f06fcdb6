"""Everything about a robot that a reboot leaves as it was."""

from dataclasses import dataclass, field

from ..model import Firmware, Timings
from ..records import Records
from .flash import Flash
from .microphone import Room
from .scene import Scene
from .speaker import Speaker

MCP_FIRMWARE_VERSION = "2.2.6"


@dataclass(kw_only=True)
class Device:
    """The board, its surroundings, and how a script has set it up."""

    firmware: Firmware
    factory_version: str
    mac: str
    flash: Flash
    timings: Timings
    records: Records
    speaker: Speaker
    caption_tool: bool
    imu_tool: bool
    answers_pings: bool
    mdns_interface: str | None
    room: Room = field(default_factory=Room)
    battery_level: int = 88
    shaken_until: float = 0.0
    scene: Scene = field(default_factory=Scene)
    camera_jpeg: bytes | None = None
    tool_delays: dict[str, float] = field(default_factory=dict)
    unanswered_tools: set[str] = field(default_factory=set)

    @property
    def is_factory(self) -> bool:
        """Whether it runs M5Stack's own firmware."""
        return self.firmware is Firmware.FACTORY

    @property
    def board(self) -> str:
        """The board name that the firmware reports."""
        return "m5stack-stack-chan" if self.is_factory else "stackchan"

    @property
    def version(self) -> str:
        """The version that the firmware reports."""
        return self.factory_version if self.is_factory else MCP_FIRMWARE_VERSION

    @property
    def identity(self) -> dict[str, str]:
        """The headers by which a server tells robots apart."""
        return {"Client-Id": self.flash.client_id, "Device-Id": self.mac}
