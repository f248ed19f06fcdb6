"""What a robot may do now. Every output asks this, just before the wire."""

from dataclasses import dataclass
from enum import StrEnum

# Samples are scaled because the volume tool writes to flash and outlives a crash.
QUIET_GAIN = 0.35


class SceneMode(StrEnum):
    """How freely the robot may behave where it is."""

    VOICE = "voice"
    QUIET = "quiet"
    SILENT = "silent"
    OFF = "off"
    AUTO = "auto"

    def is_looser_than(self, other: SceneMode | None) -> bool:
        """Whether this mode may allow something that the other forbids."""
        order = (self.VOICE, self.AUTO, self.QUIET, self.SILENT, self.OFF, None)
        return order.index(self) < order.index(other)


class LedMode(StrEnum):
    """Whether the ring follows the scene mode, or overrules it."""

    AUTO = "auto"
    ON = "on"
    OFF = "off"


class Audience(StrEnum):
    """Who is with the robot, as far as that matters to what it may reveal."""

    UNKNOWN = "unknown"
    HOUSEHOLD = "household"
    GUEST = "guest"
    ONLY_STRANGERS = "only_strangers"


@dataclass(frozen=True, slots=True)
class Policy:
    """The mode table. With nothing known, nothing is allowed."""

    scene_mode: SceneMode | None = None
    led_mode: LedMode = LedMode.AUTO
    privacy: bool = False
    at_home: bool = False
    sight: bool = False
    audience: Audience = Audience.UNKNOWN

    def gain(self, *, quiet: bool = False) -> float:
        """Return the factor for every sample, where zero forbids sound."""
        match self.scene_mode:
            case SceneMode.VOICE:
                loud = True
            case SceneMode.AUTO:
                loud = self.at_home
            case SceneMode.QUIET:
                loud = False
            case _:
                return 0.0
        return 1.0 if loud and not quiet else QUIET_GAIN

    @property
    def may_sound(self) -> bool:
        """Whether we may cause any sound at all."""
        return self.gain() > 0

    @property
    def may_light(self) -> bool:
        """Whether the ring may be lit."""
        if self.scene_mode is None:
            return False
        if self.led_mode is not LedMode.AUTO:
            return self.led_mode is LedMode.ON
        return self.at_home if self.scene_mode is SceneMode.AUTO else self.may_sound

    @property
    def may_open_microphone(self) -> bool:
        """Whether we may open the microphone ourselves, which makes a pop."""
        return self.may_sound and not self.privacy

    @property
    def may_act_unprompted(self) -> bool:
        """Whether the robot may do anything that nobody asked for."""
        return self.scene_mode not in {None, SceneMode.OFF}

    @property
    def may_photograph(self) -> bool:
        """Whether the camera may be used. A shutter needs `may_sound` as well."""
        return self.sight and not self.privacy

    @property
    def has_guest(self) -> bool:
        """Whether all that is private must be withheld."""
        return self.audience in {Audience.GUEST, Audience.ONLY_STRANGERS}

    @property
    def is_plain_toy(self) -> bool:
        """Whether to show no affection, since nobody from the household is there."""
        return self.audience is Audience.ONLY_STRANGERS
