"""The robot's speaker as a media player."""

from dataclasses import dataclass
from typing import Any, override

from homeassistant.components import media_source
from homeassistant.components.media_player import (
    ATTR_MEDIA_ANNOUNCE,
    BrowseMedia,
    MediaPlayerDeviceClass,
    MediaPlayerEntity,
    MediaPlayerEntityDescription,
    MediaPlayerEntityFeature,
    MediaPlayerState,
    MediaType,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import RobotConfigEntry
from .entity import RobotEntity, RobotEntityDescription
from .errors import mistake
from .robot import Feature
from .voice import Announcement
from .voice.media import is_playable, spoken_text

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class SpeakerDescription(RobotEntityDescription, MediaPlayerEntityDescription):
    """It plays on through the rests between a timer's rings."""


SPEAKER = SpeakerDescription(
    key="speaker",
    device_class=MediaPlayerDeviceClass.SPEAKER,
    layer=lambda robot: robot.reflexes.alarm,
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the media player."""
    async_add_entities([RobotSpeaker(entry.runtime_data, SPEAKER)])


class RobotSpeaker(RobotEntity, MediaPlayerEntity):
    """It stays available while the robot is away, so that speech can be queued."""

    @property
    @override
    def supported_features(self) -> MediaPlayerEntityFeature:
        features = (
            MediaPlayerEntityFeature.BROWSE_MEDIA
            | MediaPlayerEntityFeature.MEDIA_ANNOUNCE
            | MediaPlayerEntityFeature.PLAY_MEDIA
            | MediaPlayerEntityFeature.STOP
        )
        if Feature.VOLUME in self.coordinator.profile.features:
            features |= (
                MediaPlayerEntityFeature.VOLUME_SET
                | MediaPlayerEntityFeature.VOLUME_STEP
            )
        return features

    @property
    @override
    def state(self) -> MediaPlayerState:
        playing = self.coordinator.data.playing or self.coordinator.reflexes.alarm.data
        return MediaPlayerState.PLAYING if playing else MediaPlayerState.IDLE

    @property
    @override
    def volume_level(self) -> float | None:
        volume = self.coordinator.data.volume
        return None if volume is None else volume / 100

    @override
    async def async_set_volume_level(self, volume: float) -> None:
        await self.coordinator.async_change(unsent_volume=round(volume * 100))

    @override
    async def async_media_stop(self) -> None:
        self.coordinator.reflexes.alarm.silence()
        self.coordinator.conversation.stop_playing()

    @override
    async def async_play_media(
        self, media_type: MediaType | str, media_id: str, **kwargs: Any
    ) -> None:
        if not is_playable(media_id):
            raise mistake("not_media")
        coordinator = self.coordinator
        words = spoken_text(media_id)
        # A factory robot can only play it at the next conversation.
        can_start = coordinator.profile.firmware.stays_connected
        if words or kwargs.get(ATTR_MEDIA_ANNOUNCE) or not can_start:
            await coordinator.conversation.announce(
                Announcement(message=words, media_id=media_id)
            )
        else:
            await coordinator.async_connected_robot()
            await coordinator.conversation.play_media(media_id)

    @override
    async def async_browse_media(
        self,
        media_content_type: MediaType | str | None = None,
        media_content_id: str | None = None,
    ) -> BrowseMedia:
        return await media_source.async_browse_media(
            self.hass,
            media_content_id,
            content_filter=lambda item: item.media_content_type.startswith("audio/"),
        )
