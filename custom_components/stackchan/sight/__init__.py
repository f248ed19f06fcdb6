"""Who is with the robot."""

from typing import TYPE_CHECKING, Any

from ..layer import Layer
from .presence import Presence

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator


class Sight:
    """One robot's perception layers."""

    def __init__(self, robot: RobotCoordinator) -> None:
        self.presence = Presence(robot, None)
        self.layers: list[Layer[Any]] = [self.presence]

    @property
    def names(self) -> tuple[str, ...]:
        """The household members who are known to be here."""
        return ()
