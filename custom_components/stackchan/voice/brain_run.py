"""One turn on the brain's link, followed as a turn of the conversation."""

import asyncio
import time
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING

from homeassistant.components.assist_satellite.entity import AssistSatelliteState
from homeassistant.helpers.dispatcher import async_dispatcher_send

from ..body import Gesture, LedMode, SceneMode, Sound, WavStream
from ..body.decisions import ModeDecision
from ..brain import (
    Audio,
    BrainTurn,
    Committed,
    Cue,
    Done,
    Draft,
    SpeechEnded,
    SpeechStarted,
    ToolCall,
    Words,
)
from ..robot import Face
from ..understanding import Deed, Finished
from .backend import Request
from .discretion import later
from .turn import Stage, Turn

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

MAX_UNPLAYED_PIECES = 256
FACE_SECONDS = 6.0


class ReplySound(Sound):
    """A sound that can be taken back."""

    def discard(self) -> None:
        """End it without playing what is prepared."""
        self.close()
        self._frames.shutdown(immediate=True)


class BrainRun:
    """Recognises commands on each draft, and acts only on the one that is committed."""

    def __init__(
        self, robot: RobotCoordinator, turn: Turn, remote: BrainTurn, request: Request
    ) -> None:
        self._robot = robot
        self._turn = turn
        self._remote = remote
        self._request = request
        self._is_spoken = request.text is None
        self._understanding = (
            robot.understanding if self._is_spoken else robot.typed_understanding
        )
        self._language = robot.assist.language
        self._recognised: dict[int, asyncio.Task[Deed | None]] = {}
        self._audio: asyncio.Queue[bytes] = asyncio.Queue(MAX_UNPLAYED_PIECES)
        self._speech_ended_at = time.monotonic()
        self._waited_ms: int | None = None
        self._timings_ms: dict[str, int] | None = None
        turn.on_sound = self._sound_began

    async def follow(self) -> None:
        """Send the microphone, and handle events until the brain is done."""
        self._show(AssistSatelliteState.LISTENING)
        try:
            async with asyncio.TaskGroup() as tasks:
                sending = tasks.create_task(self._send_microphone())
                async for event in self._remote:
                    await self._handle(event, tasks)
                sending.cancel()
        finally:
            self._audio.shutdown()

    def note_guest(self) -> None:
        """Have the reply made anew for a guest, or stop it if it is too late."""
        self._remote.note_guest()
        self._withhold()

    def _withhold(self) -> None:
        turn = self._turn
        if not self._remote.withheld:
            return
        self._audio.shutdown(immediate=True)
        if isinstance(turn.sound, ReplySound):
            turn.sound.discard()
        if turn.is_chat:
            turn.text = "" if turn.sound else later(self._language)
            turn.ends_conversation = True

    async def _handle(self, event: object, tasks: asyncio.TaskGroup) -> None:
        turn = self._turn
        match event:
            case SpeechStarted():
                turn.advance(Stage.HEARING)
            case Draft(number, text):
                self._recognised[number] = tasks.create_task(
                    self._recognise(number, text)
                )
            case SpeechEnded():
                self._speech_ended_at = time.monotonic()
                turn.advance(Stage.THINKING)
                self._show(AssistSatelliteState.PROCESSING)
            case Committed(number):
                await self._commit(number)
            case Cue():
                await self._obey(event)
            case Words(text) if turn.is_chat:
                turn.text += text
            case Audio(data):
                await self._play(data)
            case ToolCall():
                tasks.create_task(self._run_tool(event))
            case Done():
                self._conclude(event)

    def _conclude(self, done: Done) -> None:
        turn = self._turn
        self._withhold()
        turn.must_be_read |= done.voice_failed
        turn.expects_answer |= done.expects_answer and turn.is_chat
        if turn.has_words and turn.sound is None:
            self._stop_the_clock()
        self._timings_ms = done.timings_ms
        self._report_latency()

    def _show(self, state: AssistSatelliteState) -> None:
        if self._is_spoken:
            self._robot.assist.show(state)

    async def _send_microphone(self) -> None:
        if not self._is_spoken:
            return
        async for pcm in self._request.audio:
            self._remote.send_audio(pcm)
        self._remote.end_audio()

    async def _recognise(self, number: int, text: str) -> Deed | None:
        # What is overheard at length is no command.
        deed = (
            None
            if self._request.long_form
            else await self._understanding.recognise(text, self._language)
        )
        self._remote.claim(
            number, handled=deed is not None, finished=isinstance(deed, Finished)
        )
        return deed

    async def _commit(self, number: int) -> None:
        self._turn.has_words = True
        self._turn.advance(Stage.THINKING)
        if deed := await self._recognised[number]:
            self._turn.take(await deed())
            self._remote.say(self._turn.text)
        else:
            self._turn.is_chat = True
            self._turn.postscript = self._question_still_to_ask

    def _question_still_to_ask(self) -> str | None:
        question = self._understanding.ask(self._turn.text)
        self._turn.expects_answer |= self._understanding.pending_question
        return question

    async def _obey(self, cue: Cue) -> None:
        robot, turn = self._robot, self._turn
        # A channel only ever takes away from what the scene mode allows.
        if channel := _known(SceneMode, cue.channel):
            turn.quiet |= channel is SceneMode.QUIET
            turn.silent |= channel in {SceneMode.SILENT, SceneMode.OFF}
            robot.note_decision(ModeDecision("turn", "model", channel))
        if gesture := _known(Gesture, cue.gesture):
            turn.gesture = gesture
            robot.body.gesture(gesture)
        if face := _known(Face, cue.face):
            robot.body.express(face, FACE_SECONDS)
        scene_mode = _known(SceneMode, cue.set_mode)
        led_mode = _known(LedMode, cue.set_led_mode)
        if (scene_mode or led_mode) and not self._request.long_form:
            await robot.async_set_modes(
                by="model", scene_mode=scene_mode, led_mode=led_mode
            )

    async def _run_tool(self, call: ToolCall) -> None:
        result = await self._understanding.run_tool(
            call.name, call.arguments, self._language
        )
        self._remote.tool_result(call.id, result)

    async def _play(self, piece: bytes) -> None:
        if self._turn.silent or not self._robot.body.policy.may_sound:
            return  # Nobody would take it out of the queue.
        with suppress(asyncio.QueueShutDown):  # The reply has been withheld.
            await self._audio.put(piece)
        if self._turn.sound is None:
            self._turn.sound = ReplySound(self._reply_audio())
            self._turn.advance(Stage.ANSWERING)

    async def _reply_audio(self) -> WavStream:
        with suppress(asyncio.QueueShutDown):
            while True:
                yield await self._audio.get()

    def _sound_began(self) -> None:
        self._stop_the_clock()
        self._show(AssistSatelliteState.RESPONDING)
        self._report_latency()

    def _stop_the_clock(self) -> None:
        if self._is_spoken:
            self._waited_ms = round((time.monotonic() - self._speech_ended_at) * 1000)

    def _report_latency(self) -> None:
        """Publish the figures once both halves are known, in whichever order."""
        if self._waited_ms is not None and self._timings_ms is not None:
            total = self._timings_ms.get("pause", 0) + self._waited_ms
            figures = self._timings_ms | {"total": total}
            async_dispatcher_send(
                self._robot.hass, self._robot.signals.latency, figures
            )


def _known[E: StrEnum](kind: type[E], name: str | None) -> E | None:
    """Return what a model named, unless it made the name up."""
    return kind(name) if name is not None and name in kind else None
