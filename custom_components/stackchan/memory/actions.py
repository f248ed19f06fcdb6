"""The actions of memory."""

from homeassistant.core import SupportsResponse
from homeassistant.util.json import JsonObjectType

from ..action import FLAG, Action
from ..brain_coordinator import BrainCoordinator
from ..errors import mistake
from .coordinator import memory_of, translated


async def _export(brain: BrainCoordinator) -> JsonObjectType:
    return await translated(memory_of(brain).client.export())


async def _erase(brain: BrainCoordinator, *, confirm: bool = False) -> None:
    if not confirm:
        raise mistake("confirm_erasure")
    memory = memory_of(brain)
    await memory.async_change(memory.client.erase_all())


ACTIONS = {
    "export_memory": Action(
        _export, {}, SupportsResponse.ONLY, on_brain=True, admin_only=True
    ),
    "erase_memory": Action(_erase, {"confirm": FLAG}, on_brain=True, admin_only=True),
}
