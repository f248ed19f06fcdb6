"""The parts of the brain that a turn uses."""

from collections.abc import Callable
from dataclasses import dataclass

from ..chat import Chat
from ..speech.audio import Samples
from ..speech.hearing import Hearing
from ..speech.speaking import Speaking
from .silero import Silero


@dataclass(frozen=True)
class Faculties:
    """Shared by all turns."""

    hearing: Hearing
    chat: Chat
    speaking: Speaking
    new_voice_detector: Callable[[], Callable[[Samples], float]] = Silero
