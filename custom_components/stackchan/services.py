"""The actions, each of which targets one or more robots."""

import asyncio
from datetime import timedelta
from functools import partial
from typing import Any

import probatio
from homeassistant.auth.permissions.const import POLICY_CONTROL
from homeassistant.const import MAX_LENGTH_STATE_ENTITY_ID
from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.service import async_extract_config_entry_ids
from homeassistant.util.json import JsonObjectType

from . import fallback
from .action import EXPIRY, FLAG, MESSAGE, Action, Field, choice, number, text
from .body import Gesture
from .chat import async_chat
from .const import CONF_KIND, DOMAIN, KIND_BRAIN, KIND_ROBOT
from .coordinator import RobotCoordinator
from .errors import mistake
from .memory import actions as memory
from .reflexes import actions as reflexes
from .robot import PITCH_RANGE, YAW_RANGE, Feature
from .settings import BackendKind
from .sight import actions as sight
from .unrecorded import async_redact_calls
from .voice import Announcement
from .voice.outbox import DEFAULT_EXPIRY

CAPTION_SECONDS_RANGE = (1, 600)
TARGET_KEYS = frozenset(map(str, cv.TARGET_SERVICE_FIELDS))


async def _say(  # noqa: PLR0913 - one for each field
    robot: RobotCoordinator,
    *,
    message: str,
    quiet: bool = False,
    expires_in: timedelta = DEFAULT_EXPIRY,
    wait_for_presence: bool = False,
    fallback_notifier: str | None = None,
) -> JsonObjectType:
    if fallback_notifier and fallback_notifier not in fallback.notifiers(robot.hass):
        raise mistake("no_notifier", name=fallback_notifier)
    announcement = Announcement(
        message=message,
        quiet=quiet,
        needs_presence=wait_for_presence,
        notifier=fallback_notifier,
    )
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
    if Feature.CAPTION not in robot.profile.features:
        raise mistake("no_captions", name=robot.display_name)
    link = await robot.async_connected_robot()
    robot.body.show_text(message, duration, lift_avatar=link.avatar_hides_captions)


async def _listen(robot: RobotCoordinator, *, armed: bool = True) -> None:
    if armed and robot.data.settings.voice is not BackendKind.BRAIN:
        raise mistake("needs_brain", name=robot.display_name)
    robot.conversation.arm_long_listening(armed=armed)


async def _demo(robot: RobotCoordinator) -> None:
    await robot.async_connected_robot()
    robot.body.tour()


ACTIONS = {
    "say": Action(
        _say,
        {
            "message": MESSAGE,
            "quiet": FLAG,
            "expires_in": EXPIRY,
            "wait_for_presence": FLAG,
            "fallback_notifier": text(MAX_LENGTH_STATE_ENTITY_ID),
        },
        SupportsResponse.OPTIONAL,
    ),
    "gesture": Action(
        RobotCoordinator.async_gesture, {"gesture": choice(Gesture, required=True)}
    ),
    "look": Action(_look, {"yaw": number(*YAW_RANGE), "pitch": number(*PITCH_RANGE)}),
    "caption": Action(
        _caption, {"message": MESSAGE, "duration": number(*CAPTION_SECONDS_RANGE)}
    ),
    "chat": Action(
        async_chat, {"message": MESSAGE, "aloud": FLAG}, SupportsResponse.OPTIONAL
    ),
    "listen": Action(_listen, {"armed": FLAG}),
    "demo": Action(_demo, {}),
    **memory.ACTIONS,
    **reflexes.ACTIONS,
    **sight.ACTIONS,
}


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register the actions."""
    async_redact_calls(hass)
    # The fields are checked apart, because a schema's errors are not translated.
    schema = probatio.Schema(cv.TARGET_SERVICE_FIELDS, extra=probatio.ALLOW_EXTRA)
    for name, action in ACTIONS.items():
        run = partial(_async_run, action)
        hass.services.async_register(DOMAIN, name, run, schema, action.response)


async def _async_run(action: Action, call: ServiceCall) -> ServiceResponse:
    data = _validate(action.fields, call)
    targets = await _async_targets(action, call)
    # One robot's failure must not keep the others from acting.
    results = await asyncio.gather(
        *(action.run(target, **data) for target in targets.values()),
        return_exceptions=True,
    )
    response: JsonObjectType = {}
    for device_id, result in zip(targets, results, strict=True):
        if isinstance(result, BaseException):
            raise result
        response[device_id] = result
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


async def _async_targets(action: Action, call: ServiceCall) -> dict[str, object]:
    """Return the coordinators by device id, if the caller may control them all."""
    hass, kind = call.hass, KIND_BRAIN if action.on_brain else KIND_ROBOT
    entry_ids = await async_extract_config_entry_ids(call)
    targets = {
        device.id: entry.runtime_data
        for entry in hass.config_entries.async_loaded_entries(DOMAIN)
        if entry.entry_id in entry_ids and entry.data[CONF_KIND] == kind
        for device in dr.async_entries_for_config_entry(
            dr.async_get(hass), entry.entry_id
        )
    }
    if not targets:
        raise mistake("no_brain" if action.on_brain else "no_robot")
    if call.context.user_id is not None:
        user = await hass.auth.async_get_user(call.context.user_id)
        if user is None or (action.admin_only and not user.is_admin):
            raise Unauthorized(call.context)
        for device_id in targets:
            if not any(
                user.permissions.check_entity(each.entity_id, POLICY_CONTROL)
                for each in er.async_entries_for_device(er.async_get(hass), device_id)
            ):
                raise Unauthorized(call.context, permission=POLICY_CONTROL)
    return targets
