"""Plain values that describe a robot, whichever firmware it runs."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

type Color = tuple[int, int, int]
type Ring = tuple[Color, ...]

LED_COUNT = 12
DARK_RING: Ring = ((0, 0, 0),) * LED_COUNT
YAW_RANGE = (-90, 90)
# The servo reaches further, but strains against its end stops there.
PITCH_RANGE = (5, 85)
WIFI_SIGNALS = ("weak", "medium", "strong")


def clamp(value: float, low: int, high: int) -> int:
    """Return the nearest whole number within the bounds."""
    return round(min(max(value, low), high))


class Face(StrEnum):
    """An expression, in the order of an avatar set's frames."""

    IDLE = "idle"
    HAPPY = "happy"
    THINKING = "thinking"
    SAD = "sad"
    SURPRISED = "surprised"
    EMBARRASSED = "embarrassed"


class Feature(StrEnum):
    """Something that not every robot has."""

    BRIGHTNESS = "brightness"
    CAMERA = "camera"
    CAPTION = "caption"
    FACE = "face"
    HEAD = "head"
    IMU = "imu"
    LEDS = "leds"
    # We hear it as it happens, and can ask for it to be opened.
    LIVE_MICROPHONE = "live_microphone"
    SINGLE_LEDS = "single_leds"
    STATUS = "status"
    TOUCH = "touch"
    VOLUME = "volume"


@dataclass(frozen=True, slots=True)
class Pose:
    """Head angles in degrees. Negative yaw is the robot's left; pitch rises."""

    yaw: int
    pitch: int

    @classmethod
    def nearest(cls, yaw: float, pitch: float) -> Self:
        """Return the closest pose that is safe for the servos."""
        return cls(clamp(yaw, *YAW_RANGE), clamp(pitch, *PITCH_RANGE))


class Firmware(StrEnum):
    """The two firmwares that connect to us, and the MCP firmware behind a gateway."""

    FACTORY = "factory"
    GATEWAY = "gateway"
    MCP = "mcp"

    @property
    def stays_connected(self) -> bool:
        """Whether the robot can be reached outside a conversation."""
        return self is not Firmware.FACTORY

    @property
    def home_pose(self) -> Pose:
        """Where the head is taken to rest until someone moves it."""
        return Pose(0, 20) if self is Firmware.FACTORY else Pose(0, 45)


@dataclass(frozen=True, slots=True)
class Profile:
    """What a robot is and can do. It is remembered while the robot is away."""

    firmware: Firmware
    version: str
    features: frozenset[Feature]

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Read the stored form."""
        features = frozenset(map(Feature, data["features"]))
        return cls(Firmware(data["firmware"]), data["version"], features)

    def as_dict(self) -> dict[str, Any]:
        """Return the stored form."""
        return {
            "firmware": self.firmware.value,
            "version": self.version,
            "features": sorted(feature.value for feature in self.features),
        }


@dataclass(frozen=True, slots=True)
class Status:
    """The robot's own readings. Whatever it left out or garbled is None."""

    volume: int | None = None
    brightness: int | None = None
    battery: int | None = None
    charging: bool | None = None
    wifi_signal: str | None = None

    @classmethod
    def from_report(cls, report: object) -> Self:
        """Read the result of the status tool."""

        def read(section: str, key: str) -> object:
            values = report.get(section) if isinstance(report, dict) else None
            return values.get(key) if isinstance(values, dict) else None

        def percent(section: str, key: str) -> int | None:
            value = read(section, key)
            return clamp(value, 0, 100) if type(value) is int else None

        charging = read("battery", "charging")
        signal = read("network", "signal")
        return cls(
            volume=percent("audio_speaker", "volume"),
            brightness=percent("screen", "brightness"),
            battery=percent("battery", "level"),
            charging=charging if isinstance(charging, bool) else None,
            wifi_signal=str(signal) if signal in WIFI_SIGNALS else None,
        )
