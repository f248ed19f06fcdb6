"""A robot's options for reaching out."""

from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlowResult
from homeassistant.helpers import selector

from ..brain.life import MAX_QUOTA, OCCASIONS
from ..life.layer import DEFAULT_OPTIONS, PAGE
from .option_steps import OptionSteps

MENU: tuple[str, ...] = (PAGE,)
FORM = probatio.Schema(
    {
        probatio.Required("occasions"): selector.SelectSelector(
            selector.SelectSelectorConfig(
                options=list(OCCASIONS),
                multiple=True,
                mode=selector.SelectSelectorMode.LIST,
                translation_key="occasion",
            )
        ),
        probatio.Required("quota"): probatio.All(
            selector.NumberSelector(
                selector.NumberSelectorConfig(min=1, max=MAX_QUOTA, step=1)
            ),
            probatio.Coerce(int),
        ),
    }
)


class LifeSteps(OptionSteps):
    """The steps that `MENU` names."""

    async def async_step_reaching_out(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take the occasions for speaking first, and how often that may be."""
        if user_input is not None:
            return self.save(PAGE, user_input)
        return self.async_show_form(
            step_id=PAGE,
            data_schema=self.add_suggested_values_to_schema(
                FORM, DEFAULT_OPTIONS | self.stored(PAGE)
            ),
        )
