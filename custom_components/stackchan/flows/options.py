"""A robot's options, page by page."""

from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlowResult

from ..understanding.aliases import (
    CONF_ALIASES,
    CONF_LISTEN_KEYWORDS,
    MAX_LINES,
    AliasError,
    read_aliases,
)
from ..understanding.matching import MAX_COMMAND_CHARACTERS
from ..understanding.phrases import Command
from . import avatar_options, life_options, reflex_options, sight_options
from .option_steps import LINES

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


class RobotOptionsFlow(
    reflex_options.ReflexSteps,
    sight_options.SightSteps,
    avatar_options.AvatarSteps,
    life_options.LifeSteps,
):
    """The menu, and the user's own phrases."""

    async def async_step_init(self, _user_input: None = None) -> ConfigFlowResult:
        """Offer the pages."""
        pages = [
            *reflex_options.MENU,
            *sight_options.MENU,
            *avatar_options.MENU,
            *life_options.MENU,
        ]
        return self.async_show_menu(step_id="init", menu_options=[*pages, "phrases"])

    async def async_step_phrases(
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
                return self.save("phrases", user_input)
        return self.async_show_form(
            step_id="phrases",
            data_schema=self.add_suggested_values_to_schema(
                OPTIONS_FORM, user_input or self.stored("phrases")
            ),
            errors=errors,
            description_placeholders=PLACEHOLDERS | {"line": str(line)},
        )
