"""The names that a spoken command may hold in this home."""

from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import intent


@callback
def async_get_vocabulary(hass: HomeAssistant) -> list[str]:
    """Return what Assist calls each floor, area and exposed entity, in that order."""
    places: list[fr.FloorEntry | ar.AreaEntry] = [
        *fr.async_get(hass).async_list_floors(),
        *ar.async_get(hass).async_list_areas(),
    ]
    names = [name for place in places for name in (place.name, *place.aliases)]
    entities = er.async_get(hass)
    for state in hass.states.async_all():
        if async_should_expose(hass, conversation.DOMAIN, state.entity_id):
            entry = entities.async_get(state.entity_id)
            names += intent.async_get_entity_aliases(hass, entry, state=state)
    return list(dict.fromkeys(filter(None, names)))
