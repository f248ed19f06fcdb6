"""The face, the modes, and Assist's own choices."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, override

from homeassistant.components.assist_pipeline import (
    AssistPipelineSelect,
    VadSensitivitySelect,
)
from homeassistant.components.select import SelectEntity, SelectEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .avatars import entities as avatars
from .body import LedMode, SceneMode
from .const import DOMAIN
from .coordinator import RobotConfigEntry, RobotCoordinator
from .entity import RobotEntity, RobotEntityDescription, supported
from .robot import Face, Feature
from .settings import BackendKind, MotionLevel, Settings
from .sight import entities as sight

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class RobotSelectDescription(RobotEntityDescription, SelectEntityDescription):
    """A select whose key is the name of a setting."""

    choices: type[StrEnum]
    read: Callable[[Settings], StrEnum | None]


SELECTS = (
    RobotSelectDescription(
        key="face",
        feature=Feature.FACE,
        choices=Face,
        read=lambda settings: settings.face,
    ),
    RobotSelectDescription(
        key="scene_mode", choices=SceneMode, read=lambda settings: settings.scene_mode
    ),
    RobotSelectDescription(
        key="voice",
        entity_category=EntityCategory.CONFIG,
        choices=BackendKind,
        read=lambda settings: settings.voice,
    ),
    RobotSelectDescription(
        key="motion",
        stays_connected=True,
        entity_category=EntityCategory.CONFIG,
        choices=MotionLevel,
        read=lambda settings: settings.motion,
    ),
    RobotSelectDescription(
        key="led_mode",
        entity_category=EntityCategory.CONFIG,
        choices=LedMode,
        read=lambda settings: settings.led_mode,
    ),
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the selects."""
    coordinator = entry.runtime_data
    async_add_entities([*avatars.selects(coordinator), *sight.selects(coordinator)])
    async_add_entities(
        [
            *(
                RobotSelect(coordinator, each)
                for each in supported(coordinator, SELECTS)
            ),
            RobotPipelineSelect(coordinator),
            RobotSensitivitySelect(coordinator),
        ]
    )


class RobotSelect(RobotEntity, SelectEntity):
    """One of the robot's settings."""

    entity_description: RobotSelectDescription

    @property
    @override
    def options(self) -> list[str]:
        return [choice.value for choice in self.entity_description.choices]

    @property
    @override
    def current_option(self) -> str | None:
        choice = self.entity_description.read(self.coordinator.data.settings)
        return choice and choice.value

    @override
    async def async_select_option(self, option: str) -> None:
        description = self.entity_description
        change: dict[str, Any] = {description.key: description.choices(option)}
        if description.choices in {SceneMode, LedMode}:
            await self.coordinator.async_set_modes(by="home_assistant", **change)
        else:
            await self.coordinator.async_change(**change)


class RobotPipelineSelect(AssistPipelineSelect):
    """Which assistant the robot talks to."""

    _attr_has_entity_name = True

    def __init__(self, coordinator: RobotCoordinator) -> None:
        super().__init__(coordinator.hass, DOMAIN, coordinator.mac)
        self._attr_device_info = coordinator.device_info


class RobotSensitivitySelect(VadSensitivitySelect):
    """How long a pause ends a request."""

    _attr_has_entity_name = True

    def __init__(self, coordinator: RobotCoordinator) -> None:
        super().__init__(coordinator.hass, coordinator.mac)
        self._attr_device_info = coordinator.device_info
