"""The actions of sight."""

from homeassistant.core import SupportsResponse
from homeassistant.util.json import JsonObjectType

from ..action import Action, text
from ..coordinator import RobotCoordinator
from ..errors import failure
from .observation import MAX_QUESTION_CHARACTERS


async def _search(robot: RobotCoordinator) -> JsonObjectType:
    return {"found": await robot.sight.tracker.async_search()}


async def _observe(
    robot: RobotCoordinator, question: str | None = None
) -> JsonObjectType:
    view = await robot.sight.observation.async_look(question=question)
    if view.sentence is None:
        raise failure("no_vision_model")
    return {"observation": view.sentence}


async def _take_photo(robot: RobotCoordinator) -> JsonObjectType:
    photo = await robot.sight.album.async_take()
    return {"media_content_id": photo.media_content_id, "path": str(photo.path)}


ACTIONS = {
    "search": Action(_search, {}, SupportsResponse.OPTIONAL),
    "observe": Action(
        _observe, {"question": text(MAX_QUESTION_CHARACTERS)}, SupportsResponse.OPTIONAL
    ),
    "take_photo": Action(_take_photo, {}, SupportsResponse.OPTIONAL),
}
