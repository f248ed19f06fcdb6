"""The stackchan-mcp firmware's tools for the face and the LEDs."""

import json

from ..firmware.avatar import FACES, LIFTED, MOUTHS, Avatar
from ..firmware.core import Core
from ..hardware.leds import DARK, LED_COUNT, Colour
from ..model import Json
from .schema import Argument, Tool

MAX_STEPS = 256
STEP_MS = range(10, 10_001)
LEVELS = range(256)
LED_OK = {"available": True, "ok": True}


def refuse(core: Core, what: str) -> Json:
    """Fail as this firmware does: inside the text of a successful result."""
    core.records.fault(f"a tool refused {what}")
    return {"ok": False, "error": what}


class LookTools:
    """The avatar, the LEDs and, on a patched build, captions."""

    def __init__(self, core: Core, avatar: Avatar) -> None:
        self._core = core
        self._avatar = avatar

    def tools(self) -> list[Tool]:
        """Return them in the order of the listing."""
        rgb = [Argument(name, int, limits=(0, 255)) for name in "rgb"]
        index = Argument("index", int, limits=(0, LED_COUNT - 1))
        caption = Tool(
            "self.display.show_caption",
            self._caption,
            Argument("text", str),
            Argument("duration_ms", int, 5000, (0, 60_000)),
        )
        return [
            Tool("self.display.set_avatar", self._face, Argument("face", str)),
            Tool("self.display.set_mouth", self._mouth, Argument("mouth", str)),
            Tool(
                "self.display.set_mouth_sequence",
                self._mouth_sequence,
                Argument("steps_json", str),
            ),
            Tool("self.display.set_blink", self._blink, Argument("enabled", bool)),
            *([caption] if self._core.device.caption_tool else []),
            Tool("self.led.set_color", self._one_led, index, *rgb),
            Tool("self.led.set_all", self._all_leds, *rgb),
            Tool("self.led.set_many", self._many_leds, Argument("colors", str)),
            Tool("self.led.clear", lambda: self._all_leds(*DARK)),
        ]

    def _face(self, face: str) -> Json:
        if face not in {*FACES, LIFTED}:
            return {"face": face} | refuse(self._core, "an unknown face")
        self._avatar.set_face(face)
        return {"face": face, "ok": True}

    def _mouth(self, mouth: str) -> Json:
        if mouth not in MOUTHS:
            return {"mouth": mouth} | refuse(self._core, "an unknown mouth")
        self._avatar.set_mouth(mouth)
        return {"mouth": mouth, "ok": True}

    def _mouth_sequence(self, steps_json: str) -> Json:
        try:
            steps = [_step(item) for item in _array(steps_json, MAX_STEPS)]
        except ValueError:
            return refuse(self._core, "a malformed steps_json")
        self._avatar.play_mouth([(shape, ms / 1000) for shape, ms in steps])
        total_ms = sum(ms for _, ms in steps)
        return {
            "ok": True,
            "queued_steps": len(steps),
            "estimated_duration_ms": total_ms,
        }

    def _blink(self, enabled: object) -> Json:
        self._avatar.set_blink(enabled=bool(enabled))
        deferred = {"deferred": True} if self._avatar.loading else {}
        return {"enabled": enabled, "ok": True, **deferred}

    def _caption(self, text: str, duration_ms: int) -> Json:
        self._core.screen.overlay(text, duration_ms / 1000)
        return {"ok": True}

    def _one_led(self, index: int, red: int, green: int, blue: int) -> Json:
        self._core.leds.set(index, (red, green, blue))
        return LED_OK | {"index": index}

    def _all_leds(self, red: int, green: int, blue: int) -> Json:
        self._core.leds.fill((red, green, blue))
        return LED_OK

    def _many_leds(self, colors: str) -> Json:
        try:
            colours = [_colour(item) for item in _array(colors, LED_COUNT)]
        except ValueError:
            return {"available": True} | refuse(self._core, "malformed colors")
        for index, colour in enumerate(colours):
            self._core.leds.set(index, colour)
        return LED_OK | {"written": len(colours)}


def _array(text: str, limit: int) -> list[object]:
    items = json.loads(text)
    if isinstance(items, list) and 0 < len(items) <= limit:
        return items
    raise ValueError(text)


def _step(item: object) -> tuple[str, int]:
    match item:
        case {"shape": str(shape), "duration_ms": int(ms)} if (
            shape in MOUTHS and ms in STEP_MS
        ):
            return shape, ms
    raise ValueError(item)


def _colour(item: object) -> Colour:
    match item:
        case [int(red), int(green), int(blue)] if all(
            level in LEVELS for level in (red, green, blue)
        ):
            return red, green, blue
    raise ValueError(item)
