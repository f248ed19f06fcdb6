"""The choice of face set, its picture, and how far it has got."""

import io
from datetime import datetime
from typing import override

from homeassistant.components.image import ImageEntity
from homeassistant.components.select import SelectEntity
from homeassistant.components.sensor import SensorDeviceClass, SensorEntity
from homeassistant.const import PERCENTAGE, EntityCategory
from homeassistant.core import callback
from homeassistant.util import dt as dt_util
from PIL import Image

from ..coordinator import RobotCoordinator
from ..entity import RobotEntity, RobotEntityDescription
from ..robot import Face
from ..robot.avatar_set import FRAME_SIZE
from .keeper import Delivery
from .library import UnreadableSetError

SCREEN_SIZE = (320, 240)


def selects(robot: RobotCoordinator) -> list[RobotEntity]:
    """Return the choice of set."""
    return [AvatarSelect(robot, "avatar")] if robot.avatar.supported else []


def images(robot: RobotCoordinator) -> list[RobotEntity]:
    """Return the picture of the face."""
    return [AvatarImage(robot, "avatar_picture")] if robot.avatar.supported else []


def sensors(robot: RobotCoordinator) -> list[RobotEntity]:
    """Return the state and progress of the transfer."""
    if not robot.avatar.supported:
        return []
    return [
        StatusSensor(robot, "avatar_status"),
        ProgressSensor(robot, "avatar_progress"),
    ]


class AvatarEntity(RobotEntity):
    """It works while the robot is away, which then gets its face on returning."""

    def __init__(self, robot: RobotCoordinator, key: str) -> None:
        super().__init__(
            robot, RobotEntityDescription(key=key, layer=lambda robot: robot.avatar)
        )
        self._keeper = robot.avatar


class AvatarSelect(AvatarEntity, SelectEntity):
    """Which set the robot wears."""

    _attr_entity_category = EntityCategory.CONFIG

    @property
    @override
    def options(self) -> list[str]:
        return list(self._keeper.data.names)

    @property
    @override
    def current_option(self) -> str:
        return self._keeper.data.chosen

    @override
    async def async_select_option(self, option: str) -> None:
        self._keeper.choose(option)


class StatusSensor(AvatarEntity, SensorEntity):
    """Whether the robot has the chosen set, and if not, why."""

    _attr_device_class = SensorDeviceClass.ENUM
    _attr_entity_category = EntityCategory.DIAGNOSTIC
    _attr_options = [delivery.value for delivery in Delivery]  # noqa: RUF012 - as its base has it

    @property
    @override
    def native_value(self) -> str:
        return self._keeper.data.delivery.value

    @property
    @override
    def extra_state_attributes(self) -> dict[str, str | None]:
        return {"error": self._keeper.data.error}


class ProgressSensor(AvatarEntity, SensorEntity):
    """How much of the chosen set has been sent."""

    _attr_entity_category = EntityCategory.DIAGNOSTIC
    _attr_native_unit_of_measurement = PERCENTAGE

    @property
    @override
    def native_value(self) -> int:
        return self._keeper.data.percent


class AvatarImage(AvatarEntity, ImageEntity):
    """The resting face. Blinks and passing expressions would fill the recorder."""

    _attr_content_type = "image/png"

    def __init__(self, robot: RobotCoordinator, key: str) -> None:
        super().__init__(robot, key)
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
            frame = (await self._keeper.library.async_read(checksum)).frame(face)
        except UnreadableSetError:
            return None
        return await self.hass.async_add_executor_job(_png, frame)


def _png(frame: bytes) -> bytes:
    picture = Image.frombytes("RGB", FRAME_SIZE, frame, "raw", "BGR;16")
    file = io.BytesIO()
    picture.resize(SCREEN_SIZE, Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()
