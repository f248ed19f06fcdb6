"""Other ways to reach the user, when the robot cannot."""

import asyncio
import logging
from typing import Any

import probatio
from homeassistant.components import notify, tts
from homeassistant.const import ATTR_ENTITY_ID, Platform
from homeassistant.core import HomeAssistant, split_entity_id
from homeassistant.exceptions import HomeAssistantError

from .unrecorded import Unrecorded

_LOGGER = logging.getLogger(__name__)

CALL_SECONDS = 30.0


def notifiers(hass: HomeAssistant) -> list[str]:
    """Return the notify entities, and the notify actions such as a phone's."""
    actions = hass.services.async_services_for_domain(Platform.NOTIFY).keys()
    names = (f"notify.{each}" for each in actions - {notify.SERVICE_SEND_MESSAGE})
    return sorted({*hass.states.async_entity_ids(Platform.NOTIFY), *names})


async def async_notify(hass: HomeAssistant, notifier: str, message: str) -> bool:
    """Send a message, and return whether that worked."""
    data = {notify.ATTR_MESSAGE: message}
    if hass.states.get(notifier) is None:
        return await _async_call(hass, notifier, split_entity_id(notifier), data)
    action = (Platform.NOTIFY, notify.SERVICE_SEND_MESSAGE)
    return await _async_call(hass, notifier, action, data | {ATTR_ENTITY_ID: notifier})


async def async_speak(hass: HomeAssistant, speaker: str, message: str) -> bool:
    """Have a satellite or a media player say a message, and return whether it did."""
    data: dict[str, Any] = {ATTR_ENTITY_ID: speaker}
    if split_entity_id(speaker)[0] == Platform.ASSIST_SATELLITE:
        action, data["message"] = (Platform.ASSIST_SATELLITE, "announce"), message
    elif engine := tts.async_default_engine(hass):
        action = (Platform.MEDIA_PLAYER, "play_media")
        data["media_content_id"] = tts.generate_media_source_id(hass, message, engine)
        data |= {"media_content_type": "music", "announce": True}
    else:
        return False
    return await _async_call(hass, speaker, action, data)


async def _async_call(
    hass: HomeAssistant, target: str, action: tuple[str, str], data: dict[str, Any]
) -> bool:
    # Home Assistant skips an unavailable entity without an error.
    if hass.states.is_state(target, "unavailable"):
        _LOGGER.warning("The fallback %s is unavailable", target)
        return False
    try:
        async with asyncio.timeout(CALL_SECONDS):
            await hass.services.async_call(
                *action, data, blocking=True, context=Unrecorded()
            )
    except (HomeAssistantError, probatio.Invalid, TimeoutError) as error:
        _LOGGER.warning("The fallback %s failed (%s)", target, type(error).__name__)
        return False
    return True
