"""A small house whose services only record what they were asked."""

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er

SERVICES = {
    "light": ["turn_on", "turn_off"],
    "lock": ["lock", "unlock"],
    "cover": ["open_cover", "close_cover", "set_cover_position"],
}


class House:
    def __init__(self, hass):
        self.hass = hass
        self.calls = []
        for domain, services in SERVICES.items():
            for service in services:
                hass.services.async_register(domain, service, self._record)
        self.add("light", "Desk lamp", "on", area="Study")
        self.add("light", "Hall lamp", "on", area="Hall")
        self.add("light", "Secret lamp", "on", exposed=False)
        self.add("light", "Broken lamp", "unavailable")
        self.add("lock", "Front door", "locked", area="Hall")
        self.add("cover", "Big gate", "closed", area="Yard", device_class="gate")
        self.add("cover", "Hatch", "closed")
        self.add("cover", "Blue blind", "closed", area="Study", device_class="blind")
        members = ["cover.big_gate", "cover.blue_blind"]
        self.add(
            "cover", "South side", "closed", device_class="blind", entity_id=members
        )

    def area(self, name):
        return ar.async_get(self.hass).async_get_or_create(name).id

    def add(self, domain, name, state, *, area=None, exposed=True, **attributes):
        registry = er.async_get(self.hass)
        entity_id = registry.async_get_or_create(
            domain, "house", name, suggested_object_id=name, original_name=name
        ).entity_id
        registry.async_update_entity(entity_id, area_id=area and self.area(area))
        self.hass.states.async_set(
            entity_id, state, attributes | {"friendly_name": name}
        )
        async_expose_entity(self.hass, "conversation", entity_id, exposed)

    @callback
    def _record(self, call):
        (entity_id,) = cv.entity_ids(call.data["entity_id"])
        self.calls.append((call.service, entity_id))
