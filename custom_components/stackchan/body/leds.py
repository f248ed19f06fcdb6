"""What the LED ring can show."""

import colorsys
import math
from dataclasses import dataclass
from enum import StrEnum

from ..robot import DARK_RING, LED_COUNT, Color, Ring
from .arbiter import Step

FRAME_SECONDS = 0.1
CYCLE_FRAMES = 36
EMBER_FRAME_SECONDS = 0.6
MAX_FADE_FRAMES = 30
# A fade ends when this share of the way is left.
FADE_REMAINDER = 0.05
CHASE_TAIL = (1.0, 0.5, 0.2, 0.08)
# The MCP firmware keeps five bits of a channel, so anything less is dark.
DIMMEST_LEVEL = 8

PRIVACY_RING: Ring = ((48, 0, 0),) * LED_COUNT
PRIVACY_FLASH: list[Step[Ring]] = [
    (((255, 0, 0),) * LED_COUNT, 0.3),
    (DARK_RING, 0.2),
] * 2


class Effect(StrEnum):
    """An animation of the ring."""

    OFF = "off"
    BREATHE = "breathe"
    BLINK = "blink"
    RAINBOW = "rainbow"
    CHASE = "chase"
    EMBER = "ember"


@dataclass(frozen=True, slots=True)
class Light:
    """The ring as a lamp."""

    on: bool = False
    color: Color = (255, 255, 255)
    brightness: int = 128
    effect: Effect = Effect.OFF

    def cycle(self) -> list[Step[Ring]]:
        """Return one round of the effect."""
        phases = [frame / CYCLE_FRAMES for frame in range(CYCLE_FRAMES)]
        match self.effect:
            case Effect.OFF:
                return [(self._glow(1), math.inf)]
            case Effect.BLINK:
                return [(self._glow(1), 0.5), (DARK_RING, 0.5)]
            case Effect.EMBER:
                shares = (0.8 + 0.2 * math.cos(math.tau * p) for p in phases[::3])
                return [(self._glow(share), EMBER_FRAME_SECONDS) for share in shares]
            case Effect.BREATHE:
                rings = [
                    self._glow(0.55 + 0.45 * math.cos(math.tau * p)) for p in phases
                ]
            case Effect.RAINBOW:
                rings = [self._rainbow(phase) for phase in phases]
            case Effect.CHASE:
                rings = [self._chase(lead) for lead in range(LED_COUNT)]
        return [(ring, FRAME_SECONDS) for ring in rings]

    def _glow(self, share: float) -> Ring:
        return (self._dim(self.color, share),) * LED_COUNT

    def _rainbow(self, phase: float) -> Ring:
        hues = ((phase + led / LED_COUNT) % 1 for led in range(LED_COUNT))
        return tuple(self._dim(colorsys.hsv_to_rgb(hue, 1, 255), 1) for hue in hues)

    def _chase(self, lead: int) -> Ring:
        shares = dict(enumerate(CHASE_TAIL))
        behind = ((lead - led) % LED_COUNT for led in range(LED_COUNT))
        return tuple(self._dim(self.color, shares.get(gap, 0)) for gap in behind)

    def _dim(self, color: tuple[float, float, float], share: float) -> Color:
        factor = share * max(self.brightness, DIMMEST_LEVEL) / 255
        red, green, blue = (round(level * factor) for level in color)
        return red, green, blue


def fade(start: Ring, end: Ring, share: float) -> list[Step[Ring]]:
    """Return frames that each go a share of the way that is left. Zero means a cut."""
    remainders = ((1 - share) ** frame for frame in range(1, MAX_FADE_FRAMES))
    return [
        (
            tuple(_mix(*pair, left) for pair in zip(start, end, strict=True)),
            FRAME_SECONDS,
        )
        for left in remainders
        if share and left > FADE_REMAINDER
    ]


def _mix(start: Color, end: Color, left: float) -> Color:
    pairs = zip(start, end, strict=True)
    red, green, blue = (round(new + (old - new) * left) for old, new in pairs)
    return red, green, blue
