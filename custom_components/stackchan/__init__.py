"""Stack-chan: a desk robot as a Home Assistant device and voice satellite."""

from functools import partial

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_MAC, CONF_TOKEN, CONF_URL, Platform
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryError, UnsupportedStorageVersionError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.helpers.typing import ConfigType

from .brain_coordinator import BrainConfigEntry, BrainCoordinator
from .card import async_setup_card
from .const import CONF_KIND, DOMAIN, KIND_BRAIN, KIND_ROBOT, KIND_VOICE_TURN
from .coordinator import RobotConfigEntry, RobotCoordinator
from .gateway import GatewaySettings, GatewayWatcher, async_setup_hook
from .hub import async_get_hub
from .relay import async_answer_brain
from .robot.opus import is_available as opus_is_available
from .services import async_setup_services
from .settings import STORED_SUBJECTS, robot_store
from .understanding.voice_turn import VoiceTurnClient

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
PLATFORMS = {
    KIND_BRAIN: [
        Platform.BINARY_SENSOR,
        Platform.CONVERSATION,
        Platform.EVENT,
        Platform.SENSOR,
        Platform.STT,
        Platform.TODO,
        Platform.TTS,
    ],
    KIND_VOICE_TURN: [Platform.CONVERSATION],
    KIND_ROBOT: [
        Platform.ASSIST_SATELLITE,
        Platform.BINARY_SENSOR,
        Platform.BUTTON,
        Platform.EVENT,
        Platform.IMAGE,
        Platform.LIGHT,
        Platform.MEDIA_PLAYER,
        Platform.NOTIFY,
        Platform.NUMBER,
        Platform.SELECT,
        Platform.SENSOR,
        Platform.SWITCH,
    ],
}


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Open the robots' routes and register the actions."""
    await async_get_hub(hass)
    async_setup_hook(hass)
    async_setup_services(hass)
    await async_setup_card(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    """Set up a robot, a brain or another back end. None needs to be reachable yet."""
    if entry.data[CONF_KIND] == KIND_BRAIN:
        await _async_setup_brain(hass, entry)
    elif entry.data[CONF_KIND] == KIND_VOICE_TURN:
        await _async_setup_voice_turn(hass, entry)
    else:
        await _async_setup_robot(hass, entry)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    """Hang up, and remove the entities."""
    if entry.data[CONF_KIND] == KIND_ROBOT:
        await entry.runtime_data.async_close()
    platforms = PLATFORMS[entry.data[CONF_KIND]]
    return await hass.config_entries.async_unload_platforms(entry, platforms)


async def async_remove_entry(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Revoke a robot's token, and delete its files."""
    if entry.data.get(CONF_KIND) == KIND_ROBOT:
        hub = await async_get_hub(hass)
        hub.check_ins.forget(entry.data[CONF_MAC])
        await hub.async_retire_tokens()
        for subject in STORED_SUBJECTS:
            await robot_store(hass, entry.data[CONF_MAC], subject).async_remove()


async def _async_setup_robot(hass: HomeAssistant, entry: RobotConfigEntry) -> None:
    if not opus_is_available():
        raise ConfigEntryError(translation_domain=DOMAIN, translation_key="no_opus")
    hub = await async_get_hub(hass)
    coordinator = entry.runtime_data = RobotCoordinator(hass, entry, hub.transfers)
    try:
        await coordinator.async_load()
    except UnsupportedStorageVersionError as error:
        raise ConfigEntryError(
            translation_domain=DOMAIN, translation_key="newer_storage"
        ) from error
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS[KIND_ROBOT])
    _remove_unserved_entities(hass, entry)
    coordinator.start()
    if gateway := GatewaySettings.of(entry):
        GatewayWatcher(coordinator, gateway).start()
    elif robot := hub.pairing.hand_over(coordinator.mac):
        coordinator.attach(robot, at_home=True)


def _remove_unserved_entities(hass: HomeAssistant, entry: RobotConfigEntry) -> None:
    """Drop what the robot could do only with the firmware that it had before."""
    served = {
        entity_id
        for each in async_get_platforms(hass, DOMAIN)
        for entity_id in each.entities
    }
    registry = er.async_get(hass)
    for entity in er.async_entries_for_config_entry(registry, entry.entry_id):
        if entity.entity_id not in served and not entity.disabled:
            registry.async_remove(entity.entity_id)


async def _async_setup_voice_turn(
    hass: HomeAssistant, entry: ConfigEntry[VoiceTurnClient]
) -> None:
    entry.runtime_data = VoiceTurnClient(
        async_get_clientsession(hass), entry.data[CONF_URL], entry.data[CONF_TOKEN]
    )
    platforms = PLATFORMS[KIND_VOICE_TURN]
    await hass.config_entries.async_forward_entry_setups(entry, platforms)


async def _async_setup_brain(hass: HomeAssistant, entry: BrainConfigEntry) -> None:
    coordinator = entry.runtime_data = BrainCoordinator(
        hass, entry, partial(async_answer_brain, hass)
    )
    entry.async_create_background_task(
        hass, coordinator.link.run(), f"{DOMAIN} brain link"
    )
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS[KIND_BRAIN])
    entry.async_create_background_task(
        hass, coordinator.async_refresh(), f"{DOMAIN} brain"
    )
