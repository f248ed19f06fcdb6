"""The robot's side of one turn: listen, look thoughtful, answer."""

import logging
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

from ..body import Activity, Body, Gesture, Priority, SoundError
from ..robot import Face, Robot
from ..robot.microphone import Recording
from .backend import Request
from .backends import Backends
from .delivery import Delivery
from .listening import Listening
from .turn import Stage, Turn

_LOGGER = logging.getLogger(__name__)

FIRST_WORD_SECONDS = 8.0
# For someone who has called the robot, and then takes a while to begin.
PATIENT_FIRST_WORD_SECONDS = 18.0
# Enough to start talking, when something else is waiting to be said.
BRIEF_FIRST_WORD_SECONDS = 2.0
MAX_REQUEST_SECONDS = 35.0
MAX_LONG_REQUEST_SECONDS = 60.0
# A reply that comes this soon is not held up by closing the microphone or a new face.
PROMPT_REPLY_SECONDS = 0.15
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
    GOES_ON = auto()
    GAVE_WAY = auto()


class Exchange:
    """Takes one turn at a time."""

    def __init__(
        self,
        body: Body,
        backends: Backends,
        delivery: Delivery,
        listening: Listening,
        on_speech: Callable[[], None],
    ) -> None:
        self._body = body
        self._backends = backends
        self._delivery = delivery
        self._listening = listening
        self._on_speech = on_speech
        self._turn: Turn | None = None

    @property
    def stage(self) -> Stage:
        """How far the turn has come."""
        return self._turn.stage if self._turn else Stage.LISTENING

    async def take_turn(
        self,
        robot: Robot,
        recording: Recording,
        *,
        invited: bool,
        give_way: Callable[[], bool],
    ) -> Ending:
        """Hear a request and answer it. If nobody speaks, end without a sound."""
        request = self._listening.request(robot, recording, after_own_speech=invited)
        patient = not invited and self._backends.current.hears_late_speech
        seconds = PATIENT_FIRST_WORD_SECONDS if patient else FIRST_WORD_SECONDS
        try:
            async with self._backends.turn(request) as self._turn:
                turn = self._turn
                self._body.set_activity(Activity.LISTENING)
                try:
                    unheard = await self._hear(turn, request, seconds, give_way)
                finally:
                    self._body.set_activity(None)
                self._listening.finish()
                ending = unheard or await self._answer(robot, turn)
        finally:
            if request.long_form and self._turn and self._turn.has_words:
                self._listening.arm(armed=False)
            self._turn = None
        if turn.failure is None:
            return ending
        _LOGGER.warning("A voice turn failed: %s", turn.failure)
        await robot.stop_listening()
        self._body.gesture(Gesture.SAD)
        apology = APOLOGIES.get(self._backends.assist.language[:2], APOLOGIES["en"])
        await self._add(robot, turn, apology, Gesture.SAD)
        return Ending.OVER

    async def _hear(
        self, turn: Turn, request: Request, seconds: float, give_way: Callable[[], bool]
    ) -> Ending | None:
        """Wait for the end of a request, or say why there is none."""
        for _ in range(round(seconds / BRIEF_FIRST_WORD_SECONDS)):
            if await turn.reach(Stage.HEARING, BRIEF_FIRST_WORD_SECONDS):
                break
            if give_way():
                return Ending.GAVE_WAY
        else:
            return Ending.OVER
        if turn.stage is not Stage.DONE:
            self._on_speech()
        limit = MAX_LONG_REQUEST_SECONDS if request.long_form else MAX_REQUEST_SECONDS
        if not await turn.reach(Stage.THINKING, limit):
            turn.advance(Stage.THINKING)
        return None

    async def _answer(self, robot: Robot, turn: Turn) -> Ending:
        if not await turn.reach(Stage.ANSWERING, PROMPT_REPLY_SECONDS):
            await self._think(robot, turn)
        if not (
            await self._speak_reply(robot, turn) or await self._convey_text(robot, turn)
        ):
            return Ending.OVER
        if self._listening.was_cut_in_on:
            return Ending.GOES_ON
        if turn.failure is None and (postscript := turn.postscript()):
            await self._add(robot, turn, postscript, Gesture.THINK)
        if turn.ends_conversation or not turn.understood:
            return Ending.OVER
        if turn.must_be_read:
            self._body.show_text(turn.text, lift_avatar=robot.avatar_hides_captions)
        # Opening the microphone would pop, and take the text away.
        undisturbed = turn.silent or turn.must_be_read
        goes_on = (turn.expects_answer or turn.is_chat) and not undisturbed
        return Ending.GOES_ON if goes_on else Ending.ANSWERED

    async def _think(self, robot: Robot, turn: Turn) -> None:
        await robot.stop_listening()
        with self._body.face.holding("thinking", Priority.CONVERSATION, Face.THINKING):
            if not await turn.reach(Stage.ANSWERING, MAX_THINKING_SECONDS):
                turn.fail("no reply came in time")
            with suppress(SoundError):  # Playing it reports that.
                if turn.sound is not None:
                    await turn.sound.ready()

    async def _speak_reply(self, robot: Robot, turn: Turn) -> bool:
        if turn.sound is None or turn.silent:
            return False
        # A streamed reply starts with the words so far as its caption.
        turn.on_done = lambda: self._body.extend_text(turn.text)
        try:
            return await self._delivery.speak(
                robot,
                [turn.sound],
                lambda: turn.text,
                quiet=turn.quiet,
                on_start=turn.on_sound,
                on_pause=self._listening.pause_handler(robot),
            )
        except SoundError as error:
            if turn.failure is None:
                _LOGGER.warning("A reply is shown, as it cannot be spoken: %s", error)
            return False
        finally:
            turn.on_done = lambda: None

    async def _convey_text(self, robot: Robot, turn: Turn) -> bool:
        """Deliver a reply that was not played, and return whether there was one."""
        await robot.stop_listening()
        if not await turn.reach(Stage.DONE, MAX_THINKING_SECONDS):
            turn.fail("the reply did not end in time")
        if turn.failure is not None or not turn.text.strip():
            return False
        if turn.sound is None and not turn.must_be_read:
            await self._add(robot, turn, turn.text, _gesture_for(turn))
        else:
            self._delivery.mime(robot, turn.text, _gesture_for(turn))
        return True

    async def _add(self, robot: Robot, turn: Turn, text: str, gesture: Gesture) -> None:
        """Say words that the back end has not voiced, on the turn's own channel."""
        if turn.silent:
            self._delivery.mime(robot, text, gesture)
        else:
            await self._delivery.say(robot, text, gesture, quiet=turn.quiet)


def _gesture_for(turn: Turn) -> Gesture:
    if turn.gesture is not None:
        return turn.gesture
    if not turn.understood:
        return Gesture.SHAKE
    return Gesture.THINK if turn.expects_answer else Gesture.NOD
