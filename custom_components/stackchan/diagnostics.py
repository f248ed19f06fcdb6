"""Diagnostics, built from a list of what is safe: no secret and no spoken word."""

from dataclasses import asdict
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from .brain_coordinator import BrainCoordinator
from .const import CONF_TOKEN_HASH
from .coordinator import RobotCoordinator
from .gateway import GatewaySettings
from .hub import async_get_hub
from .understanding.voice_turn import VoiceTurnClient


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant,
    entry: ConfigEntry[RobotCoordinator | BrainCoordinator | VoiceTurnClient],
) -> dict[str, Any]:
    """Describe a robot, a brain or another back end."""
    coordinator = entry.runtime_data
    if isinstance(coordinator, VoiceTurnClient):
        return {
            "encrypted": coordinator.url.startswith("https:"),
            "has_token": bool(coordinator.token),
        }
    if isinstance(coordinator, BrainCoordinator):
        return {
            "reachable": coordinator.last_update_success,
            "info": coordinator.data.as_dict(),
        }
    network = (await async_get_hub(hass)).network
    gateway = GatewaySettings.of(entry)
    return {
        "gateway": gateway
        and {key: bool(text) for key, text in asdict(gateway).items()},
        "paired": bool(entry.data[CONF_TOKEN_HASH]),
        "profile": coordinator.profile.as_dict(),
        "state": asdict(coordinator.data),
        "policy": asdict(coordinator.body.policy),
        "network": asdict(network) | {"address": network.address is not None},
    }
