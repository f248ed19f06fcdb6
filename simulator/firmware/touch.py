"""The MCP firmware's head sensor, and its reaction to a hand."""

import asyncio
import time

from ..model import Json
from ..tasks import Slot
from .avatar import LIFTED, Avatar
from .core import Core

SHORTEST_STROKE_MS = 400
WOBBLE_YAWS = (-20, 20, -20, 0)
WOBBLE_STEP_SECONDS = 0.35


class Touch:
    """Reports a touch, and reacts without asking the server."""

    def __init__(self, core: Core, avatar: Avatar) -> None:
        self._core = core
        self._avatar = avatar
        self._booted_at = time.monotonic()
        self._wobble = Slot(core.tasks)
        self._reset = Slot(core.tasks)
        self._last: tuple[str, float] | None = None

    def released(self, duration_ms: int) -> None:
        """Take the end of a touch."""
        core, now = self._core, time.monotonic()
        too_soon = self._last and now - self._last[1] < core.timings.touch_gap_seconds
        if too_soon or not core.device.flash.touch_enabled:
            return
        subtype = "tap" if duration_ms < SHORTEST_STROKE_MS else "stroke"
        self._last = subtype, now
        self._show("surprised" if subtype == "tap" else "embarrassed")
        if subtype == "stroke":
            self._wobble.start(self._swing())
        self._reset.after(core.timings.touch_reset_seconds, lambda: self._show("idle"))
        core.link.send(
            type="stackchan-event",
            event_type="touch",
            subtype=subtype,
            duration_ms=duration_ms,
            ts=round((now - self._booted_at) * 1000),
        )

    def report(self) -> Json:
        """Return the sensor's state, as its tool does."""
        event, age_ms = "idle", -1
        if self._last:
            event, at = self._last
            age_ms = round((time.monotonic() - at) * 1000)
        zones = {f"zone{zone}": False for zone in range(3)}
        last = {"last_event": event, "last_event_age_ms": age_ms}
        return {"available": True, **zones, "raw": 0, **last}

    def _show(self, face: str) -> None:
        if self._avatar.face != LIFTED:
            self._avatar.set_face(face)

    async def _swing(self) -> None:
        head = self._core.head
        for yaw in WOBBLE_YAWS:
            head.move(yaw, head.pitch, WOBBLE_STEP_SECONDS)
            await asyncio.sleep(WOBBLE_STEP_SECONDS)
