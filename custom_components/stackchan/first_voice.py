"""A new brain becomes the ears and voice of a home that had none."""

from typing import Any

from homeassistant.components import assist_pipeline
from homeassistant.components.assist_pipeline.select import get_chosen_pipeline
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util import language as language_util

from .brain_coordinator import BrainConfigEntry
from .const import DOMAIN
from .coordinator import RobotCoordinator, loaded_robots
from .settings import BackendKind

# In a brain's entry: the pipeline that could not hear until the brain came.
CONF_FURNISHED = "furnished_pipeline"
# In its options: whether robots are to use it, as answered when a model was chosen.
CONF_FOR_ROBOTS = "for_robots"


async def async_furnish(hass: HomeAssistant, entry: BrainConfigEntry) -> None:
    """Fill in the engines that the preferred pipeline lacks, and change no other."""
    pipeline, info = assist_pipeline.async_get_pipeline(hass), entry.runtime_data.data
    offers = {
        Platform.STT: info.stt_languages,
        Platform.TTS: [voice.language for voice in info.voices],
    }
    changes: dict[str, Any] = {}
    for kind, offered in offers.items():
        engine = er.async_get(hass).async_get_entity_id(
            kind, DOMAIN, f"{entry.entry_id}-{kind}"
        )
        fitting = language_util.matches(pipeline.language, offered, hass.config.country)
        if engine and fitting and getattr(pipeline, f"{kind}_engine") is None:
            changes |= {f"{kind}_engine": engine, f"{kind}_language": fitting[0]}
    if changes:
        await assist_pipeline.async_update_pipeline(hass, pipeline, **changes)
    if "stt_engine" not in changes:
        return
    data = entry.data | {CONF_FURNISHED: pipeline.id}
    hass.config_entries.async_update_entry(entry, data=data)
    # Nobody has chosen Assist for a robot that could not hear through it.
    for robot in robots_on_assist(hass):
        if get_chosen_pipeline(hass, DOMAIN, robot.mac) in {None, pipeline.id}:
            await robot.async_change(voice=BackendKind.BRAIN)


def robots_on_assist(hass: HomeAssistant) -> list[RobotCoordinator]:
    """Return the robots whose voice is not the brain."""
    return [
        robot
        for robot in loaded_robots(hass)
        if robot.data.settings.voice is BackendKind.ASSIST
    ]


def first_voice(hass: HomeAssistant) -> BackendKind:
    """Return a new robot's voice: the brain, unless the owner has set Assist up."""
    preferred = assist_pipeline.async_get_pipeline(hass)
    for entry in hass.config_entries.async_loaded_entries(DOMAIN):
        heard_by = er.async_get(hass).async_get(preferred.stt_engine or "")
        as_furnished = entry.data.get(CONF_FURNISHED) == preferred.id and (
            heard_by is not None and heard_by.config_entry_id == entry.entry_id
        )
        if entry.options.get(CONF_FOR_ROBOTS, as_furnished):
            return BackendKind.BRAIN
    return BackendKind.ASSIST
