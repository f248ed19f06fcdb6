"""Adding robots and back ends. Each has its steps in a module of `flows`."""

from collections.abc import Mapping
from typing import Any, override

from homeassistant.config_entries import ConfigEntry, ConfigFlowResult, OptionsFlow
from homeassistant.core import callback

from .const import (
    CONF_GATEWAY,
    CONF_KIND,
    DOMAIN,
    KIND_BRAIN,
    KIND_ROBOT,
    KIND_VOICE_TURN,
)
from .flows.brain import BrainSteps
from .flows.brain_options import BrainOptionsFlow
from .flows.gateway import GatewaySteps
from .flows.network import NetworkSteps
from .flows.options import RobotOptionsFlow
from .flows.voice_turn import VoiceTurnSteps


class StackchanConfigFlow(
    BrainSteps, GatewaySteps, NetworkSteps, VoiceTurnSteps, domain=DOMAIN
):
    """The ways in that a person starts."""

    VERSION = 1

    @classmethod
    @callback
    @override
    def async_supports_options_flow(cls, config_entry: ConfigEntry) -> bool:
        return config_entry.data.get(CONF_KIND) in {KIND_ROBOT, KIND_BRAIN}

    @staticmethod
    @callback
    @override
    def async_get_options_flow(config_entry: ConfigEntry) -> OptionsFlow:
        if config_entry.data[CONF_KIND] == KIND_BRAIN:
            return BrainOptionsFlow()
        return RobotOptionsFlow()

    @override
    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        return self.async_show_menu(
            step_id="user",
            menu_options=["robot", "gateway", "brain", "voice_turn", "network"],
        )

    @override
    async def async_step_reauth(
        self, entry_data: Mapping[str, Any]
    ) -> ConfigFlowResult:
        if CONF_GATEWAY in entry_data:
            return await self.async_step_gateway()
        return await super().async_step_reauth(entry_data)

    async def async_step_reconfigure(
        self, _user_input: None = None
    ) -> ConfigFlowResult:
        """Change a gateway's or back end's address, or a robot's pairing or network."""
        data = self._get_reconfigure_entry().data
        kind = data[CONF_KIND]
        if CONF_GATEWAY in data:
            return await self.async_step_gateway()
        if kind == KIND_BRAIN:
            return await self.async_step_brain()
        if kind == KIND_VOICE_TURN:
            return await self.async_step_voice_turn()
        return self.async_show_menu(
            step_id="reconfigure", menu_options=["pair_again", "network"]
        )
