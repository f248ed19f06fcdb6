"""What the brain asks of Home Assistant, which holds each robot's modes."""

from typing import Any

from homeassistant.core import HomeAssistant

from .body import LedMode, SceneMode
from .brain import BrainError
from .coordinator import loaded_robots


async def async_answer_brain(
    hass: HomeAssistant, method: str, params: dict[str, Any]
) -> dict[str, Any]:
    """Answer about modes or the morning. An empty answer leaves it to the brain."""
    everyone = loaded_robots(hass)
    if method not in {"scene.get", "scene.set", "morning_brief"} or not everyone:
        return {}
    name = params.get("robot")
    named = [each for each in everyone if name in (each.mac, each.device_id)]
    robots = named or everyone
    if method == "morning_brief":
        return {"say": await robots[0].reflexes.morning.async_sentence()}
    if method == "scene.set":
        try:
            scene_mode = SceneMode(params["mode"]) if params.get("mode") else None
            led_mode = LedMode(params["led"]) if params.get("led") else None
        except ValueError as error:
            raise BrainError("No such mode") from error
        for robot in robots:
            await robot.async_set_modes(
                by="api" if params.get("by") == "person" else "model",
                scene_mode=scene_mode,
                led_mode=led_mode,
            )
    settings = robots[0].data.settings
    modes = {
        "mode": settings.scene_mode or SceneMode.OFF,
        "led": settings.led_mode,
        "guest": any(each.body.policy.has_guest for each in named),
    }
    if (title := robots[0].reflexes.festive.data) is None:
        return modes
    return modes | {"festive": {"active": True, "title": title}}
