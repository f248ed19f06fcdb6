"""The scene mode as the contract sees it: Home Assistant's, or else our own."""

import asyncio
import json
import logging
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from .errors import EngineError

_LOGGER = logging.getLogger(__name__)

# From the freest to the strictest.
MODES = ("voice", "auto", "quiet", "silent", "off")
CHANNELS = ("voice", "quiet", "silent")
LED_MODES = ("auto", "on", "off")
RELAY_SECONDS = 5
_VERSION = 1


@dataclass(frozen=True)
class Modes:
    """How freely a robot may sound, and light its ring."""

    mode: str
    led: str
    # Home Assistant's word on whether today is a festive day.
    festive: dict[str, Any] | None = field(default=None, compare=False)
    # Whether the robot that was asked about has a guest.
    guest: bool = field(default=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        """Return what a client is told."""
        festive = {} if self.festive is None else {"festive": self.festive}
        return {"mode": self.mode, "led": self.led} | festive


UNKNOWN_MODES = Modes("silent", "off")


def strictest(*modes: str) -> str:
    """Return the mode that allows the least."""
    return max(modes, key=MODES.index)


class Scene:
    """Asks Home Assistant through `relay` while one is linked."""

    def __init__(self, data_dir: Path) -> None:
        self.relay: Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]] | None
        self.relay = None
        self._file = data_dir / "scene.json"
        stored = _read(self._file)
        self._may_store = stored is not None
        self._own = stored or UNKNOWN_MODES
        self._storing = asyncio.Lock()

    async def get(self, robot: str | None = None) -> Modes:
        """Return the modes in force."""
        if answer := await self._ask("scene.get", robot=robot):
            return _relayed_modes(answer)
        return self._own

    async def set(
        self,
        *,
        by: Literal["person", "model"],
        robot: str | None = None,
        mode: str | None = None,
        led: str | None = None,
    ) -> Modes:
        """Change the modes and return them. A model may only tighten the mode."""
        answer = await self._ask("scene.set", robot=robot, mode=mode, led=led, by=by)
        if answer:
            return _relayed_modes(answer)
        if mode and by == "model":
            mode = strictest(mode, self._own.mode)
        modes = replace(
            self._own, mode=mode or self._own.mode, led=led or self._own.led
        )
        self._own = modes
        _LOGGER.info(
            "After a %s's request: mode %s, LEDs %s", by, modes.mode, modes.led
        )
        if self._may_store:
            # Shielded, so that a client that leaves cannot make two writes overlap.
            await asyncio.shield(self._store())
        return modes

    async def morning_brief(self, today: date) -> str:
        """Return the sentence that starts the day."""
        match await self._ask("morning_brief"):
            case {"say": str(sentence)}:
                return sentence
        return f"Good morning! It is {today:%A, %B} {today.day}."

    async def _ask(self, method: str, **params: str | None) -> dict[str, Any]:
        """Return Home Assistant's answer, which is empty if it leaves this to us."""
        if self.relay is None:
            return {}
        given = {key: value for key, value in params.items() if value}
        try:
            return await asyncio.wait_for(self.relay(method, given), RELAY_SECONDS)
        except TimeoutError as error:
            raise EngineError("Home Assistant did not answer in time") from error

    async def _store(self) -> None:
        async with self._storing:
            try:
                await asyncio.to_thread(_write, self._file, self._own)
            except OSError as error:
                _LOGGER.warning("The mode will not survive a restart: %s", error)


def _modes(data: object) -> Modes | None:
    match data:
        case {"mode": mode, "led": led} if mode in MODES and led in LED_MODES:
            return Modes(mode, led)
    return None


def _relayed_modes(answer: dict[str, Any]) -> Modes:
    festive = answer.get("festive")
    return replace(
        _modes(answer) or UNKNOWN_MODES,
        festive=festive if isinstance(festive, dict) else None,
        guest=answer.get("guest") is True,
    )


def _read(file: Path) -> Modes | None:
    try:
        data = json.loads(file.read_bytes())
    except FileNotFoundError:
        return Modes("voice", "auto")
    except OSError, ValueError:
        data = None
    if (modes := _modes(data)) and data.get("version") == _VERSION:
        return modes
    _LOGGER.warning(
        "%s is damaged or from a newer version, so the brain starts silent and "
        "stores no mode. Delete the file to start afresh.",
        file,
    )
    return None


def _write(file: Path, modes: Modes) -> None:
    draft = file.with_suffix(".new")
    with draft.open("w") as stream:
        json.dump({"version": _VERSION, **modes.as_json()}, stream)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)
