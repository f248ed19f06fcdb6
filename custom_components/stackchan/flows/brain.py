"""Adding a brain server by its address and token."""

from collections.abc import Mapping
from typing import Any, override

import probatio
from homeassistant.config_entries import (
    SOURCE_REAUTH,
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
)
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.helpers import selector
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo
from yarl import URL

from ..brain import (
    BrainAuthError,
    BrainClient,
    BrainError,
    BrainInfo,
    BrainUnreachableError,
)
from ..const import CONF_INFO, CONF_KIND, KIND_BRAIN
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
                info = await BrainClient(
                    async_get_clientsession(self.hass), url, token
                ).info()
            except ValueError:
                errors[CONF_URL] = "invalid_address"
            except BrainAuthError:
                errors[CONF_TOKEN] = "invalid_auth"
            except BrainUnreachableError:
                errors["base"] = "cannot_connect"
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
            entry, unique_id=self.unique_id, data=data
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
