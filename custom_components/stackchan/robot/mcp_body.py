"""The body of the stackchan-mcp firmware, whether reached directly or not."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, override

from yarl import URL

from .errors import RobotRefusedError
from .events import SWING_SECONDS, Output, Touched
from .lips import SEQUENCE_TOOL, Lips
from .models import Face, Feature, Pose, Ring
from .playback import FrameWatcher
from .robot import COMMON_FEATURE_TOOLS, HEAD_TOOL, Robot

FACE_TOOL = "self.display.set_avatar"
BLINK_TOOL = "self.display.set_blink"
ALL_LEDS_TOOL = "self.led.set_all"
EACH_LED_TOOL = "self.led.set_many"
TOUCH_TOOL = "self.touch.get_touch_state"
ADDRESSES_TOOL = "self.gateway_config.get"
# Three seconds after a touch the firmware resets the face. We undo that at once, so
# that it hardly shows, and once more in case its timer was late.
FACE_RESET_SECONDS = (3.01, 3.3)


class McpBody(Robot):
    """Its face, lips, head and ring, and what a touch does to them."""

    _feature_tools = COMMON_FEATURE_TOOLS | {
        Feature.FACE: FACE_TOOL,
        Feature.LEDS: ALL_LEDS_TOOL,
        Feature.SINGLE_LEDS: EACH_LED_TOOL,
        Feature.TOUCH: TOUCH_TOOL,
    }
    _touch_timers: Sequence[asyncio.TimerHandle] = ()

    @override
    def close(self) -> None:
        self._cancel_touch_timers()
        super().close()

    async def gateway_config(self) -> dict[str, Any]:
        """Return the addresses that it has stored, and the one that it is using."""
        answer = await self._call_if_listed(ADDRESSES_TOOL)
        return answer if isinstance(answer, dict) else {}

    async def connected_url(self) -> URL | None:
        """Return the address that it connected to, which we cannot always see."""
        with suppress(RobotRefusedError, ValueError):
            match await self.gateway_config():
                case {"connected_url": str(url)} if URL(url).host:
                    return URL(url)
        return None

    @override
    async def set_blinking(self, *, enabled: bool) -> None:
        await self._call_if_listed(BLINK_TOOL, enabled=enabled)

    @override
    async def show_face(self, face: Face | None) -> None:
        await self._mcp.call(FACE_TOOL, {"face": face or "off"})
        self._lips.repeat()

    @override
    async def move_head(self, pose: Pose, degrees_per_second: int) -> None:
        # An axis that is left out goes to zero.
        arguments = {"yaw": pose.yaw, "pitch": pose.pitch}
        await self._mcp.call(HEAD_TOOL, arguments | {"speed_dps": degrees_per_second})

    @override
    async def set_leds(self, ring: Ring) -> None:
        if len(set(ring)) > 1 and EACH_LED_TOOL in self._tools:
            await self._mcp.call(EACH_LED_TOOL, {"colors": json.dumps(ring)})
        else:
            color = dict(zip("rgb", ring[0], strict=True))
            await self._mcp.call(ALL_LEDS_TOOL, color)

    @cached_property
    def _lips(self) -> Lips:
        return Lips(self._mcp)

    @contextmanager
    def _moving_lips(self) -> Iterator[FrameWatcher]:
        """Move the mouth with each frame that is reported, for one speech."""
        if SEQUENCE_TOOL not in self._tools:
            yield lambda _pcm, _plays_at: None
            return
        moving = asyncio.create_task(self._lips.move(), eager_start=True)
        try:
            yield self._lips.add
        finally:
            moving.cancel()

    @override
    def _touched(self, touch: Touched) -> None:
        if self._listener is None:
            return
        self._cancel_touch_timers()
        resets = [(seconds, Output.FACE) for seconds in FACE_RESET_SECONDS]
        # A swing from an earlier touch may not be over either.
        resets.append((SWING_SECONDS, Output.HEAD))
        self._touch_timers = [
            asyncio.get_running_loop().call_later(seconds, self._overwritten, output)
            for seconds, output in resets
        ]
        super()._touched(touch)

    def _cancel_touch_timers(self) -> None:
        for timer in self._touch_timers:
            timer.cancel()

    async def _call_if_listed(self, tool: str, **arguments: object) -> object:
        return await self._mcp.call(tool, arguments) if tool in self._tools else None
