"""The network choices that all robots share."""

import asyncio
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import probatio
from homeassistant.config_entries import SOURCE_RECONFIGURE, ConfigFlowResult
from homeassistant.const import CONF_ADDRESS
from homeassistant.helpers import selector
from yarl import URL

from ..coordinator import loaded_robots
from ..hub import Network, async_get_hub
from ..hub.addresses import websocket_url
from ..robot import McpRobot, RobotError
from .robot import RobotSteps
from .urls import parse_url

CONF_MDNS = "mdns"
CONF_PLAIN_PORT = "plain_port"
PORT = selector.NumberSelector(
    selector.NumberSelectorConfig(
        min=1, max=65535, mode=selector.NumberSelectorMode.BOX
    )
)
NETWORK_FORM = probatio.Schema(
    {
        probatio.Optional(CONF_ADDRESS): str,
        probatio.Optional(CONF_PLAIN_PORT): PORT,
        probatio.Required(CONF_MDNS, default=True): bool,
    }
)


class NetworkSteps(RobotSteps):
    """For when the address that Home Assistant would give a robot is not right."""

    async def async_step_network(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Change the choices, and then go on to add a robot."""
        hub = await async_get_hub(self.hass)
        errors = {}
        if user_input is not None:
            before = await hub.async_origin()
            try:
                await hub.async_set_network(_read_form(user_input))
            except ValueError:
                errors[CONF_ADDRESS] = "invalid_address"
            except OSError:
                errors[CONF_PLAIN_PORT] = "port_taken"
            else:
                if (origin := await hub.async_origin()) and origin != before:
                    await self._async_tell_robots(origin)
                if self.source == SOURCE_RECONFIGURE:
                    return self.async_abort(reason="network_saved")
                return await self.async_step_robot()
        values = user_input or asdict(hub.network)
        return self.async_show_form(
            step_id="network",
            data_schema=self.add_suggested_values_to_schema(NETWORK_FORM, values),
            errors=errors,
        )

    async def _async_tell_robots(self, origin: URL) -> None:
        """Give connected robots the new address, with the old one as a fallback."""

        async def tell(robot: McpRobot) -> None:
            with suppress(RobotError):
                if old := await robot.connected_url():
                    await robot.set_gateway(
                        url=websocket_url(origin), fallback_url=str(old)
                    )

        robots = (each.robot for each in loaded_robots(self.hass))
        await asyncio.gather(
            *(tell(each) for each in robots if isinstance(each, McpRobot))
        )


def _read_form(form: dict[str, Any]) -> Network:
    address = None
    if text := form.get(CONF_ADDRESS, "").strip():
        url = parse_url(text)
        if url.path != "/" or ":" in (url.host or ""):
            raise ValueError("the firmware takes neither a path prefix nor IPv6")
        address = str(url.origin())
    port = form.get(CONF_PLAIN_PORT)
    return Network(address, None if port is None else int(port), form[CONF_MDNS])
