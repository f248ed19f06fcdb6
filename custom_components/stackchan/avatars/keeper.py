"""Keeping the chosen face on a robot."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, override

from homeassistant.helpers.storage import Store

from ..body import Priority
from ..hub import Hub, async_get_hub
from ..issues import set_issue
from ..layer import Layer
from ..robot import (
    Feature,
    Firmware,
    McpRobot,
    Robot,
    RobotError,
    Transfers,
)
from ..settings import SAVE_DELAY_SECONDS, robot_store
from .dresser import WATCH_SECONDS, Dresser
from .library import (
    DEFAULT,
    LIBRARY_CHANGED,
    Library,
    UnreadableSetError,
    async_get_library,
)
from .wearing import Wearing

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

_LOGGER = logging.getLogger(__name__)

# The last delay repeats, and the user is told once it is reached.
RETRY_SECONDS = (5, 30, 600)
PROGRESS_STEP = 10


class Delivery(StrEnum):
    """How far the chosen set has got."""

    READY = "ready"
    WAITING = "waiting"
    SENDING = "sending"
    RETRYING = "retrying"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class AvatarState:
    """What the entities show."""

    names: tuple[str, ...] = (DEFAULT,)
    chosen: str = DEFAULT
    # The checksum of the set on the screen, or else of the one that will be.
    pictured: str = ""
    delivery: Delivery = Delivery.WAITING
    percent: int = 0
    error: str | None = None


class AvatarKeeper(Layer[AvatarState]):
    """Sends the chosen set whenever the robot lacks it, between conversations."""

    library: Library
    _dresser: Dresser
    _hub: Hub

    def __init__(self, robot: RobotCoordinator, transfers: Transfers) -> None:
        super().__init__(robot, AvatarState())
        profile = robot.profile
        self.supported = (
            profile.firmware is Firmware.MCP and Feature.FACE in profile.features
        )
        self._transfers = transfers
        self._store: Store[dict[str, Any]] = robot_store(self.hass, robot.mac, "avatar")
        self._wearing = Wearing()
        self._changed = asyncio.Event()
        self._failures = 0
        self._uptime_ms = 0

    @override
    async def async_start(self) -> None:
        self.library = await async_get_library(self.hass)
        with suppress(TypeError):  # A damaged file costs one more download.
            self._wearing = Wearing(**await self._store.async_load() or {})
        self._dresser = Dresser(
            self._wearing, self.library, self._transfers, self._note_progress
        )
        self._hub = await async_get_hub(self.hass)
        self.follow(LIBRARY_CHANGED, self._library_changed)
        self._library_changed()

    @override
    async def async_stop(self) -> None:
        await super().async_stop()
        # Otherwise the robot would refuse the next set until it has all of this one.
        self._dresser.break_off()
        self._report(None)
        await self._store.async_save(asdict(self._wearing))

    def choose(self, name: str) -> None:
        """Wear a set from now on. Choosing it again retries at once."""
        self._wearing.chosen = name
        self._start_over()

    def note_boot(self) -> None:
        """Follow an OTA check, which a robot makes once after each start."""
        self._wearing.checks_in = True
        self._wearing.left_at = time.time()
        self._dresser.break_off()
        self._lose_face()

    def doubt(self) -> None:
        """Follow a connection that our own hang-up does not explain."""
        if self._hub.take_boot(self.robot.mac):
            self.note_boot()
        if self.robot.robot is not None:  # Its old socket still lingers.
            self._wearing.left_at = time.time()
        if self._wearing.may_have_rebooted():
            self._lose_face()

    def note_uptime(self, uptime_ms: int) -> None:
        """Notice by the robot's clock a reboot that no OTA check revealed."""
        if uptime_ms < self._uptime_ms or self._wearing.booted_since_loading(uptime_ms):
            self._wearing.checks_in = False
            self._lose_face()
        self._uptime_ms = uptime_ms

    @override
    async def keep(self, link: Robot) -> None:
        if not self.supported or not isinstance(link, McpRobot):
            return
        try:
            while True:
                self._changed.clear()
                if self._is_dressed():
                    await self._changed.wait()
                elif self._wearing.checksum and self._in_conversation(link):
                    await asyncio.sleep(WATCH_SECONDS)
                elif self.is_due(self._changed.set):
                    await self._changed.wait()
                else:
                    await self._attempt(link)
        finally:
            self._wearing.left_at = time.time()
            self._save()

    def _library_changed(self) -> None:
        if self._wearing.chosen not in self.library.checksums:
            self._wearing.chosen = DEFAULT
        self._start_over()

    def _lose_face(self) -> None:
        self._wearing.forget()
        self._uptime_ms = 0
        self._start_over()

    def _start_over(self) -> None:
        self._failures = 0
        self.cancel(self._changed.set)
        self._changed.set()
        self._save()
        self._show()

    @property
    def _wanted(self) -> str:
        return self.library.checksums[self._wearing.chosen]

    def _is_dressed(self) -> bool:
        return self._wearing.in_full and self._wearing.checksum == self._wanted

    def _in_conversation(self, link: Robot) -> bool:
        speaking = self.robot.body.speaker.playing and not self.robot.data.playing
        return link.needs_hang_up or speaking

    async def _attempt(self, link: McpRobot) -> None:
        blinking, wanted = self.robot.body.blinking, self._wanted
        try:
            with blinking.holding("avatar", Priority.NOTICE, value=False):
                await self._dresser.dress(
                    link,
                    wanted,
                    lambda: wanted != self._wanted or self._in_conversation(link),
                )
        except (RobotError, UnreadableSetError) as error:
            self._note_failure(str(error))
        else:
            self._failures = 0
            self._show()
        finally:
            if self.data.delivery is Delivery.SENDING:  # The connection has ended.
                self._show()
            self._save()
            blinking.forget()  # Any download stops it.

    def _note_progress(self, share: float) -> None:
        percent = min(int(100 * share), 99)  # The robot has the last word.
        self._show(Delivery.SENDING, percent - percent % PROGRESS_STEP)

    def _note_failure(self, error: str) -> None:
        self.after(
            RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)],
            self._changed.set,
        )
        self._failures += 1
        lasting = self._failures >= len(RETRY_SECONDS)
        self._show(Delivery.FAILED if lasting else Delivery.RETRYING, error=error)
        if self._failures == len(RETRY_SECONDS):
            _LOGGER.warning("%s cannot load its face: %s", self.robot.name, error)
            self._report(error)

    def _report(self, error: str | None) -> None:
        set_issue(
            self.hass,
            "avatar_failed",
            self.robot.mac,
            present=error is not None,
            name=self.robot.display_name,
            error=error or "",
        )

    def _show(
        self,
        delivery: Delivery = Delivery.WAITING,
        percent: int = 0,
        error: str | None = None,
    ) -> None:
        if self._is_dressed():
            delivery, percent = Delivery.READY, 100
            self._report(None)
        sets, worn = self.library.checksums, self._wearing.checksum
        pictured = worn if worn and worn in sets.values() else self._wanted
        self.publish(
            AvatarState(
                tuple(sets), self._wearing.chosen, pictured, delivery, percent, error
            )
        )

    def _save(self) -> None:
        self._store.async_delay_save(lambda: asdict(self._wearing), SAVE_DELAY_SECONDS)
