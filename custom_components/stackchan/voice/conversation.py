"""The one owner of a robot's microphone and speaker.

It does one thing at a time. In order of precedence: a person who calls, announcements,
a follow-up turn, media, and hanging up.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..body import Body, Interrupter, Sound, SoundError
from ..errors import failure, mistake
from ..robot import Robot, RobotError
from ..robot.microphone import Recording
from ..signals import Said
from .backends import Backends
from .delivery import Delivery
from .exchange import Ending, Exchange
from .listening import Listening
from .media import media_audio
from .outbox import DEFAULT_EXPIRY, Announcement, Letter, Outbox, Outcome
from .turn import Stage

_LOGGER = logging.getLogger(__name__)

# A television, or the robot's own echo, must not keep a conversation going for ever.
MAX_FOLLOW_UPS = 8
MAX_CALLER_WAIT_SECONDS = 300.0
# Long enough for an automation to react to an answer, and too short for a wake word.
LINGER_SECONDS = 0.75


class Conversation:
    """Lives as long as the device, and runs while a robot is connected."""

    def __init__(  # noqa: PLR0913 - its collaborators
        self,
        hass: HomeAssistant,
        body: Body,
        backends: Backends,
        outbox: Outbox,
        *,
        can_ask: bool,
        on_speech: Callable[[], None],
        on_said: Callable[[Said], None],
        on_change: Callable[[], None],
    ) -> None:
        self._hass = hass
        self._body = body
        self._backends = backends
        self._outbox = outbox
        self.listening = Listening(body)
        self._delivery = Delivery(hass, body, backends, on_said)
        self._exchange = Exchange(
            body, backends, self._delivery, self.listening, on_speech
        )
        self._can_ask = can_ask
        self._on_change = on_change
        self._reachable = False
        self._summoned = False
        self._hushed = False
        self._at_rest = True
        self._follow_up_due = False
        self._follow_ups_left = 0
        self._media: Sound | None = None
        self._letter: Letter | None = None
        self._activity = Interrupter()
        self._should_yield: Callable[[], bool] = lambda: False
        self._something_changed = asyncio.Event()

    @property
    def playing(self) -> bool:
        """Whether media is playing, or is about to go on."""
        return self._media is not None or bool(
            self._letter and self._letter.announcement.media_id
        )

    @property
    def busy(self) -> bool:
        """Whether a conversation, or a sound, is under way or about to be."""
        return self._summoned or not self._at_rest or self._body.speaker.playing

    @property
    def in_turn(self) -> bool:
        """Whether someone has begun a request that is not yet answered."""
        return Stage.HEARING <= self._exchange.stage < Stage.DONE

    @property
    def answering(self) -> bool:
        """Whether a request has been heard to its end, and is being answered."""
        return Stage.THINKING <= self._exchange.stage < Stage.DONE

    def set_reachable(self, *, reachable: bool) -> None:
        """Note whether the robot is connected, or at least expected back shortly."""
        self._reachable = reachable
        if not reachable:
            self._outbox.release_callers()
            self._set_media(None)

    def arm_long_listening(self, *, armed: bool = True) -> None:
        """Let the next request be a long one, or take that back."""
        self.listening.arm(armed=armed)

    def summon(self) -> None:
        """Drop whatever is going on for a person who wants to talk."""
        self._summoned = True
        self.reconsider()

    def reconsider(self) -> None:
        """Look again at the policy and at what is waiting."""
        if self._body.speaker.playing and not self._body.policy.may_sound:
            self._hushed = True
        self._something_changed.set()
        if self._summoned or self._should_yield():
            self._activity.interrupt()

    async def announce(
        self, announcement: Announcement, expires_in: timedelta = DEFAULT_EXPIRY
    ) -> Outcome:
        """Return once it has been made, or as soon as it is clear that it must wait."""
        if announcement.media_id is None and self._body.policy.may_sound:
            self._backends.current.check_voice()  # Refuse now what could never be said.
        letter = self._outbox.add(announcement, expires_in)
        # The caller may be the very intent that the turn is waiting for.
        deadlock = self.answering and not (
            announcement.unprompted or announcement.urgent
        )
        try:
            if self._reachable and not deadlock:
                with suppress(TimeoutError):
                    async with asyncio.timeout(MAX_CALLER_WAIT_SECONDS):
                        await letter.answered.wait()
        finally:
            if announcement.is_fleeting and letter.result is Outcome.QUEUED:
                question = announcement.is_question
                self._outbox.finish(
                    letter, failure("cannot_ask") if question else Outcome.DROPPED
                )
        if isinstance(letter.result, HomeAssistantError):
            raise letter.result
        if letter.result is Outcome.QUEUED:
            await self._outbox.async_leave_queued(letter)
        return letter.result

    async def ask(self, question: Announcement) -> None:
        """Put a question, and return when the microphone is open for the answer."""
        if not self._can_ask:
            raise mistake("cannot_listen")
        if not self._body.policy.may_open_microphone:
            raise mistake("microphone_forbidden")
        await self.announce(question)

    async def play_media(self, media_id: str) -> None:
        """Start media that pauses for announcements, unless the mode forbids sound."""
        if not self._body.policy.may_sound:
            return
        media = Sound(media_audio(self._hass, media_id))
        try:
            await media.ready()
        except BaseException as error:
            media.close()
            if isinstance(error, SoundError):
                raise failure("media_failed", cause=error) from error
            raise
        if self._reachable:
            self._set_media(media)
        else:
            media.close()

    def stop_playing(self) -> None:
        """End the media, and the announcement that is being made."""
        self._set_media(None)
        if self._letter is not None:
            self._cut_short(self._letter)
            self._activity.interrupt()

    async def run(self, robot: Robot) -> None:
        """Serve a connected robot. Return after hanging up on it."""
        self._follow_up_due = self._hushed = self._backends.assist_has_asked = False
        try:
            while not robot.closed.is_set():
                self._something_changed.clear()
                self._should_yield = lambda: False
                self._at_rest = False
                try:
                    async with self._activity.block():
                        if await self._do_next(robot):
                            return
                except RobotError as error:
                    _LOGGER.debug("The robot did not follow: %s", error)
        finally:
            self._summoned, self._at_rest = False, True

    async def _do_next(self, robot: Robot) -> bool:
        """Do the most urgent thing, and return whether it is time to hang up."""
        policy = self._body.policy
        summoned, self._summoned = self._summoned, False
        if self._must_hang_up(robot):
            await self._body.settle()
            return True
        if summoned and policy.privacy:
            self._body.flash_privacy()
            await robot.stop_listening()
        elif summoned:
            self._follow_ups_left = MAX_FOLLOW_UPS
            self._body.clear_text()
            await self._converse(robot, invited=False)
        elif letter := self._outbox.next_due():
            await self._deliver(robot, letter)
        elif self._follow_up_due and self._may_follow_up(robot):
            await self._converse(robot, invited=True)
        else:
            self._follow_up_due = self._backends.assist_has_asked = False
            await robot.stop_listening()
            return await self._idle(robot)
        return False

    async def _idle(self, robot: Robot) -> bool:
        media = self._media
        self._yield_when(
            robot,
            lambda: self._media is not media or self._outbox.next_due() is not None,
        )
        if media is not None:
            await self._play(robot, media)
        elif robot.needs_hang_up:
            if self._body.policy.may_open_microphone:
                await asyncio.sleep(LINGER_SECONDS)
            await self._body.finish_performing()
            await self._body.settle()
            return True
        else:
            self._at_rest = True
            await self._something_changed.wait()
        return False

    async def _converse(self, robot: Robot, *, invited: bool) -> None:
        """Take a turn, for which either we or the person open the microphone."""
        self._follow_up_due = False
        recording = await robot.listen(lambda: invited and self._may_open_microphone())
        await self._take_turn(robot, recording, invited=invited)

    async def _take_turn(
        self, robot: Robot, recording: Recording, *, invited: bool
    ) -> None:
        # A factory robot is about to be gone, and hears follow-ups without a pop.
        factory = not robot.firmware.stays_connected
        if self._body.policy.privacy:
            return
        self._yield_when(
            robot,
            lambda: self._body.policy.privacy and self._exchange.stage < Stage.THINKING,
        )
        ending = await self._exchange.take_turn(
            robot,
            recording,
            invited=invited,
            give_way=lambda: factory and self._outbox.next_due() is not None,
        )
        wanted = ending is Ending.GOES_ON or (factory and ending is not Ending.OVER)
        self._follow_up_due = wanted and self._follow_ups_left > 0
        self._follow_ups_left -= 1

    async def _deliver(self, robot: Robot, letter: Letter) -> None:
        question = letter.announcement.is_question
        self._backends.assist_has_asked |= question
        began = asyncio.Event()
        recording = None
        self._yield_when(
            robot,
            lambda: (
                (question and not self._may_open_microphone())
                or self._outbox.forbids(letter)
            ),
        )
        self._set_letter(letter)
        with self._outbox.making(letter):
            try:
                await robot.stop_listening()
                aloud = await self._delivery.announce(
                    robot, letter.announcement, began.set
                )
                if question and aloud:
                    recording = await robot.listen(self._may_open_microphone)
            except (RobotError, SoundError, HomeAssistantError) as error:
                self._delivery_failed(letter, error)
            except asyncio.CancelledError:
                if question and not (began.is_set() and self._summoned):
                    self._outbox.finish(letter, failure("cannot_ask"))
                elif began.is_set() and not (
                    robot.closed.is_set() or self._outbox.forbids(letter)
                ):
                    self._cut_short(letter)
                raise
            else:
                outcome = Outcome.SPOKEN if aloud else Outcome.SILENCED
                self._outbox.finish(
                    letter, failure("cannot_ask") if question and not aloud else outcome
                )
            finally:
                self._set_letter(None)
        if recording is not None:
            self._follow_ups_left = MAX_FOLLOW_UPS
            await self._take_turn(robot, recording, invited=True)

    def _cut_short(self, letter: Letter) -> None:
        """Be done with an announcement that a person stopped on purpose."""
        silenced = not self._body.policy.may_sound
        self._outbox.finish(letter, Outcome.SILENCED if silenced else Outcome.SPOKEN)

    def _delivery_failed(self, letter: Letter, error: Exception) -> None:
        if letter.announcement.media_id and isinstance(error, SoundError):
            _LOGGER.warning("An announcement cannot be played: %s", error)
            self._outbox.finish(letter, failure("media_failed", cause=error))
            return
        if not letter.retry_at and not isinstance(error, RobotError):
            _LOGGER.warning("An announcement will be tried again: %s", error)
        self._outbox.postpone(letter)

    async def _play(self, robot: Robot, media: Sound) -> None:
        try:
            await self._body.speaker.play(robot, media)
        except SoundError as error:
            _LOGGER.warning("The media stopped: %s", error)
        except asyncio.CancelledError:
            if self._summoned:
                self._set_media(None)
            raise
        if self._media is media:
            self._set_media(None)

    def _may_open_microphone(self) -> bool:
        return self._can_ask and self._body.policy.may_open_microphone

    def _may_follow_up(self, robot: Robot) -> bool:
        """Whether we may listen: a microphone that is still open needs no pop."""
        return self._may_open_microphone() or (
            robot.listening and not self._body.policy.privacy
        )

    def _must_hang_up(self, robot: Robot) -> bool:
        """Whether only closing the socket can keep the microphone shut.

        A factory robot reopens it whenever it stops speaking, whatever the mode.
        """
        forbidden = self._body.policy.privacy or self._hushed
        return forbidden and not robot.firmware.stays_connected

    def _yield_when(self, robot: Robot, condition: Callable[[], bool]) -> None:
        self._should_yield = lambda: self._must_hang_up(robot) or condition()
        if self._should_yield():
            self._activity.interrupt()

    def _set_letter(self, letter: Letter | None) -> None:
        self._letter = letter
        self._on_change()

    def _set_media(self, media: Sound | None) -> None:
        if self._media is not None:
            self._media.close()
        self._media = media
        self._on_change()
        self.reconsider()
