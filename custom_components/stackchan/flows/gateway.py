"""Adding the robot behind a stackchan-mcp gateway."""

from dataclasses import asdict, replace
from typing import Any

import probatio
from homeassistant.config_entries import (
    SOURCE_REAUTH,
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigFlowResult,
)
from homeassistant.const import CONF_DEVICE, CONF_MAC, CONF_TOKEN, CONF_URL
from homeassistant.helpers.network import NoURLAvailableError, get_url

from ..const import CONF_GATEWAY, CONF_TOKEN_HASH
from ..gateway import CLIP_PATH, GatewaySettings
from ..gateway.settings import SPEECH_PORT
from ..hub import async_get_hub
from ..robot import Profile, RobotError, RobotUnreachableError
from ..robot.gateway import (
    GatewayAuthError,
    GatewayHostError,
    GatewayRobot,
    NoOpusError,
    Session,
    check_speech,
)
from .brain import SECRET
from .robot import RobotSteps
from .urls import parse_url

TOOLS_PORT = 8767
CONF_CAPTURES = "captures"
CONF_SPEECH_TOKEN = "speech_token"  # noqa: S105 - the name of a field
CONF_SPEECH_URL = "speech_url"
GATEWAY_FORM = probatio.Schema(
    {
        probatio.Required(CONF_URL): str,
        probatio.Optional(CONF_TOKEN): SECRET,
        probatio.Optional(CONF_CAPTURES): str,
        probatio.Optional(CONF_SPEECH_URL): str,
        probatio.Optional(CONF_SPEECH_TOKEN): SECRET,
    }
)


class FormError(Exception):
    """What is wrong, and in which field."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(reason)
        self.errors = {field: reason}


class GatewaySteps(RobotSteps):
    """One form serves adding, a new address and a new token."""

    _gateway_form: dict[str, Any]

    async def async_step_gateway(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take the gateway's address and token, and try everything that we need."""
        errors = {}
        if user_input is not None:
            self._gateway_form = user_input
            try:
                return await self._async_try(_read_form(user_input))
            except FormError as error:
                errors = error.errors
                self._mac = None
        entry = self._gateway_entry()
        stored = entry and entry.data[CONF_GATEWAY]
        suggested = user_input or stored or {CONF_URL: f"http://127.0.0.1:{TOOLS_PORT}"}
        return self.async_show_form(
            step_id="gateway",
            data_schema=self.add_suggested_values_to_schema(GATEWAY_FORM, suggested),
            errors=errors,
            description_placeholders={"hook_url": self._hook_url()},
        )

    async def async_step_gateway_robot(
        self, user_input: dict[str, Any]
    ) -> ConfigFlowResult:
        """Go on with the chosen one of several robots."""
        self._mac = user_input[CONF_DEVICE].lower()
        return await self.async_step_gateway(self._gateway_form)

    async def _async_try(self, settings: GatewaySettings) -> ConfigFlowResult:
        entry = self._gateway_entry()
        for other in self._async_current_entries(include_ignore=False):
            theirs = GatewaySettings.of(other)
            if other is not entry and theirs and theirs.url == settings.url:
                return self.async_abort(reason="gateway_taken")
        mac = entry.data[CONF_MAC] if entry else self._mac
        try:
            async with Session.open(settings.tools_address(self.hass)) as session:
                robots = [
                    each
                    for each in await session.robots()
                    if mac in {None, each.lower()}
                ]
                if len(robots) > 1:
                    schema = {probatio.Required(CONF_DEVICE): probatio.In(robots)}
                    return self.async_show_form(
                        step_id="gateway_robot", data_schema=probatio.Schema(schema)
                    )
                profile = await self._async_examine(settings, session, robots)
        except GatewayAuthError as error:
            raise FormError(CONF_TOKEN, "gateway_token") from error
        except GatewayHostError as error:
            raise FormError(CONF_URL, "gateway_host") from error
        except RobotUnreachableError as error:
            raise FormError(CONF_URL, "gateway_away") from error
        except RobotError as error:
            raise FormError(CONF_URL, "not_a_gateway") from error
        if entry is not None:
            data = entry.data | {CONF_GATEWAY: asdict(settings)}
            return self._replace_data(entry, data, "gateway_saved")
        if profile is None:
            raise FormError("base", "gateway_empty")
        return await self._async_add(robots[0].lower(), profile, settings)

    async def _async_examine(
        self, settings: GatewaySettings, session: Session, robots: list[str]
    ) -> Profile | None:
        """Try the second port, and return what the robot can do if it is there."""
        speech = settings.speech_address(self.hass)
        captures = settings.open_captures(self.hass)
        robot = None
        if robots:
            robot = await GatewayRobot.identify(session, speech, captures, robots[0])
        try:
            await check_speech(speech)
        except GatewayAuthError as error:
            raise FormError(CONF_SPEECH_TOKEN, "gateway_token") from error
        except NoOpusError as error:
            raise FormError("base", "gateway_opus") from error
        except RobotError as error:
            raise FormError(CONF_SPEECH_URL, "gateway_speech") from error
        try:
            if captures is not None:
                await captures.check()
        except RobotError as error:
            raise FormError(CONF_CAPTURES, "gateway_captures") from error
        return robot.profile if robot else None

    async def _async_add(
        self, mac: str, profile: Profile, settings: GatewaySettings
    ) -> ConfigFlowResult:
        hub = await async_get_hub(self.hass)
        if hub.network.mdns:  # A robot stays with whichever of us answers first.
            await hub.async_set_network(replace(hub.network, mdns=False))
        if (known := self._entry_of(mac)) and known.data[CONF_TOKEN_HASH]:
            await hub.async_retire_tokens()
        access = {CONF_TOKEN_HASH: None, CONF_GATEWAY: asdict(settings)}
        return await self._async_keep(hub, mac, profile, access, "gateway_saved")

    def _gateway_entry(self) -> ConfigEntry | None:
        if self.source == SOURCE_REAUTH:
            return self._get_reauth_entry()
        reconfiguring = self.source == SOURCE_RECONFIGURE
        return self._get_reconfigure_entry() if reconfiguring else None

    def _hook_url(self) -> str:
        try:
            return get_url(self.hass, allow_cloud=False) + CLIP_PATH
        except NoURLAvailableError:
            return f"http://HOME-ASSISTANT:8123{CLIP_PATH}"


def _read_form(form: dict[str, Any]) -> GatewaySettings:
    values = {key: text.strip() for key, text in form.items()}
    for key, reason in (
        (CONF_TOKEN, "gateway_token"),
        (CONF_SPEECH_TOKEN, "gateway_token"),
        (CONF_CAPTURES, "gateway_captures"),
    ):
        if not values.get(key, "").isprintable():
            raise FormError(key, reason)
    for key, port, route in (
        (CONF_URL, TOOLS_PORT, "/mcp"),
        (CONF_SPEECH_URL, SPEECH_PORT, "/pcm"),
    ):
        if values.get(key) or key == CONF_URL:
            try:
                url = parse_url(values[key], port)
            except ValueError as error:
                raise FormError(key, "invalid_url") from error
            values[key] = str(url).rstrip("/").removesuffix(route)
    return GatewaySettings(**values)
