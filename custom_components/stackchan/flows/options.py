"""A robot's options: the user's own phrases. They are read at each utterance."""

from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlowResult, OptionsFlow
from homeassistant.helpers import selector

from ..understanding.aliases import (
    CONF_ALIASES,
    CONF_LISTEN_KEYWORDS,
    MAX_LINES,
    AliasError,
    read_aliases,
)
from ..understanding.matching import MAX_COMMAND_CHARACTERS
from ..understanding.phrases import Command

LINES = selector.TextSelector(selector.TextSelectorConfig(multiline=True))
OPTIONS_FORM = probatio.Schema(
    {
        probatio.Optional(CONF_ALIASES): LINES,
        probatio.Optional(CONF_LISTEN_KEYWORDS): LINES,
    }
)
PLACEHOLDERS = {
    "commands": ", ".join(f"/{command}" for command in Command),
    "max_characters": str(MAX_COMMAND_CHARACTERS),
    "max_lines": str(MAX_LINES),
}


class RobotOptionsFlow(OptionsFlow):
    """Keeps the text as it was typed, once every line makes sense."""

    async def async_step_init(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take the phrases, or say which line is wrong."""
        errors, line = {}, 0
        if user_input is not None:
            try:
                read_aliases(user_input)
            except AliasError as error:
                errors[error.field], line = error.reason, error.line
            else:
                return self.async_create_entry(data=user_input)
        return self.async_show_form(
            step_id="init",
            data_schema=self.add_suggested_values_to_schema(
                OPTIONS_FORM, user_input or self.config_entry.options
            ),
            errors=errors,
            description_placeholders=PLACEHOLDERS | {"line": str(line)},
        )
