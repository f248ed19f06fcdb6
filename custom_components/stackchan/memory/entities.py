"""The list of facts, and the sensors of today's usage."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any, override

from homeassistant.components.binary_sensor import BinarySensorEntity
from homeassistant.components.sensor import (
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.components.todo import (
    TodoItem,
    TodoItemStatus,
    TodoListEntity,
    TodoListEntityFeature,
)
from homeassistant.const import PERCENTAGE, EntityCategory
from homeassistant.helpers.entity import Entity

from ..brain.memory import MAX_FACT_CHARACTERS, Fact, Usage
from ..brain_coordinator import BrainCoordinator
from ..entity import BrainEntity
from ..errors import mistake
from .coordinator import memory_of


@dataclass(frozen=True, kw_only=True)
class UsageDescription(SensorEntityDescription):
    """How a figure follows from the ledger's lines."""

    entity_category: EntityCategory = EntityCategory.DIAGNOSTIC
    read: Callable[[Iterable[Usage]], int | None]


def _tokens(lines: Iterable[Usage]) -> int:
    return sum(line.input_tokens + line.output_tokens for line in lines)


def _cache_hits(lines: Iterable[Usage]) -> int | None:
    sent = sum(line.input_tokens for line in lines)
    return (
        round(100 * sum(line.cached_tokens for line in lines) / sent) if sent else None
    )


def _role_tokens(role: str) -> UsageDescription:
    return UsageDescription(
        key=f"{role}_tokens",
        state_class=SensorStateClass.TOTAL_INCREASING,
        read=lambda lines: _tokens(line for line in lines if line.role == role),
    )


TOKENS = UsageDescription(
    key="tokens", state_class=SensorStateClass.TOTAL_INCREASING, read=_tokens
)
SENSORS = (
    *map(_role_tokens, ("chat", "memory", "vision")),
    UsageDescription(
        key="cache_hits",
        native_unit_of_measurement=PERCENTAGE,
        state_class=SensorStateClass.MEASUREMENT,
        read=_cache_hits,
    ),
)


def brain_todo_lists(brain: BrainCoordinator) -> list[Entity]:
    """Return the list of facts."""
    return [FactList(brain, "memory")]


def brain_sensors(brain: BrainCoordinator) -> list[Entity]:
    """Return the usage sensors."""
    return [LedgerSensor(brain, TOKENS), *(UsageSensor(brain, d) for d in SENSORS)]


def brain_binary_sensors(brain: BrainCoordinator) -> list[Entity]:
    """Return the budget's sensor."""
    return [BudgetSensor(brain, "budget_spent")]


class MemoryEntity(BrainEntity):
    """An entity of a brain that follows its memory."""

    def __init__(self, brain: BrainCoordinator, key: str) -> None:
        super().__init__(brain, key)
        self.memory = memory_of(brain)

    @property
    @override
    def available(self) -> bool:
        return self.memory.last_update_success

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self.async_on_remove(self.memory.async_add_listener(self.async_write_ha_state))

    @override
    async def async_update(self) -> None:
        await self.memory.async_refresh()


class FactList(MemoryEntity, TodoListEntity):
    """Its state is a count, so no fact is recorded. A tick only marks an item."""

    # Assist is not given a config entity by default, and a guest can talk to Assist.
    _attr_entity_category = EntityCategory.CONFIG
    _attr_supported_features = (
        TodoListEntityFeature.CREATE_TODO_ITEM
        | TodoListEntityFeature.UPDATE_TODO_ITEM
        | TodoListEntityFeature.DELETE_TODO_ITEM
    )
    _ticked: frozenset[int] = frozenset()

    @property
    @override
    def todo_items(self) -> list[TodoItem]:
        return [
            TodoItem(
                uid=str(fact.id),
                summary=fact.text,
                description=fact.person or None,
                status=TodoItemStatus.COMPLETED
                if fact.id in self._ticked
                else TodoItemStatus.NEEDS_ACTION,
            )
            for fact in reversed(self.memory.data.facts)
        ]

    @override
    async def async_create_todo_item(self, item: TodoItem) -> None:
        await self.memory.async_change(self.memory.client.add(_text(item)))

    @override
    async def async_update_todo_item(self, item: TodoItem) -> None:
        fact = self._fact(item.uid)
        if (text := _text(item)) != fact.text:
            await self.memory.async_change(self.memory.client.correct(fact.id, text))
        ticked = item.status == TodoItemStatus.COMPLETED
        self._ticked = self._ticked | {fact.id} if ticked else self._ticked - {fact.id}
        self.async_write_ha_state()

    @override
    async def async_delete_todo_items(self, uids: list[str]) -> None:
        numbers = [self._fact(uid).id for uid in uids]
        await self.memory.async_change(self.memory.client.erase(numbers))

    def _fact(self, uid: str | None) -> Fact:
        for fact in self.memory.data.facts:
            if str(fact.id) == uid:
                return fact
        raise mistake("no_such_fact")


class UsageSensor(MemoryEntity, SensorEntity):
    """A figure for today, by the brain's clock."""

    entity_description: UsageDescription

    def __init__(self, brain: BrainCoordinator, description: UsageDescription) -> None:
        super().__init__(brain, description.key)
        self.entity_description = description

    @property
    @override
    def native_value(self) -> int | None:
        return self.entity_description.read(self.memory.data.usage)


class LedgerSensor(UsageSensor):
    """The total, with a line for each role and model."""

    _unrecorded_attributes = frozenset({"models"})

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any]:
        overview = self.memory.data
        return {
            "budget": overview.daily_tokens,
            "models": [asdict(line) for line in overview.usage],
        }


class BudgetSensor(MemoryEntity, BinarySensorEntity):
    """On while background work waits for tomorrow."""

    _attr_entity_category = EntityCategory.DIAGNOSTIC

    @property
    @override
    def is_on(self) -> bool:
        return self.memory.data.paused


def _text(item: TodoItem) -> str:
    text = (item.summary or "").strip()
    if not 0 < len(text) <= MAX_FACT_CHARACTERS:
        raise mistake("invalid_text", field="item", limit=MAX_FACT_CHARACTERS)
    return text
