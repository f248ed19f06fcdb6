"""Movements of the head that look for someone."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ..body import Move, Priority
from ..errors import failure
from ..robot import Face, Pose
from .aim import Offset, degrees_apart, subject
from .lens import Cause, Lens

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

SEARCH_DEGREES_PER_SECOND = 120
# For the command to arrive, the head to stop swaying and the exposure to adjust.
SETTLE_SECONDS = 0.5
JOY_SECONDS = 3.0


class Gaze:
    """Turns the head, and takes no photo until it is there."""

    def __init__(self, robot: RobotCoordinator, lens: Lens) -> None:
        self._robot = robot
        self._lens = lens

    async def turn(self, pose: Pose, speed: int = SEARCH_DEGREES_PER_SECOND) -> None:
        """Turn the head, and return when it has come to rest."""
        body = self._robot.body
        seconds = degrees_apart(body.pose, pose) / speed + SETTLE_SECONDS
        body.turn(Move(pose, speed))
        body.head.forget()  # A hand may have moved it from this very pose.
        await asyncio.sleep(seconds)
        if body.pose != pose:
            raise failure("head_taken", name=self._robot.display_name)

    async def look_at(self, pose: Pose, cause: Cause) -> tuple[Pose, Offset] | None:
        """Return the pose that a photo was really taken from, and the face in it."""
        await self.turn(pose)
        frame = await self._lens.look(cause)
        if self._robot.body.pose != pose:
            raise failure("head_taken", name=self._robot.display_name)
        offset = subject(frame.sighting)
        return None if offset is None else (frame.pose or pose, offset)

    async def sweep(
        self,
        route: Iterable[Pose],
        cause: Cause,
        *,
        home: Pose,
        may_move: Callable[[], bool] = lambda: True,
    ) -> tuple[Pose, Offset] | None:
        """Look along a route with a thinking face. Go home unless someone is found."""
        body, found = self._robot.body, None
        pose = body.pose
        priority = Priority.CONVERSATION if cause is Cause.USER else Priority.AMBIENT
        try:
            with body.face.holding("search", priority, Face.THINKING):
                for stop in route:
                    if not may_move():
                        break
                    if found := await self.look_at(pose := stop, cause):
                        break
        finally:
            may_return = cause is Cause.USER or self._robot.reflexes.motion.may_react
            # A head that is elsewhere has been aimed by the user.
            if found is None and may_return and body.pose == pose:
                body.turn(Move(home, SEARCH_DEGREES_PER_SECOND))
        return found

    def rejoice(self) -> None:
        """Show joy, unless it might be for a stranger."""
        if not self._robot.body.policy.has_guest:
            self._robot.body.express(Face.HAPPY, JOY_SECONDS)
