"""The LED ring as a light."""

from dataclasses import replace
from typing import Any, override

from homeassistant.components.light import (
    ATTR_BRIGHTNESS,
    ATTR_EFFECT,
    ATTR_RGB_COLOR,
    ColorMode,
    LightEntity,
    LightEntityDescription,
    LightEntityFeature,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .body import Effect, Light
from .coordinator import RobotConfigEntry
from .entity import RobotEntity
from .errors import mistake
from .robot import Color, Feature

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: RobotConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the light."""
    if Feature.LEDS in entry.runtime_data.profile.features:
        async_add_entities(
            [RingLight(entry.runtime_data, LightEntityDescription(key="leds"))]
        )


class RingLight(RobotEntity, LightEntity):
    """The user's wish for the ring, which shows whenever the modes allow light."""

    _attr_color_mode = ColorMode.RGB
    _attr_supported_color_modes = {ColorMode.RGB}  # noqa: RUF012 - as the base has it
    _attr_supported_features = LightEntityFeature.EFFECT
    _needs_robot = True

    @property
    def _light(self) -> Light:
        return self.coordinator.data.settings.light

    @property
    @override
    def is_on(self) -> bool:
        return self._light.on

    @property
    @override
    def brightness(self) -> int:
        return self._light.brightness

    @property
    @override
    def rgb_color(self) -> Color:
        return self._light.color

    @property
    @override
    def effect(self) -> str:
        return self._light.effect.value

    @property
    @override
    def effect_list(self) -> list[str]:
        can_chase = Feature.SINGLE_LEDS in self.coordinator.profile.features
        return [each.value for each in Effect if can_chase or each is not Effect.CHASE]

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        if (effect := kwargs.get(ATTR_EFFECT, Effect.OFF)) not in self.effect_list:
            raise mistake(
                "invalid_choice", field=ATTR_EFFECT, choices=", ".join(self.effect_list)
            )
        light = Light(
            on=True,
            color=tuple(kwargs.get(ATTR_RGB_COLOR, self._light.color)),
            brightness=kwargs.get(ATTR_BRIGHTNESS, self._light.brightness),
            effect=Effect(effect) if ATTR_EFFECT in kwargs else self._light.effect,
        )
        await self.coordinator.async_change(light=light)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.async_change(
            light=replace(self._light, on=False, effect=Effect.OFF)
        )
