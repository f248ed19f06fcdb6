"""Speech to text on the brain."""

import logging
from collections.abc import AsyncIterable
from typing import override

from homeassistant.components import stt
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .brain import BrainError
from .brain_coordinator import BrainConfigEntry
from .entity import BrainEntity
from .vocabulary import async_get_vocabulary

_LOGGER = logging.getLogger(__name__)

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: BrainConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the engine."""
    async_add_entities([BrainSpeechToText(entry.runtime_data, "stt")])


class BrainSpeechToText(BrainEntity, stt.SpeechToTextEntity):
    """Takes the audio in the one form that Assist produces."""

    @property
    @override
    def supported_languages(self) -> list[str]:
        return list(self.coordinator.data.stt_languages)

    @property
    @override
    def supported_formats(self) -> list[stt.AudioFormats]:
        return [stt.AudioFormats.WAV]

    @property
    @override
    def supported_codecs(self) -> list[stt.AudioCodecs]:
        return [stt.AudioCodecs.PCM]

    @property
    @override
    def supported_bit_rates(self) -> list[stt.AudioBitRates]:
        return [stt.AudioBitRates.BITRATE_16]

    @property
    @override
    def supported_sample_rates(self) -> list[stt.AudioSampleRates]:
        return [stt.AudioSampleRates.SAMPLERATE_16000]

    @property
    @override
    def supported_channels(self) -> list[stt.AudioChannels]:
        return [stt.AudioChannels.CHANNEL_MONO]

    @override
    async def async_process_audio_stream(
        self, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> stt.SpeechResult:
        try:
            text = await self.coordinator.client.transcribe(
                stream, metadata.language, async_get_vocabulary(self.hass)
            )
        except BrainError as error:
            _LOGGER.warning("The brain could not transcribe: %s", error)
            return stt.SpeechResult(None, stt.SpeechResultState.ERROR)
        return stt.SpeechResult(text, stt.SpeechResultState.SUCCESS)
