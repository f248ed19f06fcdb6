"""What the reflexes have in common."""

from typing import TYPE_CHECKING

from ..body import Body
from ..layer import Layer
from .tuning import Tuning

if TYPE_CHECKING:
    from . import Reflexes


class Reflex[T](Layer[T]):
    """A layer that knows its siblings and the options."""

    @property
    def body(self) -> Body:
        """The robot's outputs."""
        return self.robot.body

    @property
    def reflexes(self) -> Reflexes:
        """The robot's other reflexes."""
        return self.robot.reflexes

    @property
    def tuning(self) -> Tuning:
        """The options as they are now."""
        return self.robot.reflexes.tuning

    def reconsider(self) -> None:
        """Follow a change of options, settings, policy or another reflex's state."""
