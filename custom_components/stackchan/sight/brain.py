"""The brain, as sight uses it."""

import base64

import aiohttp
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from ..brain import BrainError
from ..brain.vision import VisionClient
from ..brain.wire import as_brain_errors, authorization, read_answer
from ..brain_coordinator import linked_brain
from ..errors import failure

# Less than a conversation waits for its answer.
DESCRIBE_SECONDS = 45


def vision_client(hass: HomeAssistant) -> VisionClient:
    """Return the client of the linked brain, or raise a translated error."""
    return VisionClient(async_get_clientsession(hass), *_address(hass))


async def describe(hass: HomeAssistant, jpeg: bytes, **details: str) -> str | None:
    """Return the vision model's sentence, or None if the brain has no such model."""
    url, token = _address(hass)
    try:
        with as_brain_errors():
            async with async_get_clientsession(hass).post(
                f"{url.rstrip('/')}/events/observe",
                json={"imageB64": base64.b64encode(jpeg).decode()} | details,
                headers=authorization(token),
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=DESCRIBE_SECONDS),
            ) as response:
                answer = await read_answer(response)
    except BrainError as error:
        raise failure("brain_failed", cause=error) from error
    match answer:
        case {"observation": str(sentence)}:
            return sentence
    return None


def _address(hass: HomeAssistant) -> tuple[str, str]:
    if (brain := linked_brain(hass)) is None:
        raise failure("sight_needs_brain")
    return brain.config_entry.data[CONF_URL], brain.config_entry.data[CONF_TOKEN]
