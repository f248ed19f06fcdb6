"""The robot's side of one turn: listen, look thoughtful, answer."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from enum import Enum, auto

from homeassistant.exceptions import HomeAssistantError

from ..body import LISTENING_RING, Body, Gesture, Priority, SoundError
from ..robot import Face, Robot
from ..robot.microphone import Recording
from .assist import AssistBackend
from .delivery import Delivery
from .turn import Stage, Turn

_LOGGER = logging.getLogger(__name__)

FIRST_WORD_SECONDS = 8.0
# Enough to start talking, when something else is waiting to be said.
BRIEF_FIRST_WORD_SECONDS = 2.0
MAX_REQUEST_SECONDS = 20.0
MAX_THINKING_SECONDS = 60.0
APOLOGIES = {
    "en": "Sorry, something went wrong. Please try again.",
    "ja": "ごめんなさい、うまくいきませんでした。もう一度お願いします。",
    "zh": "抱歉，出了点问题，请再试一次。",  # noqa: RUF001
}


class Ending(Enum):
    """How a turn leaves the conversation."""

    OVER = auto()
    ANSWERED = auto()
    ASKED_BACK = auto()
    GAVE_WAY = auto()


class Exchange:
    """Takes one turn at a time."""

    def __init__(
        self,
        body: Body,
        backend: AssistBackend,
        delivery: Delivery,
        on_speech: Callable[[], None],
    ) -> None:
        self._body = body
        self._backend = backend
        self._delivery = delivery
        self._on_speech = on_speech
        self._turn: Turn | None = None

    @property
    def stage(self) -> Stage:
        """How far the turn has come."""
        return self._turn.stage if self._turn else Stage.LISTENING

    async def take_turn(
        self, robot: Robot, recording: Recording, give_way: Callable[[], bool]
    ) -> Ending:
        """Hear a request and answer it. If nobody speaks, end without a sound."""
        aloud = self._body.policy.may_sound
        try:
            async with self._backend.turn(recording, aloud=aloud) as self._turn:
                turn = self._turn
                with self._listening_light(robot):
                    unheard = await self._hear(turn, recording, give_way)
                await robot.stop_listening()
                ending = unheard or await self._answer(robot, turn)
        finally:
            self._turn = None
        if turn.failure is None:
            return ending
        _LOGGER.warning("A voice turn failed: %s", turn.failure)
        await self._apologise(robot)
        return Ending.OVER

    def _listening_light(self, robot: Robot) -> AbstractContextManager[None]:
        if not robot.firmware.stays_connected:
            return nullcontext()  # It has its own, and may hang up with ours still lit.
        return self._body.leds.holding("listening", Priority.AMBIENT, LISTENING_RING)

    async def _hear(
        self, turn: Turn, recording: Recording, give_way: Callable[[], bool]
    ) -> Ending | None:
        """Wait for the end of a request, or say why there is none."""
        for _ in range(round(FIRST_WORD_SECONDS / BRIEF_FIRST_WORD_SECONDS)):
            if await turn.reach(Stage.HEARING, BRIEF_FIRST_WORD_SECONDS):
                break
            if give_way():
                return Ending.GAVE_WAY
        else:
            return Ending.OVER
        if turn.stage is not Stage.DONE:
            self._on_speech()
        if not await turn.reach(Stage.THINKING, MAX_REQUEST_SECONDS):
            turn.advance(Stage.THINKING)
        recording.end()
        return None

    async def _answer(self, robot: Robot, turn: Turn) -> Ending:
        with self._body.face.holding("thinking", Priority.CONVERSATION, Face.THINKING):
            if not await turn.reach(Stage.ANSWERING, MAX_THINKING_SECONDS):
                turn.fail("no reply came in time")
            with suppress(SoundError):  # Playing it reports that.
                if turn.sound is not None:
                    await turn.sound.ready()
        if not await self._speak_reply(robot, turn):
            if not await turn.reach(Stage.DONE, MAX_THINKING_SECONDS):
                turn.fail("the reply did not end in time")
            if turn.failure is not None or not turn.text:
                return Ending.OVER
            self._delivery.mime(robot, turn.text, _gesture_for(turn))
        if not turn.understood:
            return Ending.OVER
        return Ending.ASKED_BACK if turn.expects_answer else Ending.ANSWERED

    async def _speak_reply(self, robot: Robot, turn: Turn) -> bool:
        if turn.sound is None:
            return False
        # A streamed reply starts with the words so far as its caption.
        turn.on_done = lambda: self._body.extend_text(turn.text)
        try:
            return await self._delivery.speak(robot, [turn.sound], lambda: turn.text)
        except SoundError as error:
            if turn.failure is None:
                _LOGGER.warning("A reply is shown, as it cannot be spoken: %s", error)
            return False
        finally:
            turn.on_done = lambda: None

    async def _apologise(self, robot: Robot) -> None:
        apology = APOLOGIES.get(self._backend.language[:2], APOLOGIES["en"])
        if self._body.policy.may_sound:
            self._body.gesture(Gesture.SAD)
            with (
                suppress(HomeAssistantError, SoundError),
                closing(self._backend.synthesize(apology)) as sound,
            ):
                if await self._delivery.speak(robot, [sound], lambda: apology):
                    return
        self._delivery.mime(robot, apology, Gesture.SAD)


def _gesture_for(turn: Turn) -> Gesture:
    if not turn.understood:
        return Gesture.SHAKE
    return Gesture.THINK if turn.expects_answer else Gesture.NOD
