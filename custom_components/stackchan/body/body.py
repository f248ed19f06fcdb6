"""A robot's outputs together, and the things that take several of them."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from contextlib import suppress
from enum import StrEnum
from typing import Any

from ..robot import (
    DARK_RING,
    Face,
    Feature,
    Output,
    Pose,
    Profile,
    Ring,
    Robot,
)
from .arbiter import Arbiter, Priority, Step
from .captions import Page, paginate
from .decay import Decay
from .gestures import CHOREOGRAPHIES, Gesture, Move
from .leds import PRIVACY_FLASH, PRIVACY_RING, Effect, Light
from .policy import Policy
from .speaker import Speaker

AIM_SECONDS = 300.0
FACE_LINGER_SECONDS = 0.8
MAX_PERFORMANCE_SECONDS = 30.0
SETTLE_SECONDS = 1.0
TOUR = (
    Gesture.HAPPY,
    Gesture.NOD,
    Gesture.SHAKE,
    Gesture.THINK,
    Gesture.SHY,
    Gesture.SAD,
    Gesture.ACK,
)
TOUR_PAUSE_SECONDS = 0.5


class Activity(StrEnum):
    """The robot's part in a conversation, apart from thinking, which is a face."""

    LISTENING = "listening"
    SPEAKING = "speaking"


