"""One robot's commands, intents and tools."""

from functools import partial
from typing import TYPE_CHECKING, Any

from homeassistant.core import HomeAssistant

from ..brain import Tool
from . import intents, tools
from .aliases import read_aliases
from .caller import Caller, agent_confirmation, typed_conversation
from .commands import obey
from .confirmation import Confirmation
from .deed import Answer, Deed
from .matching import Match, match_command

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
        aliases = read_aliases(robot.config_entry.options.get("phrases", {}))
        match = match_command(text, language, robot.display_name, aliases)
        return None if match is None else partial(self._obey, match)

    async def recognise(self, text: str, language: str) -> Deed | None:
        """Match a command, or else a sentence trigger or an intent."""
        return self.command(text, language) or await intents.recognise(
            self._hass, self._caller(language), text
        )

    async def warm_up(self, language: str) -> None:
        """Load what the first turn would otherwise wait for."""
        await intents.warm_up(self._hass, language)
        await self.offer(language)

    async def offer(self, language: str) -> tuple[str, tuple[Tool, ...]]:
        """Return the instructions and tools for a model."""
        offer = await tools.offer(self._hass, self._caller(language))
        return offer.instructions, offer.tools

    async def run_tool(
        self, name: str, arguments: dict[str, Any], language: str
    ) -> tools.Result:
        """Run an offered tool, or hold it for a yes. A failure is a result too."""
        return await tools.run_tool(self._hass, self._caller(language), name, arguments)

    async def _obey(self, match: Match) -> Answer:
        # A conversation entity may have asked, and will never hear this "never mind".
        for speaker in (
            self._robot.device_id,
            typed_conversation(self._robot.device_id),
        ):
            agent_confirmation(self._hass, speaker).withdraw()
        return await obey(self._robot, match)

    def _caller(self, language: str) -> Caller:
        satellite = self._robot.assist.satellite
        satellite_id = None if satellite is None else satellite.entity_id
        return Caller(language, self._confirmation, self._robot.device_id, satellite_id)
