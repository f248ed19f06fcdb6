"""Carrying out a plain command on a robot."""

from typing import TYPE_CHECKING

from homeassistant.exceptions import HomeAssistantError

from ..body import LedMode, SceneMode
from ..settings import BackendKind
from .deed import Answer
from .matching import Match
from .phrases import Command
from .replies import REPLIES, listed, reply
from .spelling import Language

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

ENDINGS = {Command.STOP, Command.CANCEL, Command.GOODBYE, Command.SILENT, Command.OFF}


async def obey(robot: RobotCoordinator, match: Match) -> Answer:
    """Do what was asked, and say so."""
    command = match.command
    match command:
        case Command.STATUS:
            return Answer(_status(robot, match.language))
        case Command.SEE:
            return await _see(robot, match.language)
        case Command.LISTEN if robot.data.settings.voice is not BackendKind.BRAIN:
            return Answer(reply("needs brain", match.language), understood=False)
        case Command.LISTEN:
            robot.conversation.arm_long_listening()
        case Command.DEMO:
            robot.body.tour()
        case Command.LED_ON | Command.LED_OFF | Command.LED_AUTO:
            led_mode = LedMode(command.removeprefix("led "))
            await robot.async_set_modes(by="command", led_mode=led_mode)
        case _ if command in SceneMode:
            await robot.async_set_modes(by="command", scene_mode=SceneMode(command))
    return Answer(
        reply(command, match.language),
        expects_answer=command is Command.LISTEN,
        ends_conversation=command in ENDINGS,
    )


async def _see(robot: RobotCoordinator, language: Language) -> Answer:
    try:
        view = await robot.sight.observation.async_look(language=language)
    except HomeAssistantError as error:
        reason = str(error.translation_key)
        text = reply(reason if reason in REPLIES else "failed", language)
        return Answer(text, understood=False)
    if view.sentence is not None:
        return Answer(view.sentence)
    if view.names:
        seen = reply("see names", language, names=listed(view.names, language))
    else:
        seen = reply("see" if view.faces else "see nobody", language)
    return Answer(seen + reply("no_vision_model", language))


def _status(robot: RobotCoordinator, language: Language) -> str:
    settings, percent = robot.data.settings, robot.data.status.battery
    modes = reply(
        "status",
        language,
        # A mode that is unknown allows as little as `off`.
        mode=reply(f"mode {settings.scene_mode or SceneMode.OFF}", language),
        led=reply(f"mode {settings.led_mode}", language),
    )
    return (
        modes
        if percent is None
        else modes + reply("battery", language, percent=percent)
    )
