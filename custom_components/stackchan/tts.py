"""Text to speech on the brain."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import override

from homeassistant.components import tts
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import language as language_util

from .brain import BrainError
from .brain_coordinator import BrainConfigEntry
from .entity import BrainEntity
from .errors import failure

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: BrainConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the engine."""
    async_add_entities([BrainTextToSpeech(entry.runtime_data, "tts")])


class BrainTextToSpeech(BrainEntity, tts.TextToSpeechEntity):
    """Speaks each sentence as soon as its text has come."""

    _attr_supported_options = [tts.ATTR_VOICE]  # noqa: RUF012 - as the base has it

    @property
    @override
    def supported_languages(self) -> list[str]:
        return list(
            dict.fromkeys(voice.language for voice in self.coordinator.data.voices)
        )

    @property
    @override
    def default_language(self) -> str:
        languages, config = self.supported_languages, self.hass.config
        return [
            *language_util.matches(config.language, languages, config.country),
            *languages,
        ][0]

    @override
    def async_get_supported_voices(self, language: str) -> list[tts.Voice]:
        voices = self.coordinator.data.voices
        return [
            tts.Voice(voice.id, voice.name)
            for voice in voices
            if voice.language == language
        ]

    @override
    async def async_stream_tts_audio(
        self, request: tts.TTSAudioRequest
    ) -> tts.TTSAudioResponse:
        return tts.TTSAudioResponse("wav", self._audio(request))

    async def _audio(self, request: tts.TTSAudioRequest) -> AsyncGenerator[bytes]:
        voice = request.options.get(tts.ATTR_VOICE)
        audio = self.coordinator.client.synthesize(
            request.message_gen, request.language, voice
        )
        try:
            async with aclosing(audio):
                async for chunk in audio:
                    yield chunk
        except BrainError as error:
            raise failure("brain_failed", cause=error) from error
