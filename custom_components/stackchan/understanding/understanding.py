"""One robot's commands, intents and tools."""

from functools import partial
from typing import TYPE_CHECKING, Any

from homeassistant.core import HomeAssistant

from .aliases import read_aliases
from .commands import obey
from .confirmation import Confirmation
from .deed import Deed
from .matching import match_command

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator


class Understanding:
    """Recognising has no side effect, so it may run on drafts. Deeds do the acting."""

    def __init__(self, hass: HomeAssistant, robot: RobotCoordinator) -> None:
        self._hass = hass
        self._robot = robot
        self._confirmation = Confirmation()

    @property
    def pending_question(self) -> bool:
        """Whether a yes is awaited, so that the microphone should open again."""
        return self._confirmation.pending

    def begin_turn(self) -> None:
        """Call once before each utterance. Only the very next one may say yes."""
        self._confirmation.begin_turn()

    def ask(self, said: str) -> str | None:
        """Call after a model's reply. Return a question that must be said next."""
        return self._confirmation.ask(said)

    def command(self, text: str, language: str) -> Deed | None:
        """Match a plain command, or the answer to a question."""
        robot = self._robot
        if deed := self._confirmation.answer(text, robot.display_name):
            return deed
        aliases = read_aliases(robot.config_entry.options)
        match = match_command(text, language, robot.display_name, aliases)
        return match and partial(obey, robot, match)

    async def recognise(self, text: str, language: str) -> Deed | None:
        """Match a command, or else a sentence trigger or an intent."""
        return self.command(text, language)

    async def warm_up(self, language: str) -> None:
        """Load what the first turn would otherwise wait for."""

    async def offer(self, language: str) -> tuple[str, tuple[Any, ...]]:
        """Return the instructions and tools for a model."""
        return "", ()

    async def run_tool(self, name: str, arguments: Any, language: str) -> Any:
        """Run an offered tool. A failure is a result too."""
        return {"error": "No such tool"}