class Body:
    """Everything that a robot shows, kept across its connections."""

    def __init__(self, profile: Profile) -> None:
        self.policy = Policy()
        self.speaker = Speaker(lambda: self.policy)
        self.decay = Decay()
        self.activity: Activity | None = None
        self.on_activity: Callable[[], None] = lambda: None
        # Called whenever anyone uses the body, which keeps it awake.
        self.on_stir: Callable[[], None] = lambda: None
        self._profile = profile
        self._resting_pose = profile.firmware.home_pose
        self._aimed_at = -math.inf
        self.face = Arbiter[Face | None](
            Face.IDLE, lambda robot, face: robot.show_face(face)
        )
        self.head = Arbiter(
            Move(self._resting_pose),
            lambda robot, move: robot.move_head(move.pose, move.degrees_per_second),
        )
        self.leds = Arbiter[Ring](
            DARK_RING,
            lambda robot, ring: robot.set_leds(ring),
            allowed=lambda: self.policy.may_light,
        )
        self.caption = Arbiter(
            Page(), lambda robot, page: robot.show_caption(page.text, page.seconds)
        )
        self.blinking = Arbiter(
            resting=False,
            send=lambda robot, enabled: robot.set_blinking(enabled=enabled),
            allowed=lambda: self.policy.may_act_unprompted,
        )
        self.blinking.hold("alive", Priority.RESTING, value=True)
        self._outputs: list[Arbiter[Any]] = [self.caption] + [
            arbiter
            for feature, arbiter in (
                (Feature.FACE, self.face),
                (Feature.FACE, self.blinking),
                (Feature.HEAD, self.head),
                (Feature.LEDS, self.leds),
            )
            if feature in profile.features
        ]

    def drive(self, robot: Robot) -> list[Coroutine[None, None, None]]:
        """Return the jobs that restore each output and then keep it up to date."""
        for output in (Output.FACE, Output.HEAD, Output.LEDS):
            self.overwritten(output)
        self.blinking.forget()
        if not self.head.ever_claimed:
            self.head.assume_resting()
        self.caption.assume_resting()
        return [arbiter.drive(robot) for arbiter in self._outputs]

    def overwritten(self, output: Output) -> None:
        """Put back what the firmware changed."""
        match output:
            case Output.FACE:
                self.face.forget()
            case Output.HEAD:
                self.head.forget()
            case Output.LEDS if not self._firmware_keeps_ring():
                self.leds.forget()
            case Output.CAPTION if self.caption.wanted()[0].text:
                self.caption.forget()

    def enforce(self, policy: Policy) -> None:
        """Follow a new policy, starting with what is under way."""
        self.policy = policy
        if policy.privacy:
            self.leds.hold("privacy", Priority.AMBIENT, PRIVACY_RING)
        else:
            self.leds.release("privacy")
            self.leds.release("privacy flash")
        self.speaker.reconsider()
        self.leds.reconsider()
        self.blinking.reconsider()

    def flash_privacy(self) -> None:
        """Show that it is not listening, even over a light that the user has set."""
        self.leds.play("privacy flash", Priority.NOTICE, PRIVACY_FLASH)

    def set_light(self, light: Light) -> None:
        """Hold the user's light until it is turned off."""
        if light.on:
            animated = light.effect is not Effect.OFF
            self.leds.play("user", Priority.USER, light.cycle(), repeat=animated)
        else:
            self.leds.release("user")

    def set_face(self, face: Face) -> None:
        """Rest on the user's choice of face."""
        self.on_stir()
        self.face.release("expression")
        self.face.release("afterglow")
        if face is Face.IDLE:
            self.face.release("user")
        else:
            self.face.hold("user", Priority.USER, face)

    def set_activity(self, activity: Activity | None) -> None:
        """Show what it is doing in a conversation."""
        self.activity = activity
        self.on_stir()
        self.on_activity()

    def look(self, pose: Pose) -> None:
        """Rest the head in a pose."""
        self._aimed_at = asyncio.get_running_loop().time()
        self.on_stir()
        self.head.clear(up_to=Priority.EXPRESSION)
        self.turn(Move(pose))
        self.head.forget()  # A hand, or the factory firmware, may have moved it.

    def turn(self, move: Move) -> None:
        """Rest the head in a pose of the robot's own choosing."""
        self._resting_pose = move.pose
        self.head.clear(up_to=Priority.BACKGROUND)
        self.head.hold("rest", Priority.RESTING, move)

    @property
    def pose(self) -> Pose:
        """Where the head rests. Gestures and breathing go around it."""
        return self._resting_pose

    @property
    def is_aimed(self) -> bool:
        """Whether the user has lately aimed the head, so that it should stay."""
        return asyncio.get_running_loop().time() < self._aimed_at + AIM_SECONDS

    def express(
        self,
        face: Face,
        seconds: float | None = None,
        *,
        then: Face | None = None,
        fades: bool = True,
    ) -> None:
        """Show a face, by default for its own time, and let it fade back to rest."""
        self.on_stir()
        (_, own_seconds), *fading = self.decay.after(face) or [(face, 0.0)]
        seconds = own_seconds if seconds is None else seconds
        if then is not None:
            fading = self.decay.after(then)
        self.face.hold("expression", Priority.EXPRESSION, face, seconds)
        # What it fades through gives way to a conversation.
        steps = [(face, seconds), *(fading if fades else ())]
        self.face.play("afterglow", Priority.AFTERGLOW, steps)

    def gesture(self, gesture: Gesture) -> None:
        """Start a gesture."""
        choreography = CHOREOGRAPHIES[gesture]
        self.express(choreography.face, choreography.seconds + FACE_LINGER_SECONDS)
        self.move(gesture)

    def move(self, gesture: Gesture) -> None:
        """Start a gesture's movement, without its face."""
        moves = CHOREOGRAPHIES[gesture].moves(self._resting_pose)
        self.head.play("expression", Priority.EXPRESSION, moves)

    def tour(self) -> None:
        """Start showing off every gesture, face and colour."""
        self.on_stir()
        faces: list[Step[Face | None]] = [(Face.SURPRISED, 1.0)]
        moves = [(Move(self._resting_pose), 1.0)]
        for choreography in map(CHOREOGRAPHIES.__getitem__, TOUR):
            faces.append((choreography.face, choreography.seconds + TOUR_PAUSE_SECONDS))
            moves += choreography.moves(self._resting_pose)
            moves.append((Move(self._resting_pose), TOUR_PAUSE_SECONDS))
        effects = (
            Effect.RAINBOW,
            Effect.CHASE,
            Effect.CHASE,
            Effect.BREATHE,
            Effect.RAINBOW,
        )
        lights = (Light(color=(255, 96, 160), effect=effect) for effect in effects)
        rings = [step for light in lights for step in light.cycle()]
        self.face.play("expression", Priority.EXPRESSION, faces)
        self.head.play("expression", Priority.EXPRESSION, moves)
        self.leds.play("expression", Priority.EXPRESSION, rings)

    def show_text(
        self, text: str, seconds: float | None = None, *, lift_avatar: bool = False
    ) -> None:
        """Start showing text, page by page."""
        self.on_stir()
        pages = paginate(text, seconds)
        self.caption.play("text", Priority.USER, pages)
        if lift_avatar:
            self.face.hold(
                "text", Priority.NOTICE, None, sum(time for _, time in pages)
            )
        else:
            self.face.release("text")

    def extend_text(self, text: str) -> None:
        """Go on with a longer version of the text, from the page that is showing."""
        self.caption.revise("text", paginate(text))

    def clear_text(self) -> None:
        """Take the text away, and bring the avatar back."""
        self.caption.release("text")
        self.face.release("text")

    async def finish_performing(self) -> None:
        """Wait until every gesture has ended and every caption has been read."""
        with suppress(TimeoutError):
            async with asyncio.timeout(MAX_PERFORMANCE_SECONDS):
                for arbiter in (self.head, self.caption):
                    await arbiter.played_out()

    async def settle(self) -> None:
        """Give the robot the lasting state of each output, before it disconnects."""
        if not self._profile.firmware.stays_connected:
            # Its ring will stay as it is now until the next conversation.
            self.leds.release("privacy flash")
            self.leds.release("expression")
        with suppress(TimeoutError):
            async with asyncio.timeout(SETTLE_SECONDS):
                for arbiter in self._outputs:
                    await arbiter.settled()

    def _firmware_keeps_ring(self) -> bool:
        """Whether to leave a factory robot its own status light, the first LED."""
        unused = self.policy.may_light and self.leds.wanted()[0] == DARK_RING
        return unused and not self._profile.firmware.stays_connected
