"""A brain's options: its language model, which is tried before it is kept."""

import asyncio
from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlowResult, OptionsFlow
from homeassistant.const import (
    CONF_API_KEY,
    CONF_MODEL,
    CONF_TIMEOUT,
    CONF_TOKEN,
    CONF_URL,
)
from homeassistant.helpers import selector
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from ..brain import BrainError
from ..brain.chat_model import ChatModelClient, ChosenModel, ModelRefusedError
from ..first_voice import CONF_FOR_ROBOTS, robots_on_assist
from ..settings import BackendKind
from .brain import SECRET

CONF_ENGINE = "engine"
NO_ENGINE = "none"
DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS = 10, 120
FAILURES = ("bad_address", "bad_key", "unreachable", "key_refused", "no_reply")
SERVER_FORM = probatio.Schema(
    {
        probatio.Required(CONF_ENGINE, default="openai"): selector.SelectSelector(
            selector.SelectSelectorConfig(
                options=["openai", "anthropic", NO_ENGINE],
                translation_key="chat_engine",
            )
        ),
        probatio.Optional(CONF_URL): str,
        probatio.Optional(CONF_API_KEY): SECRET,
    }
)
SECONDS = selector.NumberSelector(
    selector.NumberSelectorConfig(
        min=1,
        max=MAX_TIMEOUT_SECONDS,
        unit_of_measurement="s",
        mode=selector.NumberSelectorMode.BOX,
    )
)


class BrainOptionsFlow(OptionsFlow):
    """The brain keeps the choice and the key. Home Assistant stores neither."""

    def __init__(self) -> None:
        self._chosen: ChosenModel | None = None
        self._server: dict[str, Any] = {}
        self._models: list[str] = []
        self._answers: dict[str, Any] = {}
        self._failure: BrainError | None = None
        self._trial: asyncio.Task[None] | None = None

    @property
    def _client(self) -> ChatModelClient:
        data, session = self.config_entry.data, async_get_clientsession(self.hass)
        return ChatModelClient(session, data[CONF_URL], data[CONF_TOKEN])

    async def async_step_init(self, _user_input: None = None) -> ConfigFlowResult:
        """Start from what the brain has now."""
        try:
            self._chosen = await self._client.chosen()
        except BrainError:
            return self.async_abort(reason="brain_away")
        return await self.async_step_chat_server()

    async def async_step_chat_server(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take a server, and ask it for its models."""
        if user_input is not None:
            try:
                return await self._async_take_server(user_input)
            except BrainError as error:
                self._failure = error
        elif chosen := self._chosen:
            user_input = {CONF_ENGINE: chosen.engine, CONF_URL: chosen.url}
        shown = {k: v for k, v in (user_input or {}).items() if k != CONF_API_KEY}
        return self._form("chat_server", SERVER_FORM, shown)

    async def _async_take_server(self, answers: dict[str, Any]) -> ConfigFlowResult:
        if answers[CONF_ENGINE] == NO_ENGINE:
            await self._client.forget()
            return self.async_abort(reason="model_forgotten")
        server = {key: text.strip() for key, text in answers.items() if text.strip()}
        if "://" not in server.get(CONF_URL, "://"):
            server[CONF_URL] = f"http://{server[CONF_URL]}"
        url, self._models = await self._client.models(server)
        self._server = server | {CONF_URL: url}
        if (chosen := self._chosen) and chosen.url == url:
            self._answers = {CONF_MODEL: chosen.model, CONF_TIMEOUT: chosen.timeout}
        return await self.async_step_chat_model()

    async def async_step_chat_model(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take a model from the list, or any other by its name."""
        if user_input is not None:
            self._answers = user_input
            self._trial = self.hass.async_create_task(
                self._async_choose(), eager_start=False
            )
            return await self.async_step_chat_trial()
        listed = selector.SelectSelectorConfig(
            options=self._models,
            custom_value=True,
            mode=selector.SelectSelectorMode.DROPDOWN,
        )
        # A robot that was put back on Assist since the last time is to stay there.
        before = self.config_entry.options.get(CONF_FOR_ROBOTS)
        for_robots = before is None or (before and not robots_on_assist(self.hass))
        fields = {
            probatio.Required(CONF_MODEL): (
                selector.SelectSelector(listed) if self._models else str
            ),
            probatio.Required(CONF_TIMEOUT, default=DEFAULT_TIMEOUT_SECONDS): SECONDS,
            probatio.Required(CONF_FOR_ROBOTS, default=for_robots): bool,
        }
        return self._form("chat_model", probatio.Schema(fields), self._answers)

    async def async_step_chat_trial(self, _user_input: None = None) -> ConfigFlowResult:
        """Wait: a local server may first have to load the model."""
        if self._trial is not None and not self._trial.done():
            return self.async_show_progress(
                step_id="chat_trial",
                progress_action="chat_trial",
                progress_task=self._trial,
            )
        step = "chat_model" if self._failure else "chat_saved"
        return self.async_show_progress_done(next_step_id=step)

    async def async_step_chat_saved(self, _user_input: None = None) -> ConfigFlowResult:
        """Say that the model has answered, and whether it can work the home."""
        has_tools = self._chosen is not None and self._chosen.tools
        return self.async_abort(
            reason="model_saved" if has_tools else "model_saved_without_tools"
        )

    async def _async_choose(self) -> None:
        answers, entry = self._answers, self.config_entry
        model = {
            CONF_MODEL: answers[CONF_MODEL].strip(),
            CONF_TIMEOUT: answers[CONF_TIMEOUT],
        }
        try:
            self._chosen = await self._client.choose(self._server | model)
        except BrainError as error:
            self._failure = error
            return
        options = entry.options | {CONF_FOR_ROBOTS: answers[CONF_FOR_ROBOTS]}
        self.hass.config_entries.async_update_entry(entry, options=options)
        for robot in robots_on_assist(self.hass) if answers[CONF_FOR_ROBOTS] else ():
            await robot.async_change(voice=BackendKind.BRAIN)

    def _form(
        self, step_id: str, fields: probatio.Schema, shown: dict[str, Any]
    ) -> ConfigFlowResult:
        failure, self._failure = self._failure, None
        code = failure.code if isinstance(failure, ModelRefusedError) else None
        error = f"model_{code}" if code in FAILURES else "model_not_kept"
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(fields, shown),
            errors={"base": error} if failure else None,
            description_placeholders={
                "reason": str(failure or ""),
                "example": "http://gpu-box:11434/v1",
            },
            last_step=step_id == "chat_model",
        )
