"""The entities of sight. Names and sentences go in attributes that are not recorded."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, override

from homeassistant.components.binary_sensor import BinarySensorDeviceClass
from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.components.image import ImageEntity, ImageEntityDescription
from homeassistant.components.select import SelectEntity, SelectEntityDescription
from homeassistant.components.sensor import SensorDeviceClass
from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import callback

from ..body import Audience
from ..coordinator import RobotCoordinator
from ..entity import (
    RobotBinarySensor,
    RobotBinarySensorDescription,
    RobotEntity,
    RobotEntityDescription,
    RobotSensor,
    RobotSensorDescription,
)
from ..layer import Layer
from .options import Options
from .pursuit import Tracking
from .status import Status

# Each new token of an image is a row in the recorder, by default every five minutes.
TOKEN_SECONDS = 4 * 3600.0


@dataclass(frozen=True, kw_only=True)
class _Switch(RobotEntityDescription, SwitchEntityDescription):
    # Config entities are not exposed to Assist, and so are out of a model's reach.
    entity_category: EntityCategory | None = EntityCategory.CONFIG
    read: Callable[[RobotCoordinator], bool]
    write: Callable[[RobotCoordinator, bool], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class _Button(RobotEntityDescription, ButtonEntityDescription):
    entity_category: EntityCategory | None = EntityCategory.CONFIG
    press: Callable[[RobotCoordinator], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class _Sensor(RobotSensorDescription):
    device_class: SensorDeviceClass | None = SensorDeviceClass.ENUM
    details: Callable[[RobotCoordinator], dict[str, Any] | None] = lambda _robot: None


@dataclass(frozen=True, kw_only=True)
class _Event(EventEntityDescription):
    source: Callable[[RobotCoordinator], Layer[Any]]
    details: Callable[[Any], dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class _Select(RobotEntityDescription, SelectEntityDescription):
    pass


@dataclass(frozen=True, kw_only=True)
class _Image(RobotEntityDescription, ImageEntityDescription):
    pass


def _has_guest(robot: RobotCoordinator) -> bool | None:
    policy = robot.body.policy
    return None if policy.audience is Audience.UNKNOWN else policy.has_guest


def _baseline(robot: RobotCoordinator) -> str:
    if not Options.of(robot.config_entry).expression:
        return "off"
    return "ready" if robot.sight.expression.data.warmed_up else "learning"


def _deviation(robot: RobotCoordinator) -> dict[str, Any]:
    now = robot.sight.expression.data
    return {"person": now.person, "unusual": now.unusual, "z_score": now.z_score}


PRESENCE = RobotBinarySensorDescription(
    key="presence",
    device_class=BinarySensorDeviceClass.OCCUPANCY,
    layer=lambda robot: robot.sight.presence,
    read=lambda robot: robot.sight.presence.data,
)
GUEST = RobotBinarySensorDescription(
    key="guest", layer=lambda robot: robot.sight.guests, read=_has_guest
)
SIGHT = _Switch(
    key="sight",
    read=lambda robot: robot.data.settings.sight,
    write=lambda robot, on: robot.async_change(sight=on),
)
FORCE_GUEST = _Switch(
    key="force_guest",
    layer=lambda robot: robot.sight.guests,
    read=lambda robot: robot.sight.guests.forced,
    write=lambda robot, on: robot.sight.guests.async_force(forced=on),
)
CALIBRATE = _Button(
    key="calibrate", press=lambda robot: robot.sight.tracker.async_calibrate()
)
RESET_EXPRESSION = _Button(
    key="reset_expression", press=lambda robot: robot.sight.expression.async_reset()
)
SENSORS = (
    _Sensor(
        key="sight_status",
        options=[status.value for status in Status],
        layer=lambda robot: robot.sight.status,
        read=lambda robot: robot.sight.status.data.value,
    ),
    _Sensor(
        key="expression",
        entity_category=EntityCategory.DIAGNOSTIC,
        options=["off", "learning", "ready"],
        layer=lambda robot: robot.sight.expression,
        read=_baseline,
        details=_deviation,
    ),
)
EVENTS = (
    _Event(
        key="observation",
        event_types=["observed"],
        source=lambda robot: robot.sight.observation,
        details=lambda sentence: {"text": sentence},
    ),
    _Event(
        key="album",
        event_types=["saved"],
        source=lambda robot: robot.sight.album.saved,
        details=lambda photo: {
            "media_content_id": photo.media_content_id,
            "path": str(photo.path),
        },
    ),
)
TRACKING = _Select(
    key="tracking",
    entity_category=EntityCategory.CONFIG,
    options=[mode.value for mode in Tracking],
    layer=lambda robot: robot.sight.tracker,
)
PHOTO = _Image(key="photo", layer=lambda robot: robot.sight.album)


def binary_sensors(robot: RobotCoordinator) -> list[RobotBinarySensor]:
    """Return presence and guest, which also work without a camera."""
    return [PresenceSensor(robot, PRESENCE), RobotBinarySensor(robot, GUEST)]


def switches(robot: RobotCoordinator) -> list[SightSwitch]:
    """Return the camera's switch, and the user's say-so about guests."""
    kinds = (SIGHT, FORCE_GUEST) if robot.sight.has_camera else (FORCE_GUEST,)
    return [SightSwitch(robot, each) for each in kinds]


def buttons(robot: RobotCoordinator) -> list[SightButton]:
    """Return calibration, and the baseline's reset."""
    kinds = (CALIBRATE, RESET_EXPRESSION)
    return [SightButton(robot, each) for each in kinds if robot.sight.can_track]


