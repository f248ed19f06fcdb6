"""What sight keeps across restarts. It holds no picture, feature or name."""

import logging
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from ..robot import Pose
from ..settings import robot_store
from .aim import Calibration
from .pursuit import Tracking

_LOGGER = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Notes:
    """The stored form."""

    tracking: Tracking = Tracking.LAZY
    calibration: Calibration = field(default_factory=Calibration)
    guest_forced: bool = False
    guest_seen: bool = False

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Read the stored form."""
        axes = data["calibration"]
        seat = axes["seat"] and Pose.nearest(**axes["seat"])
        return cls(
            Tracking(data["tracking"]),
            Calibration(int(axes["yaw_sign"]), int(axes["pitch_sign"]), seat),
            bool(data["guest_forced"]),
            bool(data["guest_seen"]),
        )


class Notebook:
    """One robot's file. Changes are rare, and each is written at once."""

    def __init__(self, hass: HomeAssistant, mac: str) -> None:
        self.notes = Notes()
        self._mac = mac
        self._store: Store[dict[str, Any]] = robot_store(hass, mac, "sight")
        self._unsaved = False

    async def async_load(self) -> None:
        """Read the file. If it is damaged, a guest may have been there."""
        try:
            if (stored := await self._store.async_load()) is not None:
                self.notes = Notes.from_dict(stored)
        except KeyError, TypeError, ValueError:
            _LOGGER.warning("Robot %s has lost its calibration of sight", self._mac)
            self.notes = Notes(guest_seen=True)

    def note(self, **changes: Any) -> None:  # noqa: ANN401 - its fields
        """Change the notes, and start writing them."""
        if (notes := replace(self.notes, **changes)) != self.notes:
            self.notes, self._unsaved = notes, True
            self._store.async_delay_save(lambda: asdict(self.notes))

    async def async_flush(self) -> None:
        """Return once every change is on disk."""
        if self._unsaved:
            self._unsaved = False
            await self._store.async_save(asdict(self.notes))
