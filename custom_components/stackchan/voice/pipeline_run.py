"""One run of an Assist pipeline, followed as a turn."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any

from homeassistant.components import tts
from homeassistant.components.assist_pipeline import PipelineEventType, PipelineStage
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..body import Sound
from ..understanding import Deed
from .backend import Request
from .media import speech_audio
from .turn import Stage, Turn

if TYPE_CHECKING:
    from ..assist_satellite import RobotSatellite

# Assist's speech detector is deaf for its first 0.75 s, and would miss a prompt "yes".
WARM_UP_CHUNKS = [bytes(3200)] * 8
NOTHING_TO_ANSWER = {"stt-no-text-recognized", "duplicate_wake_up_detected"}
CANCEL_SECONDS = 2.0


class PipelineRun:
    """Translates one run's events into the stages of a turn."""

    def __init__(
        self, hass: HomeAssistant, turn: Turn, command: Callable[[str], Deed | None]
    ) -> None:
        self._hass = hass
        self._turn = turn
        self._command = command
        self._deed: Deed | None = None
        self._tts_token = ""
        self._writing_reply = False
        self._reply_is_whole = False
        self._task: asyncio.Task[None]

    def start(
        self, satellite: RobotSatellite, request: Request, end: PipelineStage
    ) -> None:
        """Begin, in a task of its own."""
        self._task = asyncio.create_task(self._run(satellite, request, end))
        self._task.add_done_callback(self._ended)

    async def cancel(self) -> None:
        """Stop whatever is left."""
        if self._turn.sound is not None:
            self._turn.sound.close()
        self._task.cancel()
        await asyncio.wait([self._task], timeout=CANCEL_SECONDS)

    def handle(self, kind: PipelineEventType, data: dict[str, Any]) -> None:
        """Follow an event of the pipeline."""
        turn = self._turn
        match kind, data:
            case PipelineEventType.RUN_START, {"tts_output": {"token": str(token)}}:
                self._tts_token = token
            case PipelineEventType.STT_VAD_START, _:
                turn.advance(Stage.HEARING)
            case PipelineEventType.STT_VAD_END, _:
                turn.advance(Stage.THINKING)
            case PipelineEventType.STT_END, {"stt_output": {"text": str(text)}}:
                self._take_transcript(text)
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
            case PipelineEventType.RUN_END, _ if self._deed is None:
                self._finish()

    async def _run(
        self, satellite: RobotSatellite, request: Request, end: PipelineStage
    ) -> None:
        try:
            await satellite.async_accept_pipeline_from_satellite(
                self._audio(request.audio),
                end_stage=end,
                wake_word_phrase=request.wake_word,
            )
        except asyncio.CancelledError:
            if self._deed is None or self._task.cancelling():
                raise
            self._turn.take(await self._deed())
            self._reply_is_whole = True

    def _take_transcript(self, text: str) -> None:
        self._turn.advance(Stage.THINKING)
        if deed := self._command(text):
            self._deed = deed
            # We are inside the pipeline, and this ends it before the agent is asked.
            raise asyncio.CancelledError

    async def _audio(self, microphone: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        for silence in WARM_UP_CHUNKS:
            yield silence
            await asyncio.sleep(0)
        async for pcm in microphone:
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
