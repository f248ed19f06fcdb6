"""The date, whether it is night, and what has already happened today."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, override

from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from ..settings import SAVE_DELAY_SECONDS, robot_store
from .reflex import Reflex
from .tuning import is_between, time_of

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

# The clock or the time zone may be changed meanwhile.
MAX_WAIT_SECONDS = 900.0


@dataclass(frozen=True, slots=True)
class Today:
    """All that the reflexes need of the clock."""

    date: date
    is_night: bool = False


class Day(Reflex[Today]):
    """Changes at midnight, and at each end of the night."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, Today(dt_util.now().date()))
        self._store: Store[dict[str, Any]] = robot_store(
            self.hass, robot.mac, "reflexes"
        )
        self._last_done: dict[str, Any] = {}

    @override
    async def async_start(self) -> None:
        self._last_done = await self._store.async_load() or {}

    @override
    async def async_stop(self) -> None:
        await super().async_stop()
        await self._store.async_save(self._last_done)

    @override
    def reconsider(self) -> None:
        now, night = dt_util.now(), (self.tuning.night_start, self.tuning.night_end)
        edges = (
            *(datetime.combine(now, time_of(edge), now.tzinfo) for edge in night),
            dt_util.start_of_local_day(now.date() + timedelta(days=1)),
        )
        # Subtracting local times would miss a change to or from summer time.
        waits = (edge.timestamp() - now.timestamp() for edge in edges)
        wait = min(each for each in (*waits, MAX_WAIT_SECONDS) if each > 0)
        self.after(wait, self.reconsider)
        self.publish(Today(now.date(), is_between(now.time(), *night)))

    def is_first(self, deed: str) -> bool:
        """Whether a deed is still to be done today, which it then no longer is."""
        today = self.data.date.isoformat()
        if self._last_done.get(deed) == today:
            return False
        self._last_done[deed] = today
        self._store.async_delay_save(lambda: self._last_done, SAVE_DELAY_SECONDS)
        return True
