"""The voice back end that runs on an Assist pipeline."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from homeassistant.components import assist_pipeline, stt, tts
from homeassistant.components.assist_pipeline import (
    PipelineEvent,
    PipelineEventType,
    PipelineStage,
)
from homeassistant.components.assist_pipeline.select import get_chosen_pipeline
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..body import Sound
from ..const import DOMAIN
from ..errors import mistake
from ..robot.microphone import Recording
from .media import speech_audio
from .turn import Stage, Turn

if TYPE_CHECKING:
    from ..assist_satellite import RobotSatellite

# Asking for more than the format makes Home Assistant start ffmpeg for every reply.
TTS_OPTIONS = {tts.ATTR_PREFERRED_FORMAT: "wav"}
# Assist's speech detector is deaf for its first 0.75 s, and would miss a prompt "yes".
WARM_UP_CHUNKS = [bytes(3200)] * 8
NOTHING_TO_ANSWER = {"stt-no-text-recognized", "duplicate_wake_up_detected"}
CANCEL_SECONDS = 2.0


class AssistBackend:
    """Hears and speaks with the pipeline that is selected for one robot."""

    def __init__(self, hass: HomeAssistant, mac: str) -> None:
        self.satellite: RobotSatellite | None = None
        self._hass = hass
        self._mac = mac
        self._run: _PipelineRun | None = None

    @property
    def language(self) -> str:
        """The language that the robot speaks."""
        pipeline = self._pipeline
        return pipeline.tts_language or pipeline.language

    def open_voice(self) -> tts.ResultStream:
        """Return a stream in the pipeline's voice, or raise if it has none."""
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
        stream = self.open_voice()

        async def whole() -> AsyncGenerator[str]:
            yield text

        # Home Assistant would keep a plain message on disk, and log it if it failed.
        stream.async_set_message_stream(whole())
        return Sound(speech_audio(stream))

    @asynccontextmanager
    async def turn(self, recording: Recording, *, aloud: bool) -> AsyncIterator[Turn]:
        """Run the pipeline on a recording, and cancel whatever is left on leaving."""
        turn = Turn()
        if (satellite := self.satellite) is None:
            turn.fail("the Assist satellite entity is disabled")
            yield turn
            return
        if self._engine_finds_speech():
            turn.advance(Stage.HEARING)
        run = self._run = _PipelineRun(self._hass, turn)
        speaks = aloud and self._pipeline.tts_engine is not None
        run.start(
            satellite, recording, PipelineStage.TTS if speaks else PipelineStage.INTENT
        )
        try:
            yield turn
        finally:
            self._run = None
            if not satellite.is_announcing:
                satellite.tts_response_finished()
            await run.cancel()

    def on_pipeline_event(self, event: PipelineEvent) -> None:
        """Take an event from the satellite entity."""
        if self._run is not None:
            self._run.handle(event.type, event.data or {})

    @property
    def _pipeline(self) -> assist_pipeline.Pipeline:
        chosen = get_chosen_pipeline(self._hass, DOMAIN, self._mac)
        return assist_pipeline.async_get_pipeline(self._hass, chosen)

    def _engine_finds_speech(self) -> bool:
        """Whether Assist leaves speech detection to the engine, and so reports none."""
        engine = stt.async_get_speech_to_text_engine(
            self._hass, self._pipeline.stt_engine or ""
        )
        return engine is not None and not engine.audio_processing.requires_external_vad


class _PipelineRun:
    """Translates one run's events into the stages of a turn."""

    def __init__(self, hass: HomeAssistant, turn: Turn) -> None:
        self._hass = hass
        self._turn = turn
        self._tts_token = ""
        self._writing_reply = False
        self._reply_is_whole = False
        self._task: asyncio.Task[None]

    def start(
        self, satellite: RobotSatellite, recording: Recording, end: PipelineStage
    ) -> None:
        self._task = asyncio.create_task(
            satellite.async_accept_pipeline_from_satellite(
                self._audio(recording),
                end_stage=end,
                wake_word_phrase=recording.wake_word,
            )
        )
        self._task.add_done_callback(self._ended)

    async def cancel(self) -> None:
        if self._turn.sound is not None:
            self._turn.sound.close()
        self._task.cancel()
        await asyncio.wait([self._task], timeout=CANCEL_SECONDS)

    def handle(self, kind: PipelineEventType, data: dict[str, Any]) -> None:
        turn = self._turn
        match kind, data:
            case PipelineEventType.RUN_START, {"tts_output": {"token": str(token)}}:
                self._tts_token = token
            case PipelineEventType.STT_VAD_START, _:
                turn.advance(Stage.HEARING)
            case PipelineEventType.STT_VAD_END | PipelineEventType.STT_END, _:
                turn.advance(Stage.THINKING)
            case PipelineEventType.INTENT_PROGRESS, {"chat_log_delta": delta}:
                self._add_delta(delta)
            case (PipelineEventType.INTENT_PROGRESS, {"tts_start_streaming": True}) | (
                PipelineEventType.TTS_END,
                _,
            ):
                self._start_reply_audio()
            case PipelineEventType.INTENT_END, {"intent_output": output}:
                self._take_reply(output)
            case PipelineEventType.ERROR, {"code": code} if (
                code not in NOTHING_TO_ANSWER
            ):
                turn.fail(f"{code}: {data.get('message')}")
            case PipelineEventType.RUN_END, _:
                self._finish()

    async def _audio(self, recording: Recording) -> AsyncIterator[bytes]:
        for silence in WARM_UP_CHUNKS:
            yield silence
            await asyncio.sleep(0)
        async for pcm in recording:
            yield pcm
        if self._turn.stage is Stage.LISTENING:
            # Given no speech an engine would invent some, so never let it finish.
            self._turn.advance(Stage.DONE)
            await asyncio.Event().wait()
        self._turn.advance(Stage.THINKING)

    def _add_delta(self, delta: dict[str, Any]) -> None:
        if role := delta.get("role"):
            self._writing_reply = role == "assistant"
            self._turn.text += " " if self._turn.text else ""
        if self._writing_reply:
            self._turn.text += delta.get("content") or ""

    def _take_reply(self, output: dict[str, Any]) -> None:
        response = output["response"]
        self._reply_is_whole = True
        self._turn.expects_answer = output["continue_conversation"]
        self._turn.understood = response["response_type"] != "error"
        # A streamed reply also holds what was said before a tool call.
        if self._turn.sound is None:
            self._turn.text = response["speech"].get("plain", {}).get("speech", "")
        if self._turn.sound is not None and not self._turn.understood:
            self._turn.fail("the agent failed in mid-reply")

    def _start_reply_audio(self) -> None:
        stream = tts.async_get_stream(self._hass, self._tts_token)
        if self._turn.sound is None and stream is not None:
            self._turn.sound = Sound(speech_audio(stream))
            self._turn.advance(Stage.ANSWERING)

    def _finish(self) -> None:
        if not self._reply_is_whole:
            # The audio of a cancelled reply never ends by itself.
            if self._turn.sound is not None:
                self._turn.sound.close()
            else:
                self._turn.text = ""
        self._turn.advance(Stage.DONE)

    def _ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            cause = (
                error if isinstance(error, HomeAssistantError) else type(error).__name__
            )
            self._turn.fail(str(cause))
        self._finish()
