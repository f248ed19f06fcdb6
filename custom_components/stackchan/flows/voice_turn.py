"""Adding any back end that implements `/voice-turn`."""

from typing import Any

import probatio
from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigFlow,
    ConfigFlowResult,
)
from homeassistant.const import CONF_TOKEN, CONF_URL
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from yarl import URL

from ..brain import BrainAuthError, BrainError, BrainUnreachableError
from ..const import CONF_KIND, KIND_VOICE_TURN
from ..understanding.voice_turn import VoiceTurnClient
from .brain import SECRET
from .urls import parse_url

DEFAULT_PATH = "/voice-turn"
TRIAL_TURN = ("Hello", "home-assistant-setup")
VOICE_TURN_FORM = probatio.Schema(
    {probatio.Required(CONF_URL): str, probatio.Optional(CONF_TOKEN): SECRET}
)


class VoiceTurnSteps(ConfigFlow):
    """One form serves adding and changing. A kept token never goes to a new address."""

    async def async_step_voice_turn(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take an address and perhaps a token, and try a real turn."""
        changing = self.source == SOURCE_RECONFIGURE
        errors = {}
        if user_input is not None:
            try:
                url = parse_url(user_input[CONF_URL])
                url = url.with_path(DEFAULT_PATH) if url.path == "/" else url
                self._async_abort_entries_match({CONF_URL: str(url)})
                token = user_input.get(CONF_TOKEN, "").strip()
                session = async_get_clientsession(self.hass)
                await VoiceTurnClient(session, str(url), token).reply(*TRIAL_TURN)
            except ValueError:
                errors[CONF_URL] = "invalid_url"
            except BrainAuthError:
                errors[CONF_TOKEN] = "token_refused"
            except BrainUnreachableError:
                errors["base"] = "no_answer"
            except BrainError:
                errors["base"] = "turn_failed"
            else:
                return self._keep_back_end(url, token)
        elif changing:
            user_input = {CONF_URL: self._get_reconfigure_entry().data[CONF_URL]}
        return self.async_show_form(
            step_id="voice_turn",
            data_schema=self.add_suggested_values_to_schema(
                VOICE_TURN_FORM, user_input
            ),
            errors=errors,
        )

    def _keep_back_end(self, url: URL, token: str) -> ConfigFlowResult:
        data = {CONF_KIND: KIND_VOICE_TURN, CONF_URL: str(url), CONF_TOKEN: token}
        if self.source == SOURCE_RECONFIGURE:
            return self.async_update_reload_and_abort(
                self._get_reconfigure_entry(), data=data, reason="back_end_saved"
            )
        return self.async_create_entry(title=f"Voice turn ({url.host})", data=data)
