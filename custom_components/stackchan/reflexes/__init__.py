"""Small state machines that make the body alive without a model."""

from typing import TYPE_CHECKING, Any

from ..layer import Layer
from .touch import TouchReflex

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator


class Reflexes:
    """One robot's reflexes."""

    def __init__(self, robot: RobotCoordinator) -> None:
        self.touch = TouchReflex(robot, None)
        self.shaking = Layer(robot, state=False)
        self.layers: list[Layer[Any]] = [self.touch]
