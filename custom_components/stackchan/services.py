"""The actions, each of which targets one or more robots."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

import probatio
from homeassistant.auth.permissions.const import POLICY_CONTROL
from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.service import async_extract_config_entry_ids
from homeassistant.util.json import JsonObjectType

from .body import Gesture
from .const import DOMAIN
from .coordinator import RobotCoordinator, loaded_robots
from .errors import mistake
from .robot import PITCH_RANGE, YAW_RANGE, Feature
from .settings import BackendKind
from .voice import MAX_MESSAGE_LENGTH, Announcement
from .voice.outbox import DEFAULT_EXPIRY

CAPTION_SECONDS_RANGE = (1, 600)
MAX_EXPIRY = timedelta(days=7)
TARGET_KEYS = frozenset(map(str, cv.TARGET_SERVICE_FIELDS))


@dataclass(frozen=True, slots=True)
class Field:
    """One item of action data, and the translated way to say that it is wrong."""

    validator: Callable[[Any], Any]
    error: str
    hints: dict[str, object]
    required: bool = False


def _number(low: int, high: int) -> Field:
    validator = probatio.All(probatio.Coerce(float), probatio.Range(low, high))
    return Field(validator, "invalid_number", {"low": low, "high": high})


MESSAGE = Field(
    probatio.All(cv.string, str.strip, probatio.Length(1, MAX_MESSAGE_LENGTH)),
    "invalid_text",
    {"limit": MAX_MESSAGE_LENGTH},
    required=True,
)
FLAG = Field(cv.boolean, "invalid_choice", {"choices": "true, false"})
EXPIRY = Field(
    probatio.All(cv.time_period, probatio.Range(timedelta(seconds=1), MAX_EXPIRY)),
    "invalid_duration",
    {"days": MAX_EXPIRY.days},
)
GESTURE = Field(
    probatio.Coerce(Gesture),
    "invalid_choice",
    {"choices": ", ".join(Gesture)},
    required=True,
)


async def _say(
    robot: RobotCoordinator,
    *,
    message: str,
    quiet: bool = False,
    expires_in: timedelta = DEFAULT_EXPIRY,
) -> JsonObjectType:
    announcement = Announcement(message=message, quiet=quiet)
    return {
        "status": (await robot.conversation.announce(announcement, expires_in)).value
    }


async def _look(
    robot: RobotCoordinator, yaw: float | None = None, pitch: float | None = None
) -> None:
    if Feature.HEAD not in robot.profile.features:
        raise mistake("no_head", name=robot.display_name)
    if yaw is None and pitch is None:
        raise mistake("no_angle")
    await robot.async_look(yaw, pitch)


async def _caption(
    robot: RobotCoordinator, message: str, duration: float | None = None
) -> None:
    link = await robot.async_connected_robot()
    robot.body.show_text(message, duration, lift_avatar=link.avatar_hides_captions)


async def _listen(robot: RobotCoordinator, *, armed: bool = True) -> None:
    if armed and robot.data.settings.voice is not BackendKind.BRAIN:
        raise mistake("needs_brain", name=robot.display_name)
    robot.conversation.arm_long_listening(armed=armed)


async def _demo(robot: RobotCoordinator) -> None:
    await robot.async_connected_robot()
    robot.body.tour()


type Handler = Callable[..., Awaitable[JsonObjectType | None]]

ACTIONS: dict[str, tuple[Handler, dict[str, Field]]] = {
    "say": (_say, {"message": MESSAGE, "quiet": FLAG, "expires_in": EXPIRY}),
    "gesture": (RobotCoordinator.async_gesture, {"gesture": GESTURE}),
    "look": (_look, {"yaw": _number(*YAW_RANGE), "pitch": _number(*PITCH_RANGE)}),
    "caption": (
        _caption,
        {"message": MESSAGE, "duration": _number(*CAPTION_SECONDS_RANGE)},
    ),
    "listen": (_listen, {"armed": FLAG}),
    "demo": (_demo, {}),
}


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the actions."""
    # The fields are checked apart, because a schema's errors are not translated.
    schema = probatio.Schema(cv.TARGET_SERVICE_FIELDS, extra=probatio.ALLOW_EXTRA)
    for name, (handler, fields) in ACTIONS.items():
        response = (
            SupportsResponse.OPTIONAL if handler is _say else SupportsResponse.NONE
        )
        action = partial(_async_run, handler, fields)
        hass.services.async_register(DOMAIN, name, action, schema, response)


async def _async_run(
    handler: Handler, fields: dict[str, Field], call: ServiceCall
) -> ServiceResponse:
    data = _validate(fields, call)
    robots = await _async_targets(call)
    # One robot's failure must not keep the others from acting.
    results = await asyncio.gather(
        *(handler(robot, **data) for robot in robots), return_exceptions=True
    )
    response: JsonObjectType = {}
    for robot, result in zip(robots, results, strict=True):
        if isinstance(result, BaseException):
            raise result
        response[robot.device_id] = result
    return response if call.return_response else None


def _validate(fields: dict[str, Field], call: ServiceCall) -> dict[str, Any]:
    given = {
        name: value for name, value in call.data.items() if name not in TARGET_KEYS
    }
    if unknown := given.keys() - fields.keys():
        raise mistake("unknown_field", field=min(unknown), action=call.service)
    data = {}
    for name, field in fields.items():
        if name in given or field.required:
            try:
                data[name] = field.validator(given.get(name))
            except (probatio.Invalid, OverflowError) as error:
                raise mistake(field.error, field=name, **field.hints) from error
    return data


async def _async_targets(call: ServiceCall) -> list[RobotCoordinator]:
    entry_ids = await async_extract_config_entry_ids(call)
    robots = [
        each
        for each in loaded_robots(call.hass)
        if each.config_entry.entry_id in entry_ids
    ]
    if not robots:
        raise mistake("no_robot")
    if call.context.user_id is not None:
        user = await call.hass.auth.async_get_user(call.context.user_id)
        for robot in robots:
            entities = er.async_entries_for_device(
                er.async_get(call.hass), robot.device_id
            )
            if user is None or not any(
                user.permissions.check_entity(each.entity_id, POLICY_CONTROL)
                for each in entities
            ):
                raise Unauthorized(call.context, permission=POLICY_CONTROL)
    return robots
