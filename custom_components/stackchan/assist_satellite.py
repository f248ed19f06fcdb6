"""The robot as an Assist satellite."""

import asyncio
from dataclasses import replace
from typing import Any, override

from homeassistant.components.assist_pipeline import PipelineEvent
from homeassistant.components.assist_satellite import (
    AssistSatelliteAnnouncement,
    AssistSatelliteAnswer,
    AssistSatelliteConfiguration,
    AssistSatelliteEntity,
    AssistSatelliteEntityDescription,
    AssistSatelliteEntityFeature,
)
from homeassistant.components.assist_satellite.const import PREANNOUNCE_URL
from homeassistant.components.assist_satellite.entity import AssistSatelliteState
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN
from .coordinator import RobotConfigEntry, RobotCoordinator
from .entity import RobotEntity
from .errors import failure, mistake
from .robot import Feature
from .voice import Announcement
from .voice.assist import TTS_OPTIONS
from .voice.media import is_playable, spoken_text

PARALLEL_UPDATES = 0

MAX_QUESTION_SECONDS = 180.0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the satellite."""
    async_add_entities([RobotSatellite(entry.runtime_data)])


class RobotSatellite(RobotEntity, AssistSatelliteEntity):
    """It stays available while the robot is away, so that announcements can queue."""

    _attr_supported_features = AssistSatelliteEntityFeature.ANNOUNCE
    _attr_tts_options = TTS_OPTIONS

    def __init__(self, coordinator: RobotCoordinator) -> None:
        super().__init__(coordinator, AssistSatelliteEntityDescription(key="satellite"))
        self._one_announcement = asyncio.Lock()
        if Feature.LIVE_MICROPHONE in coordinator.profile.features:
            self._attr_supported_features |= (
                AssistSatelliteEntityFeature.START_CONVERSATION
            )

    @property
    @override
    def pipeline_entity_id(self) -> str | None:
        return self._select_entity_id("pipeline")

    @property
    @override
    def vad_sensitivity_entity_id(self) -> str | None:
        return self._select_entity_id("vad_sensitivity")

    @property
    def awaits_answer(self) -> bool:
        """Whether `ask_question` is waiting for the next words."""
        return self._ask_question_future is not None

    def show(self, state: AssistSatelliteState) -> None:
        """Follow a turn, unless an announcement owns the entity's state."""
        if not self._is_announcing:
            self._set_state(state)

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self.coordinator.assist.satellite = self

    @override
    async def async_will_remove_from_hass(self) -> None:
        self.coordinator.assist.satellite = None
        await super().async_will_remove_from_hass()

    @override
    def async_get_configuration(self) -> AssistSatelliteConfiguration:
        # The wake word is compiled into the firmware.
        return AssistSatelliteConfiguration([], [], max_active_wake_words=1)

    @override
    async def async_set_configuration(
        self, config: AssistSatelliteConfiguration
    ) -> None:
        raise mistake("fixed_wake_word")

    @override
    def on_pipeline_event(self, event: PipelineEvent) -> None:
        self.coordinator.assist.on_pipeline_event(event)

    @override
    async def async_internal_announce(
        self,
        message: str | None = None,
        media_id: str | None = None,
        preannounce: bool = True,
        preannounce_media_id: str = PREANNOUNCE_URL,
    ) -> None:
        # Home Assistant would refuse a second one as busy, where ours take turns.
        async with self._one_announcement:
            if not self.coordinator.conversation.in_turn:
                await super().async_internal_announce(
                    message, media_id, preannounce, preannounce_media_id
                )
                return
        # It would also cancel the request that someone is making.
        chime_id = preannounce_media_id if preannounce else None
        await self.coordinator.conversation.announce(
            _announcement(message, media_id, chime_id)
        )

    @override
    async def async_announce(self, announcement: AssistSatelliteAnnouncement) -> None:
        await self.coordinator.conversation.announce(
            _ours(announcement, is_question=False)
        )

    @override
    async def async_start_conversation(
        self, start_announcement: AssistSatelliteAnnouncement
    ) -> None:
        await self.coordinator.async_connected_robot()
        await self.coordinator.conversation.ask(
            _ours(start_announcement, is_question=True)
        )

    @override
    async def async_internal_ask_question(
        self, *args: Any, **kwargs: Any
    ) -> AssistSatelliteAnswer | None:
        # Home Assistant would wait for ever if the robot vanished before its turn.
        try:
            async with asyncio.timeout(MAX_QUESTION_SECONDS):
                return await super().async_internal_ask_question(*args, **kwargs)
        except TimeoutError as error:
            raise failure("cannot_ask") from error

    def _select_entity_id(self, key: str) -> str | None:
        """Return one of our selects, unless the user has disabled it."""
        entity_id = er.async_get(self.hass).async_get_entity_id(
            Platform.SELECT, DOMAIN, f"{self.coordinator.mac}-{key}"
        )
        return entity_id if entity_id and self.hass.states.get(entity_id) else None


def _ours(theirs: AssistSatelliteAnnouncement, *, is_question: bool) -> Announcement:
    """Keep the media's own id, since its signed URL may not last through a wait."""
    media_id = None if theirs.tts_token else theirs.original_media_id
    ours = _announcement(theirs.message, media_id, theirs.preannounce_media_id)
    return replace(ours, tts_token=theirs.tts_token, is_question=is_question)


def _announcement(
    message: str | None, media_id: str | None, chime_id: str | None
) -> Announcement:
    if media_id and not is_playable(media_id):
        raise mistake("not_media")
    words = message or spoken_text(media_id or "")
    return Announcement(message=words, media_id=media_id or None, chime_id=chime_id)
