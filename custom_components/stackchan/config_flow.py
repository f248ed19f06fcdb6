"""Adding robots and brains. Each has its steps in a module of `flows`."""

from typing import Any, override

from homeassistant.config_entries import ConfigFlowResult

from .const import CONF_KIND, DOMAIN, KIND_BRAIN
from .flows.brain import BrainSteps
from .flows.network import NetworkSteps


class StackchanConfigFlow(BrainSteps, NetworkSteps, domain=DOMAIN):
    """The two ways in that a person starts."""

    VERSION = 1

    @override
    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        return self.async_show_menu(
            step_id="user", menu_options=["robot", "brain", "network"]
        )

    async def async_step_reconfigure(
        self, _user_input: None = None
    ) -> ConfigFlowResult:
        """Change a brain's address, or a robot's pairing or network."""
        if self._get_reconfigure_entry().data[CONF_KIND] == KIND_BRAIN:
            return await self.async_step_brain()
        return self.async_show_menu(
            step_id="reconfigure", menu_options=["pair_again", "network"]
        )
