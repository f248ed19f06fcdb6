"""The choice of face set, its picture, and how far it has got."""

import io
from datetime import datetime
from operator import attrgetter
from typing import override

from homeassistant.components.image import ImageEntity
from homeassistant.components.select import SelectEntity
from homeassistant.components.sensor import SensorDeviceClass
from homeassistant.const import PERCENTAGE, EntityCategory
from homeassistant.core import callback
from homeassistant.util import dt as dt_util
from PIL import Image

from ..coordinator import RobotCoordinator
from ..entity import (
    RobotEntity,
    RobotEntityDescription,
    RobotSensor,
    RobotSensorDescription,
)
from ..robot import Face
from ..robot.avatar_set import FRAME_SIZE
from .keeper import Delivery
from .library import UnreadableSetError

SCREEN_SIZE = (320, 240)
KEEPER = attrgetter("avatar")
# None needs the robot, which gets its face when it is back.
CHOICE = RobotEntityDescription(
    key="avatar", entity_category=EntityCategory.CONFIG, layer=KEEPER
)
PICTURE = RobotEntityDescription(key="avatar_picture", layer=KEEPER)
STATUS = RobotSensorDescription(
    key="avatar_status",
    device_class=SensorDeviceClass.ENUM,
    entity_category=EntityCategory.DIAGNOSTIC,
    options=[delivery.value for delivery in Delivery],
    layer=KEEPER,
    read=lambda robot: robot.avatar.data.delivery.value,
)
PROGRESS = RobotSensorDescription(
    key="avatar_progress",
    entity_category=EntityCategory.DIAGNOSTIC,
    native_unit_of_measurement=PERCENTAGE,
    layer=KEEPER,
    read=lambda robot: robot.avatar.data.percent,
)


def selects(robot: RobotCoordinator) -> list[RobotEntity]:
    """Return the choice of set."""
    return [AvatarSelect(robot, CHOICE)] if robot.avatar.supported else []


def images(robot: RobotCoordinator) -> list[RobotEntity]:
    """Return the picture of the face."""
    return [AvatarImage(robot)] if robot.avatar.supported else []


def sensors(robot: RobotCoordinator) -> list[RobotEntity]:
    """Return the state and progress of the transfer."""
    if not robot.avatar.supported:
        return []
    return [StatusSensor(robot, STATUS), RobotSensor(robot, PROGRESS)]


class AvatarSelect(RobotEntity, SelectEntity):
    """Which set the robot wears."""

    @property
    @override
    def options(self) -> list[str]:
        return list(self.coordinator.avatar.data.names)

    @property
    @override
    def current_option(self) -> str:
        return self.coordinator.avatar.data.chosen

    @override
    async def async_select_option(self, option: str) -> None:
        self.coordinator.avatar.choose(option)


class StatusSensor(RobotSensor):
    """Whether the robot has the chosen set, and if not, why."""

    @property
    @override
    def extra_state_attributes(self) -> dict[str, str | None]:
        return {"error": self.coordinator.avatar.data.error}


class AvatarImage(RobotEntity, ImageEntity):
    """The resting face. Blinks and passing expressions would fill the recorder."""

    _attr_content_type = "image/png"

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, PICTURE)
        ImageEntity.__init__(self, robot.hass)
        self._stamped = (self._subject, dt_util.utcnow())

    @property
    def _subject(self) -> tuple[str, Face]:
        robot = self.coordinator
        return robot.avatar.data.pictured, robot.data.settings.face

    @property
    @override
    def image_last_updated(self) -> datetime:
        if self._stamped[0] != self._subject:
            self._stamped = (self._subject, dt_util.utcnow())
        return self._stamped[1]

    @callback
    @override
    def async_update_token(self) -> None:
        # A new one every five minutes is a recorder row each time, to guard a drawing.
        if not self.access_tokens:
            super().async_update_token()

    @override
    async def async_image(self) -> bytes | None:
        checksum, face = self._subject
        try:
            frame = (await self.coordinator.avatar.library.async_read(checksum)).frame(
                face
            )
        except UnreadableSetError:
            return None
        return await self.hass.async_add_executor_job(_png, frame)


def _png(frame: bytes) -> bytes:
    picture = Image.frombytes("RGB", FRAME_SIZE, frame, "raw", "BGR;16")
    file = io.BytesIO()
    picture.resize(SCREEN_SIZE, Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()
