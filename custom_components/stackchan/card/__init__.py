"""Serves the dashboard card in `frontend/`, and what it draws."""

import hashlib
from pathlib import Path

from homeassistant.components import frontend
from homeassistant.components.http import StaticPathConfig
from homeassistant.core import HomeAssistant
from homeassistant.setup import async_when_setup

from ..const import DOMAIN
from .commands import async_register_commands

FOLDER = Path(__file__).parents[1] / "frontend"


async def async_setup_card(hass: HomeAssistant) -> None:
    """Offer the card to every dashboard, with no resource to add by hand."""
    async_register_commands(hass)
    async_when_setup(hass, frontend.DOMAIN, _async_serve)


async def _async_serve(hass: HomeAssistant, _frontend: str) -> None:
    # In the path, so that an update also reaches the modules that the first imports.
    url = f"/{DOMAIN}_card/{await hass.async_add_executor_job(_fingerprint)}"
    await hass.http.async_register_static_paths([StaticPathConfig(url, str(FOLDER))])
    frontend.add_extra_js_url(hass, f"{url}/register.js")


def _fingerprint() -> str:
    modules = b"".join(path.read_bytes() for path in sorted(FOLDER.glob("*.js")))
    return hashlib.sha256(modules).hexdigest()[:12]
