"""The brain, as sight uses it."""

from collections.abc import Iterator
from contextlib import contextmanager

from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from ..brain import BrainError
from ..brain.vision import VisionClient
from ..brain_coordinator import linked_brain
from ..errors import failure


def vision_client(hass: HomeAssistant) -> VisionClient:
    """Return the client of the linked brain, or raise a translated error."""
    if (brain := linked_brain(hass)) is None:
        raise failure("sight_needs_brain")
    data = brain.config_entry.data
    return VisionClient(async_get_clientsession(hass), data[CONF_URL], data[CONF_TOKEN])


@contextmanager
def translated_errors() -> Iterator[None]:
    """Raise the brain's errors as translated ones."""
    try:
        yield
    except BrainError as error:
        raise failure("brain_failed", cause=error) from error
