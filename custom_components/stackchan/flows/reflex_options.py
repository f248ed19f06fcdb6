"""A robot's options for its reflexes."""

from dataclasses import asdict
from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlowResult
from homeassistant.const import Platform
from homeassistant.helpers import selector

from .. import fallback
from ..reflexes import tables
from ..reflexes.briefing import SOURCE_DOMAINS
from ..reflexes.tuning import PAGES, TABLES, Tuning
from ..robot import Face
from .option_steps import LINES, OptionSteps

MENU = PAGES
DEFAULTS = asdict(Tuning())
# A field, and the one that it must not exceed.
ORDERED = {"breath_min_seconds": "breath_max_seconds", "shake_off": "shake_on"}
PLACEHOLDERS = {
    "faces": ", ".join(Face),
    "effects": ", ".join(tables.EFFECTS),
    "lights": ", ".join(tables.read_lights("")),
    "shortest": f"{tables.DWELL_SECONDS[0]:g}",
    "longest": f"{tables.DWELL_SECONDS[1]:g}",
    "max_lines": str(tables.MAX_LINES),
    "max_characters": str(tables.MAX_LINE_CHARACTERS),
}


def _number(
    low: float, high: float, unit: str | None = None
) -> selector.NumberSelector:
    config = selector.NumberSelectorConfig(
        min=low, max=high, step="any", mode=selector.NumberSelectorMode.BOX
    )
    if unit:
        config["unit_of_measurement"] = unit
    return selector.NumberSelector(config)


def _entity(*domains: str, multiple: bool = False) -> selector.EntitySelector:
    config = selector.EntitySelectorConfig(domain=list(domains), multiple=multiple)
    return selector.EntitySelector(config)


FIELDS: dict[str, dict[str, Any]] = {
    "looks": {
        "decay_scale": _number(0.1, 10),
        "decay_chain": LINES,
        "led_table": LINES,
        "led_fade": _number(0, 1),
        "night_dimming": _number(0, 1),
        "closing_words": LINES,
    },
    "movement": {
        "breath_min_seconds": _number(1, 600, "s"),
        "breath_max_seconds": _number(1, 600, "s"),
        "breath_rest_seconds": _number(2, 600, "s"),
        "breath_yaw": _number(0, 10, "°"),
        "breath_pitch": _number(0, 10, "°"),
        "touch_cooldown_seconds": _number(0, 600, "s"),
        "double_pat_seconds": _number(1, 10, "s"),
        "shake_on": _number(0.001, 0.05, "g²"),
        "shake_off": _number(0.0001, 0.05, "g²"),
        "dizzy_seconds": _number(10, 3600, "s"),
    },
    "day": {
        "night_start": selector.TimeSelector(),
        "night_end": selector.TimeSelector(),
        "night_sleep_factor": _number(0.05, 1),
        "morning_glance": selector.BooleanSelector(),
        "morning_start": selector.TimeSelector(),
        "morning_end": selector.TimeSelector(),
        "morning_sources": _entity(*SOURCE_DOMAINS, multiple=True),
        "festive_dates": LINES,
        "festive_calendar": _entity(Platform.CALENDAR),
    },
    "timers": {
        "timer_speaker": _entity(Platform.MEDIA_PLAYER, Platform.ASSIST_SATELLITE),
        "mirror_timers": selector.BooleanSelector(),
    },
}


class ReflexSteps(OptionSteps):
    """One form a page. A field that is left empty goes back to its default."""

    async def async_step_looks(
        self, values: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Faces and lights."""
        return self._page("looks", FIELDS["looks"], values)

    async def async_step_movement(
        self, values: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Breathing, touch and shaking."""
        return self._page("movement", FIELDS["movement"], values)

    async def async_step_day(
        self, values: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Night, morning and festive days."""
        return self._page("day", FIELDS["day"], values)

    async def async_step_timers(
        self, values: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Where a timer rings when the robot cannot."""
        choices = selector.SelectSelectorConfig(
            options=fallback.notifiers(self.hass),
            mode=selector.SelectSelectorMode.DROPDOWN,
        )
        notifier = {"timer_notifier": selector.SelectSelector(choices)}
        return self._page("timers", notifier | FIELDS["timers"], values)

    def _page(
        self, page: str, fields: dict[str, Any], values: dict[str, Any] | None
    ) -> ConfigFlowResult:
        errors, details = _check(DEFAULTS | values) if values else ({}, {})
        if values is not None and not errors:
            changed = {k: value for k, value in values.items() if value != DEFAULTS[k]}
            return self.save(page, changed)
        form = probatio.Schema({probatio.Optional(k): v for k, v in fields.items()})
        return self.async_show_form(
            step_id=page,
            data_schema=self.add_suggested_values_to_schema(
                form, values or DEFAULTS | self.stored(page)
            ),
            errors=errors,
            description_placeholders=PLACEHOLDERS | {"line": "", "word": ""} | details,
        )


def _check(values: dict[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the first mistake by its field, and the details for its message."""
    for field, read in TABLES.items():
        try:
            read(values[field])
        except tables.TableError as error:
            return {field: error.reason}, {"line": str(error.line), "word": error.word}
    for lower, upper in ORDERED.items():
        if not values[lower] <= values[upper]:
            return {lower: "out_of_order"}, {}
    return {}, {}
