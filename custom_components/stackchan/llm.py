"""Tools that let any Assist agent use the robot's body, and nothing else of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, override

import probatio
from homeassistant.components.llm import LLMTools
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import llm
from homeassistant.util.json import JsonObjectType

from .body import Gesture
from .const import DOMAIN
from .coordinator import RobotCoordinator, loaded_robots
from .errors import failure
from .robot import Face, Feature

EXPRESSION_SECONDS = 10.0
SPEAKING_THROUGH_ROBOT = (
    "You are speaking through a small desk robot with a face and a moving head."
    " Use its tools when asked to, or when an expression adds to your answer."
)


@dataclass(frozen=True, slots=True)
class Ability:
    """Something that a model may do with a robot."""

    name: str
    description: str
    feature: Feature
    fields: dict[Any, Any]
    act: Callable[..., Awaitable[JsonObjectType | None]]


async def _show_face(robot: RobotCoordinator, face: str) -> None:
    await robot.async_connected_robot()
    robot.body.express(Face(face), EXPRESSION_SECONDS)


async def _see(robot: RobotCoordinator, question: str) -> JsonObjectType:
    # A model may not open the camera unless someone is talking to this very robot.
    if not robot.conversation.answering:
        raise failure("camera_busy", name=robot.display_name)
    view = await robot.sight.observation.async_look(question=question)
    if view.sentence is None:
        raise failure("no_vision_model")
    return {"seen": view.sentence}


def _angle(name: str, description: str) -> dict[Any, Any]:
    return {probatio.Optional(name, description=description): probatio.Coerce(int)}


ABILITIES = (
    Ability(
        "look",
        "Turns the Stack-chan robot's head, and keeps it there.",
        Feature.HEAD,
        _angle("yaw", "Degrees from -90 (its left) to 90 (its right); 0 is ahead")
        | _angle("pitch", "Degrees from 5 (level) to 85 (up)"),
        RobotCoordinator.async_look,
    ),
    Ability(
        "show_face",
        "Shows an expression on the Stack-chan robot's face for a few seconds.",
        Feature.FACE,
        {probatio.Required("face"): probatio.In([face.value for face in Face])},
        _show_face,
    ),
    Ability(
        "gesture",
        "Makes the Stack-chan robot do a short silent gesture.",
        Feature.HEAD,
        {probatio.Required("gesture"): probatio.In([each.value for each in Gesture])},
        RobotCoordinator.async_gesture,
    ),
)
SEE = Ability(
    "see",
    "Takes one photo with the Stack-chan robot's camera and answers a question about"
    " it. Use it only when asked to look at something, and before you say anything.",
    Feature.CAMERA,
    {probatio.Required("question"): str},
    _see,
)


class BodyTool(llm.Tool):
    """An ability of the given robots. With several, the model names one."""

    annotations = llm.ToolAnnotations(destructive=False, open_world=False)
    integration = DOMAIN

    def __init__(self, ability: Ability, robots: list[RobotCoordinator]) -> None:
        self.name = f"{DOMAIN}__{ability.name}"
        self.description = ability.description
        self._act = ability.act
        self._robots = {robot.display_name: robot for robot in robots}
        choice = {probatio.Required("robot"): probatio.In(sorted(self._robots))}
        self.parameters = probatio.Schema(
            ability.fields | (choice if robots[1:] else {})
        )

    @override
    async def async_call(
        self,
        hass: HomeAssistant,
        tool_input: llm.ToolInput,
        llm_context: llm.LLMContext,
    ) -> llm.ToolResult:
        given = {
            key: value
            for key, value in tool_input.tool_args.items()
            if value is not None
        }
        arguments = self.parameters(given)
        robot = self._robots[arguments.pop("robot", next(iter(self._robots)))]
        result = await self._act(robot, **arguments)
        return llm.ToolResult({"success": True} | (result or {}))


@callback
def async_get_tools(
    hass: HomeAssistant, llm_context: llm.LLMContext, api_id: str
) -> LLMTools | None:
    """Offer the robot that is being spoken to, or else every robot."""
    if api_id != llm.LLM_API_ASSIST:
        return None
    everyone = loaded_robots(hass)
    addressed = [
        robot for robot in everyone if robot.device_id == llm_context.device_id
    ]
    tools: list[llm.Tool] = []
    for ability in (*ABILITIES, SEE) if addressed else ABILITIES:
        able = [
            each
            for each in addressed or everyone
            if ability.feature in each.profile.features
        ]
        if able:
            tools.append(BodyTool(ability, able))
    return LLMTools(tools, SPEAKING_THROUGH_ROBOT if addressed else None)
