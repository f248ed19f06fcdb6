"""Who is asking Home Assistant for something."""

from dataclasses import dataclass, field

from homeassistant.components import conversation
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import llm
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from .confirmation import Confirmation

# A sentence trigger's automation, or a script, may run for as long as it likes.
ACTION_SECONDS = 20.0
MAX_CALLERS = 64
CONFIRMATIONS: HassKey[dict[str, Confirmation]] = HassKey(f"{DOMAIN}_confirmations")


def typed_conversation(device_id: str | None) -> str:
    """Return the conversation id of what is typed to a robot."""
    return f"{DOMAIN}-{device_id}"


def agent_confirmation(hass: HomeAssistant, speaker: str) -> Confirmation:
    """Return what our conversation entities hold for a device or a conversation."""
    recent = hass.data.setdefault(CONFIRMATIONS, {})
    confirmation = recent[speaker] = recent.pop(speaker, Confirmation())
    if len(recent) > MAX_CALLERS:
        del recent[next(iter(recent))]
    return confirmation


@dataclass(frozen=True, slots=True)
class Caller:
    """A robot, or whoever talks to a conversation entity, in one turn."""

    language: str
    confirmation: Confirmation
    device_id: str | None = None
    satellite_id: str | None = None
    context: Context = field(default_factory=Context)

    def saying(self, text: str) -> conversation.ConversationInput:
        """Return the input for Home Assistant's own agent."""
        return conversation.ConversationInput(
            text=text,
            context=self.context,
            conversation_id=None,
            device_id=self.device_id,
            satellite_id=self.satellite_id,
            language=self.language,
            agent_id=conversation.HOME_ASSISTANT_AGENT,
        )

    @property
    def llm_context(self) -> llm.LLMContext:
        """With no agent named, no tool is offered that runs a command unseen, later."""
        return llm.LLMContext(
            DOMAIN, self.context, self.language, conversation.DOMAIN, self.device_id
        )

    def preferences(self, hass: HomeAssistant, *, as_tool: bool) -> dict[str, str]:
        """Return the slots that settle which of two namesakes is meant.

        A sentence goes by the satellite's area; a tool by the device's, and its floor.
        """
        entity = (
            None if as_tool else er.async_get(hass).async_get(self.satellite_id or "")
        )
        device_id = entity.device_id if entity else self.device_id
        device = dr.async_get(hass).async_get(device_id or "")
        area_id = (entity and entity.area_id) or (
            device and dr.async_get_effective_area_id(hass, device)
        )
        if (area := ar.async_get(hass).async_get_area(area_id or "")) is None:
            return {}
        floor = (
            {"preferred_floor_id": area.floor_id} if as_tool and area.floor_id else {}
        )
        return {"preferred_area_id": area.id} | floor
