"""Adding a brain server: by its address and token, or as the app announces it."""

from collections.abc import Mapping
from typing import Any, override

import probatio
from homeassistant.config_entries import (
    SOURCE_HASSIO,
    SOURCE_REAUTH,
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigEntryState,
    ConfigFlow,
    ConfigFlowResult,
)
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.helpers import selector
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo
from yarl import URL

from ..brain import (
    BrainAuthError,
    BrainClient,
    BrainError,
    BrainInfo,
    BrainUnreachableError,
)
from ..brain.info import BrainVersionError
from ..const import CONF_INFO, CONF_KIND, KIND_BRAIN
from ..first_voice import async_furnish
from .urls import parse_url

DEFAULT_PORT = 8791
TITLE = "Stack-chan brain"
SECRET = selector.TextSelector(
    selector.TextSelectorConfig(type=selector.TextSelectorType.PASSWORD)
)
BRAIN_FORM = probatio.Schema(
    {
        probatio.Required(CONF_URL): str,
        probatio.Required(CONF_TOKEN): SECRET,
    }
)


class BrainSteps(ConfigFlow):
    """One form serves adding, discovery, a new address and a new token."""

    _suggested_url = f"http://127.0.0.1:{DEFAULT_PORT}"
    _app_token = ""

    @override
    async def async_step_zeroconf(
        self, discovery_info: ZeroconfServiceInfo
    ) -> ConfigFlowResult:
        if not (brain_id := discovery_info.properties.get("id")):
            return self.async_abort(reason="not_a_brain")
        await self.async_set_unique_id(_unique_id(brain_id))
        # A known brain's address is kept: anyone could claim its id and get the token.
        self._abort_if_unique_id_configured()
        url = URL.build(
            scheme="http", host=discovery_info.host, port=discovery_info.port
        )
        self._suggested_url = str(url)
        self.context["title_placeholders"] = {
            "name": f"{TITLE} ({discovery_info.host})"
        }
        return await self.async_step_brain()

    @override
    async def async_step_hassio(
        self, discovery_info: HassioServiceInfo
    ) -> ConfigFlowResult:
        match discovery_info.config:
            case {"id": str(brain_id), "url": str(url), "token": str(token)}:
                self._suggested_url, self._app_token = url, token
            case _:
                return self.async_abort(reason="not_a_brain")
        known = await self.async_set_unique_id(_unique_id(brain_id))
        for entry in self._async_current_entries(include_ignore=False):
            same_app = entry.source == SOURCE_HASSIO and entry.data[CONF_URL] == url
            # Reinstalled, the app has its old address, but a new id and token.
            if same_app and known in {None, entry}:
                return self.async_update_reload_and_abort(
                    entry,
                    unique_id=self.unique_id,
                    data_updates={CONF_TOKEN: token},
                    reason="already_configured",
                    reload_even_if_entry_is_unchanged=False,
                )
        self._abort_if_unique_id_configured()
        self.context["title_placeholders"] = {"name": TITLE}
        return await self.async_step_hassio_confirm()

    async def async_step_hassio_confirm(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Ask only whether to add the app's brain."""
        errors = {}
        if user_input is not None:
            url, token = self._suggested_url, self._app_token
            try:
                info = await self._async_info(url, token)
            except BrainError:
                errors["base"] = "app_away"
            else:
                return await self._async_keep_brain(url, token, info)
        self._set_confirm_only()
        return self.async_show_form(step_id="hassio_confirm", errors=errors)

    @override
    async def async_on_create_entry(self, result: ConfigFlowResult) -> ConfigFlowResult:
        entry = result["result"]
        loaded = entry.state is ConfigEntryState.LOADED
        if loaded and entry.data[CONF_KIND] == KIND_BRAIN:
            await async_furnish(self.hass, entry)
        return result

    async def async_step_reauth(
        self, _entry_data: Mapping[str, Any]
    ) -> ConfigFlowResult:
        """Ask for the token again."""
        return await self.async_step_brain()

    async def async_step_brain(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take an address and a token, and try them."""
        entry = self._brain_entry()
        errors = {}
        if user_input is not None:
            try:
                url = str(parse_url(user_input[CONF_URL], DEFAULT_PORT))
                token = user_input[CONF_TOKEN].strip()
                info = await self._async_info(url, token)
            except ValueError:
                errors[CONF_URL] = "invalid_address"
            except BrainAuthError:
                errors[CONF_TOKEN] = "invalid_auth"
            except BrainUnreachableError:
                errors["base"] = "cannot_connect"
            except BrainVersionError:
                errors["base"] = "brain_version"
            except BrainError:
                errors["base"] = "not_a_brain"
            else:
                return await self._async_keep_brain(url, token, info)
        suggested = {CONF_URL: entry.data[CONF_URL] if entry else self._suggested_url}
        return self.async_show_form(
            step_id="brain",
            data_schema=self.add_suggested_values_to_schema(
                BRAIN_FORM, user_input or suggested
            ),
            errors=errors,
        )

    async def _async_info(self, url: str, token: str) -> BrainInfo:
        return await BrainClient(async_get_clientsession(self.hass), url, token).info()

    async def _async_keep_brain(
        self, url: str, token: str, info: BrainInfo
    ) -> ConfigFlowResult:
        data = {
            CONF_KIND: KIND_BRAIN,
            CONF_URL: url,
            CONF_TOKEN: token,
            CONF_INFO: info.as_dict(),
        }
        entry = self._brain_entry()
        if (
            await self.async_set_unique_id(_unique_id(info.id), raise_on_progress=False)
            is not entry
        ):
            self._abort_if_unique_id_configured()
        if entry is None:
            return self.async_create_entry(title=TITLE, data=data)
        # A reinstalled brain has a new id, and takes over the old one's entities.
        return self.async_update_reload_and_abort(
            entry, unique_id=self.unique_id, data_updates=data
        )

    def _brain_entry(self) -> ConfigEntry | None:
        if self.source == SOURCE_REAUTH:
            return self._get_reauth_entry()
        return (
            self._get_reconfigure_entry() if self.source == SOURCE_RECONFIGURE else None
        )


def _unique_id(brain_id: str) -> str:
    """Return an id that no brain can make equal to a robot's."""
    return f"brain-{brain_id}"
