"""Pairing a robot by the code on its screen."""

import re
import unicodedata
from typing import Any, override

import probatio
from homeassistant.config_entries import (
    SOURCE_IGNORE,
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
)
from homeassistant.const import CONF_CODE, CONF_MAC
from homeassistant.helpers.typing import DiscoveryInfoType

from ..const import (
    CONF_KIND,
    CONF_PROFILE,
    CONF_TOKEN_HASH,
    DISCOVERED_MAC,
    DOMAIN,
    KIND_ROBOT,
)
from ..coordinator import loaded_robots
from ..first_voice import first_voice
from ..hub import Hub, RobotAwayError, async_get_hub
from ..hub.addresses import websocket_url
from ..hub.tokens import hash_token
from ..robot import Profile
from ..settings import Settings, SettingsStore

CODE_FORM = probatio.Schema({probatio.Required(CONF_CODE): str})
NAME = "Stack-chan"


class RobotSteps(ConfigFlow):
    """A robot is either discovered, or looked for by someone who has its code."""

    _mac: str | None = None

    @override
    async def async_step_integration_discovery(
        self, discovery_info: DiscoveryInfoType
    ) -> ConfigFlowResult:
        mac = self._mac = discovery_info[DISCOVERED_MAC]
        entry = self._entry_of(mac)
        # A unique id brings an Ignore button, which would replace a known entry.
        if entry is None:
            await self.async_set_unique_id(mac)
            self._abort_if_unique_id_configured()
        self.context["title_placeholders"] = {
            "name": entry.title if entry else _long_name(mac)
        }
        return await self.async_step_pair()

    async def async_step_pair(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Ask for the code of a discovered robot."""
        hub = await async_get_hub(self.hass)
        result = await self._async_try_code(hub, user_input)
        if not isinstance(result, str):
            return result
        if not hub.pairing.is_waiting(self._mac):
            return self.async_abort(reason="attempt_ended")
        return self._code_form("pair", result, mac=self._mac or "")

    async def async_step_robot(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Say how to point a robot at us, and take the code that it then shows."""
        hub = await async_get_hub(self.hass)
        if (origin := await hub.async_origin()) is None:
            return self.async_abort(reason="no_address")
        result = await self._async_try_code(hub, user_input)
        if not isinstance(result, str):
            return result
        if result == "wrong_code" and not hub.pairing.is_waiting(self._mac):
            result = "no_robot_waiting"
        return self._code_form(
            "robot",
            result,
            ota_url=hub.ota_url(origin),
            websocket_url=websocket_url(origin),
        )

    async def async_step_pair_again(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Revoke a robot's token, so that it shows a code. Its entities are kept."""
        if user_input is None:
            return self.async_show_form(step_id="pair_again")
        entry = self._get_reconfigure_entry()
        self._mac = entry.data[CONF_MAC]
        if entry.data[CONF_TOKEN_HASH] is not None:
            await (await async_get_hub(self.hass)).async_retire_tokens()
            data = entry.data | {CONF_TOKEN_HASH: None}
            self.hass.config_entries.async_update_entry(entry, data=data)
        for coordinator in loaded_robots(self.hass):
            if coordinator.mac == self._mac and coordinator.robot is not None:
                coordinator.robot.close()
        return await self.async_step_robot()

    def _code_form(
        self, step_id: str, error: str, **placeholders: str
    ) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=step_id,
            data_schema=CODE_FORM,
            errors={"base": error} if error else None,
            description_placeholders=placeholders,
        )

    async def _async_try_code(
        self, hub: Hub, user_input: dict[str, Any] | None
    ) -> ConfigFlowResult | str:
        """Return the flow's result, or else an error key, which may be empty."""
        if user_input is None:
            return ""
        # As typed: in groups, or with a Chinese or Japanese keyboard's wide digits.
        code = re.sub(
            r"[\s-]", "", unicodedata.normalize("NFKC", user_input[CONF_CODE])
        )
        if (attempt := hub.pairing.find(code, self._mac)) is None:
            return "wrong_code"
        try:
            token = await hub.pairing.complete(attempt)
        except RobotAwayError:
            return "robot_away"
        access = {CONF_TOKEN_HASH: hash_token(token)}
        return await self._async_keep(
            hub, attempt.applicant.mac, attempt.profile, access, "paired_again"
        )

    async def _async_keep(
        self,
        hub: Hub,
        mac: str,
        profile: Profile | None,
        access: dict[str, Any],
        reason_if_known: str,
    ) -> ConfigFlowResult:
        """Add a robot. One that is known keeps its entities, however it is reached."""
        data = access | {
            CONF_KIND: KIND_ROBOT,
            CONF_MAC: mac,
            CONF_PROFILE: profile and profile.as_dict(),
        }
        if entry := self._entry_of(mac):
            hub.withdraw_discovery(mac)
            return self._replace_data(entry, data, reason_if_known)
        await self.async_set_unique_id(mac, raise_on_progress=False)
        settings = Settings(voice=first_voice(self.hass))
        await SettingsStore(self.hass, mac).async_save(settings)
        taken = any(entry.title == NAME for entry in self._async_current_entries())
        return self.async_create_entry(
            title=_long_name(mac) if taken else NAME, data=data
        )

    def _replace_data(
        self, entry: ConfigEntry, data: dict[str, Any], reason: str
    ) -> ConfigFlowResult:
        # `async_update_reload_and_abort` warns about an entry with update listeners.
        result = self.async_update_and_abort(entry, data=data, reason=reason)
        self.hass.config_entries.async_schedule_reload(entry.entry_id)
        return result

    def _entry_of(self, mac: str) -> ConfigEntry | None:
        entry = self.hass.config_entries.async_entry_for_domain_unique_id(DOMAIN, mac)
        return None if entry is None or entry.source == SOURCE_IGNORE else entry


def _long_name(mac: str) -> str:
    return f"{NAME} {mac[-5:].replace(':', '').upper()}"
