"""What the pages of a robot's options have in common."""

from typing import Any

from homeassistant.config_entries import ConfigFlowResult, OptionsFlow
from homeassistant.helpers import selector

LINES = selector.TextSelector(selector.TextSelectorConfig(multiline=True))


class OptionSteps(OptionsFlow):
    """Each page keeps its values under its own key. None needs a reload."""

    def stored(self, page: str) -> dict[str, Any]:
        """Return what a page was last saved with."""
        return dict(self.config_entry.options.get(page, {}))

    def save(self, page: str, values: dict[str, Any]) -> ConfigFlowResult:
        """Replace one page's values, and finish."""
        return self.async_create_entry(data=self.config_entry.options | {page: values})
