"""Notifications that the robot says."""

from typing import override

from homeassistant.components.notify import (
    NotifyEntity,
    NotifyEntityDescription,
    NotifyEntityFeature,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry
from .entity import RobotEntity
from .voice import Announcement

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the notifier."""
    async_add_entities(
        [SpeechNotifier(entry.runtime_data, NotifyEntityDescription(key="speech"))]
    )


class SpeechNotifier(RobotEntity, NotifyEntity):
    """Says a message, or queues it."""

    _attr_supported_features = NotifyEntityFeature.TITLE

    @override
    async def async_send_message(self, message: str, title: str | None = None) -> None:
        text = f"{title}: {message}" if title else message
        await self.coordinator.conversation.announce(Announcement(message=text))
