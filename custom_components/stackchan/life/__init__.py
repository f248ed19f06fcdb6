"""The brain's inner life, as one robot shows it."""

from ..layer import Layer


class Life(Layer[None]):
    """Feeds the brain what happens to the robot, and shows its mood."""
