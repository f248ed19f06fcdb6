"""What the user has chosen for one robot, and where it is kept."""

import logging
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Self

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from .body import Effect, LedMode, Light, SceneMode
from .const import DOMAIN
from .robot import Face, Pose

_LOGGER = logging.getLogger(__name__)

STORAGE_VERSION = 1
SAVE_DELAY_SECONDS = 2
STORED_SUBJECTS = (
    "settings",
    "outbox",
    "reflexes",
    "timers",
    "sight",
    "avatar",
    "life",
)


class BackendKind(StrEnum):
    """Who hears and answers."""

    ASSIST = "assist"
    BRAIN = "brain"


class MotionLevel(StrEnum):
    """How much the head moves by itself."""

    OFF = "off"
    CALM = "calm"
    LIVELY = "lively"


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Applied at every connection, so a robot that is away gets them later."""

    scene_mode: SceneMode | None = SceneMode.VOICE
    led_mode: LedMode = LedMode.AUTO
    privacy: bool = False
    sight: bool = False
    voice: BackendKind = BackendKind.ASSIST
    voice_interruption: bool = False
    motion: MotionLevel = MotionLevel.CALM
    sleep_minutes: int = 18
    ember: bool = False
    face: Face = Face.IDLE
    light: Light = field(default_factory=Light)
    pose: Pose | None = None
    # The robot keeps these two itself. They are here only until it has them.
    unsent_volume: int | None = None
    unsent_brightness: int | None = None

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Read the stored form."""
        light = data["light"]
        return cls(
            scene_mode=data["scene_mode"] and SceneMode(data["scene_mode"]),
            led_mode=LedMode(data["led_mode"]),
            privacy=data["privacy"],
            sight=data["sight"],
            voice=BackendKind(data["voice"]),
            voice_interruption=data["voice_interruption"],
            motion=MotionLevel(data["motion"]),
            sleep_minutes=int(data["sleep_minutes"]),
            ember=data["ember"],
            face=Face(data["face"]),
            light=Light(
                light["on"],
                tuple(light["color"]),
                light["brightness"],
                Effect(light["effect"]),
            ),
            pose=data["pose"] and Pose.nearest(**data["pose"]),
            unsent_volume=data["unsent_volume"],
            unsent_brightness=data["unsent_brightness"],
        )


def robot_store[T: dict[str, Any]](
    hass: HomeAssistant, mac: str, subject: str
) -> Store[T]:
    """Return one of a robot's files."""
    key = f"{DOMAIN}.{mac.replace(':', '')}.{subject}"
    return Store(hass, STORAGE_VERSION, key, private=True, atomic_writes=True)


class SettingsStore:
    """The file of one robot's settings. Pairing creates it."""

    def __init__(self, hass: HomeAssistant, mac: str) -> None:
        self._mac = mac
        self._store: Store[dict[str, Any]] = robot_store(hass, mac, "settings")

    async def async_load(self) -> Settings:
        """Return the settings. If they are lost, the safest ones stand in."""
        try:
            return Settings.from_dict(await self._store.async_load() or {})
        except KeyError, TypeError, ValueError:
            _LOGGER.warning(
                "The settings of robot %s are missing or damaged. It stays silent, dark"
                " and private until you set its scene mode and privacy switch",
                self._mac,
            )
            return Settings(scene_mode=None, privacy=True)

    async def async_save(self, settings: Settings) -> None:
        """Write now."""
        await self._store.async_save(asdict(settings))

    def async_save_soon(self, settings: Settings) -> None:
        """Write once a burst of changes is over."""
        self._store.async_delay_save(lambda: asdict(settings), SAVE_DELAY_SECONDS)
