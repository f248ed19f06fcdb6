"""A part of a robot's behaviour that lives as long as the device does."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from datetime import datetime
from typing import TYPE_CHECKING, override

from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator
from homeassistant.util.signal_type import SignalType

from .robot import Robot

if TYPE_CHECKING:
    from .coordinator import RobotCoordinator

_LOGGER = logging.getLogger(__name__)


class Layer[T](DataUpdateCoordinator[T]):
    """A coordinator without an interval, driven by signals and its own timers."""

    def __init__(self, robot: RobotCoordinator, state: T) -> None:
        entry = robot.config_entry
        name = f"{entry.title} {type(self).__name__}"
        super().__init__(robot.hass, _LOGGER, config_entry=entry, name=name)
        self.robot = robot
        self.data = state
        self._timers: dict[Callable[[], None], CALLBACK_TYPE] = {}
        self._subscriptions: list[CALLBACK_TYPE] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._stopped = False

    async def async_start(self) -> None:
        """Load what is stored and begin to listen. All layers exist by now."""

    async def keep(self, link: Robot) -> None:
        """Run while the robot is connected. It may return early."""

    async def async_stop(self) -> None:
        """End timers, tasks and subscriptions, and leave everything on disk."""
        self._stopped = True
        for task in self._tasks:
            task.cancel()
        for stop in (*self._timers.values(), *self._subscriptions):
            stop()
        self._timers.clear()
        self._subscriptions.clear()

    def publish(self, state: T) -> None:
        """Tell the listeners, if anything has changed."""
        if state != self.data:
            self.async_set_updated_data(state)

    def follow[*Ts](
        self, signal: SignalType[*Ts], listener: Callable[[*Ts], object]
    ) -> None:
        """Listen to a signal until the layer stops."""

        @callback
        def on_loop(*details: *Ts) -> None:
            listener(*details)

        self.on_stop(async_dispatcher_connect(self.hass, signal, on_loop))

    def on_stop(self, unsubscribe: CALLBACK_TYPE) -> None:
        """End a subscription when the layer stops."""
        self._subscriptions.append(unsubscribe)

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        """Call a method later, in place of any call to it that is still to come."""

        @callback
        def fire(_now: datetime) -> None:
            del self._timers[action]
            action()

        self.cancel(action)
        if not self._stopped:
            self._timers[action] = async_call_later(self.hass, seconds, fire)

    def spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        """Start a task that ends with the layer at the latest."""
        entry = self.robot.config_entry
        task = entry.async_create_background_task(
            self.hass, work, self.name, eager_start=False
        )
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def cancel(self, action: Callable[[], None]) -> None:
        """Drop the call to a method that is still to come."""
        if stop := self._timers.pop(action, None):
            stop()

    def is_due(self, action: Callable[[], None]) -> bool:
        """Whether a call to a method is still to come."""
        return action in self._timers

    @override
    async def _async_update_data(self) -> T:
        return self.data
