"""The voice back end that runs on an Assist pipeline."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from homeassistant.components import assist_pipeline, stt, tts
from homeassistant.components.assist_pipeline import (
    PipelineEvent,
    PipelineStage,
)
from homeassistant.components.assist_pipeline.select import get_chosen_pipeline
from homeassistant.components.assist_satellite.entity import AssistSatelliteState
from homeassistant.core import HomeAssistant

from ..body import Sound
from ..const import DOMAIN
from ..errors import mistake
from ..understanding import Deed, Understanding
from .backend import Request
from .media import speech_audio
from .pipeline_run import PipelineRun
from .turn import Stage, Turn

if TYPE_CHECKING:
    from ..assist_satellite import RobotSatellite

# Asking for more than the format makes Home Assistant start ffmpeg for every reply.
TTS_OPTIONS = {tts.ATTR_PREFERRED_FORMAT: "wav"}


class AssistBackend:
    """Hears and speaks with the pipeline that is selected for one robot."""

    # Its detector gives up after 15 seconds, counted from the microphone's opening.
    hears_late_speech = False

    def __init__(
        self, hass: HomeAssistant, mac: str, understanding: Understanding
    ) -> None:
        self.satellite: RobotSatellite | None = None
        self._hass = hass
        self._mac = mac
        self._understanding = understanding
        self._run: PipelineRun | None = None

    @property
    def language(self) -> str:
        """The language that the robot speaks."""
        pipeline = self._pipeline
        return pipeline.tts_language or pipeline.language

    def check_voice(self) -> None:
        """Raise if the pipeline has no voice."""
        self._open_voice().delete()

    def _open_voice(self) -> tts.ResultStream:
        pipeline = self._pipeline
        engine = tts.async_resolve_engine(self._hass, pipeline.tts_engine)
        if engine is None:
            raise mistake("no_tts", pipeline=pipeline.name)
        voice = {tts.ATTR_VOICE: pipeline.tts_voice} if pipeline.tts_voice else {}
        return tts.async_create_stream(
            self._hass, engine, pipeline.tts_language, TTS_OPTIONS | voice
        )

    def synthesize(self, text: str) -> Sound:
        """Start turning text into speech."""
        stream = self._open_voice()

        async def whole() -> AsyncGenerator[str]:
            yield text

        # Home Assistant would keep a plain message on disk, and log it if it failed.
        stream.async_set_message_stream(whole())
        return Sound(speech_audio(stream))

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[Turn]:
        """Run the pipeline on a request, and cancel whatever is left on leaving."""
        turn = Turn()
        if (satellite := self.satellite) is None:
            turn.fail("the Assist satellite entity is disabled")
            yield turn
            return
        if self._engine_finds_speech():
            turn.advance(Stage.HEARING)
        run = self._run = PipelineRun(self._hass, turn, self._command)
        speaks = request.aloud and self._pipeline.tts_engine is not None
        run.start(
            satellite, request, PipelineStage.TTS if speaks else PipelineStage.INTENT
        )
        try:
            yield turn
        finally:
            self._run = None
            await run.cancel()

    def show(self, state: AssistSatelliteState) -> None:
        """Set the satellite entity's state, for a turn on either back end."""
        if self.satellite is not None:
            self.satellite.show(state)

    def on_pipeline_event(self, event: PipelineEvent) -> None:
        """Take an event from the satellite entity."""
        if self._run is not None:
            self._run.handle(event.type, event.data or {})

    @property
    def _pipeline(self) -> assist_pipeline.Pipeline:
        chosen = get_chosen_pipeline(self._hass, DOMAIN, self._mac)
        return assist_pipeline.async_get_pipeline(self._hass, chosen)

    def _command(self, text: str) -> Deed | None:
        if self.satellite is None or self.satellite.awaits_answer:
            return None  # "Stop" may be the very answer.
        return self._understanding.command(text, self.language)

    def _engine_finds_speech(self) -> bool:
        """Whether Assist leaves speech detection to the engine, and so reports none."""
        engine = stt.async_get_speech_to_text_engine(
            self._hass, self._pipeline.stt_engine or ""
        )
        return engine is not None and not engine.audio_processing.requires_external_vad
