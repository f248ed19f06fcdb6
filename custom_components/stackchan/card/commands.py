"""The card's WebSocket commands."""

import asyncio
from typing import Any

import probatio
from homeassistant.auth.permissions.const import POLICY_READ
from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.decorators import (
    async_response,
    websocket_command,
)
from homeassistant.config_entries import ConfigEntryState
from homeassistant.const import ATTR_DEVICE_ID
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.util.hass_dict import HassKey

from ..avatars.library import UnreadableSetError
from ..const import CONF_KIND, DOMAIN, KIND_ROBOT
from ..coordinator import RobotConfigEntry
from ..errors import mistake
from .frames import sheet_url
from .live import LiveView, View

MAX_SHEETS = 4


class Sheets:
    """The latest sheets, drawn one at a time however many cards ask."""

    def __init__(self) -> None:
        self._by_checksum: dict[str, str] = {}
        self._drawing = asyncio.Lock()

    async def async_get(self, entry: RobotConfigEntry) -> str | None:
        """Return the sheet of the set that a robot wears, if there is one."""
        if entry.state is not ConfigEntryState.LOADED:
            return None
        avatar = entry.runtime_data.avatar
        checksum = avatar.data.pictured
        async with self._drawing:
            if checksum not in self._by_checksum:
                try:
                    faces = await avatar.library.async_read(checksum)
                except UnreadableSetError:
                    return None
                url = await avatar.hass.async_add_executor_job(sheet_url, faces)
                kept = [*self._by_checksum.items(), (checksum, url)]
                self._by_checksum = dict(kept[-MAX_SHEETS:])
            return self._by_checksum[checksum]


SHEETS: HassKey[Sheets] = HassKey(f"{DOMAIN}_sheets")


@callback
def async_register_commands(hass: HomeAssistant) -> None:
    """Register the commands."""
    hass.data[SHEETS] = Sheets()
    async_register_command(hass, _watch)
    async_register_command(hass, _frames)


@websocket_command(
    {probatio.Required("type"): f"{DOMAIN}/watch", probatio.Required("device_id"): str}
)
@callback
def _watch(
    hass: HomeAssistant, connection: ActiveConnection, message: dict[str, Any]
) -> None:
    device_id = message[ATTR_DEVICE_ID]

    def send(view: View) -> None:
        # A permission can be taken away while a dashboard stays open.
        if _may_read(hass, connection, device_id):
            connection.send_event(message["id"], view)

    live = LiveView(hass, _robot_entry(hass, connection, device_id), send)
    connection.subscriptions[message["id"]] = live.close
    connection.send_result(message["id"])


@websocket_command(
    {probatio.Required("type"): f"{DOMAIN}/frames", probatio.Required("device_id"): str}
)
@async_response
async def _frames(
    hass: HomeAssistant, connection: ActiveConnection, message: dict[str, Any]
) -> None:
    entry = _robot_entry(hass, connection, message[ATTR_DEVICE_ID])
    url = await hass.data[SHEETS].async_get(entry)
    connection.send_result(message["id"], {"url": url})


def _robot_entry(
    hass: HomeAssistant, connection: ActiveConnection, device_id: str
) -> RobotConfigEntry:
    if not _may_read(hass, connection, device_id):
        raise Unauthorized(permission=POLICY_READ)
    registry = dr.async_get(hass)
    entries = hass.config_entries.async_entries(DOMAIN, include_ignore=False)
    for entry in (each for each in entries if each.data[CONF_KIND] == KIND_ROBOT):
        devices = dr.async_entries_for_config_entry(registry, entry.entry_id)
        if any(device.id == device_id for device in devices):
            return entry
    raise mistake("no_robot")


def _may_read(
    hass: HomeAssistant, connection: ActiveConnection, device_id: str
) -> bool:
    permissions = connection.user.permissions
    return permissions.access_all_entities(POLICY_READ) or any(
        permissions.check_entity(each.entity_id, POLICY_READ)
        for each in er.async_entries_for_device(er.async_get(hass), device_id)
    )
