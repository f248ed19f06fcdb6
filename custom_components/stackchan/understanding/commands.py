"""Carrying out a plain command on a robot."""

from typing import TYPE_CHECKING

from ..body import LedMode, SceneMode
from ..settings import BackendKind
from .deed import Answer
from .matching import Match
from .phrases import Command
from .replies import reply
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