def sensors(robot: RobotCoordinator) -> list[SightSensor]:
    """Return how much it sees, and the baseline of a robot that keeps watching."""
    kinds = SENSORS if robot.sight.can_track else SENSORS[:1]
    return [SightSensor(robot, each) for each in kinds if robot.sight.has_camera]


def events(robot: RobotCoordinator) -> list[SightEvent]:
    """Return observations and saved photos."""
    return [SightEvent(robot, each) for each in EVENTS if robot.sight.has_camera]


def selects(robot: RobotCoordinator) -> list[TrackingSelect]:
    """Return the way of tracking."""
    return [TrackingSelect(robot, TRACKING)] if robot.sight.can_track else []


def images(robot: RobotCoordinator) -> list[AlbumImage]:
    """Return the album's latest photo."""
    return [AlbumImage(robot)] if robot.sight.has_camera else []


class PresenceSensor(RobotBinarySensor):
    """Names who is there."""

    _unrecorded_attributes = frozenset({"people"})

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any]:
        return {"people": list(self.coordinator.sight.names)}


class SightSwitch(RobotEntity, SwitchEntity):
    """A switch that works while the robot is away."""

    entity_description: _Switch

    @property
    @override
    def is_on(self) -> bool:
        return self.entity_description.read(self.coordinator)

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.entity_description.write(self.coordinator, True)  # noqa: FBT003

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.entity_description.write(self.coordinator, False)  # noqa: FBT003


class SightButton(RobotEntity, ButtonEntity):
    """A press lasts until the work is done, so that a failure is shown."""

    entity_description: _Button

    @override
    async def async_press(self) -> None:
        await self.entity_description.press(self.coordinator)


class SightSensor(RobotSensor):
    """One of a few states."""

    entity_description: _Sensor
    _unrecorded_attributes = frozenset({"person", "unusual", "z_score"})

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any] | None:
        return self.entity_description.details(self.coordinator)


class SightEvent(RobotEntity, EventEntity):
    """Fires whenever its layer publishes."""

    entity_description: _Event
    _unrecorded_attributes = frozenset({"text"})

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        description = self.entity_description
        source = description.source(self.coordinator)

        @callback
        def fire() -> None:
            self._trigger_event(self.event_types[0], description.details(source.data))
            self.async_write_ha_state()

        self.async_on_remove(source.async_add_listener(fire))


class TrackingSelect(RobotEntity, SelectEntity):
    """How closely the head follows a face."""

    @property
    @override
    def current_option(self) -> str:
        return self.coordinator.sight.tracker.data.value

    @override
    async def async_select_option(self, option: str) -> None:
        await self.coordinator.sight.tracker.async_set_mode(Tracking(option))


class AlbumImage(RobotEntity, ImageEntity):
    """Never a live picture, and none at all while a guest is there."""

    _token_made_at = -math.inf

    def __init__(self, robot: RobotCoordinator) -> None:
        RobotEntity.__init__(self, robot, PHOTO)
        ImageEntity.__init__(self, robot.hass)

    @property
    @override
    def image_last_updated(self) -> datetime | None:
        photo = self.coordinator.sight.album.data
        return photo.taken_at if photo else None

    @override
    def image(self) -> bytes | None:
        photo = self.coordinator.sight.album.data
        if photo is None or self.coordinator.body.policy.has_guest:
            return None
        try:
            return photo.path.read_bytes()
        except OSError:  # The user may delete it in the media browser.
            return None

    @callback
    @override
    def async_update_token(self) -> None:
        now = self.coordinator.hass.loop.time()
        if now - self._token_made_at >= TOKEN_SECONDS:
            self._token_made_at = now
            super().async_update_token()
