"""How a face fades, through other faces, back to rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..robot import Face
from .arbiter import Step

# For each face, how many seconds it lasts and what follows it.
type Chain = Mapping[Face, tuple[float, Face]]

DEFAULT_CHAIN: Chain = {
    Face.HAPPY: (5, Face.IDLE),
    Face.THINKING: (4, Face.IDLE),
    Face.SAD: (6, Face.IDLE),
    Face.SURPRISED: (1.5, Face.HAPPY),
    Face.EMBARRASSED: (5, Face.HAPPY),
}


@dataclass(frozen=True, slots=True)
class Decay:
    """A chain in which every face leads to idle, and a factor on all its times."""

    chain: Chain = field(default_factory=lambda: DEFAULT_CHAIN)
    scale: float = 1.0

    def after(self, face: Face) -> list[Step[Face | None]]:
        """Return a face's own time, and then each face that it fades through."""
        steps: list[Step[Face | None]] = []
        while face is not Face.IDLE:
            seconds, following = self.chain[face]
            steps.append((face, seconds * self.scale))
            face = following
        return steps
