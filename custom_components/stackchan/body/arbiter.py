"""Decide what one output shows, when several parties want it."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import IntEnum, auto

from ..robot import Robot, RobotRefusedError, RobotUnreachableError

_LOGGER = logging.getLogger(__name__)

# A value, and for how many seconds it shows.
type Step[T] = tuple[T, float]


class Priority(IntEnum):
    """Who wins an output. Among equals, the latest claim does."""

    RESTING = auto()
    BACKGROUND = auto()
    AMBIENT = auto()
    USER = auto()
    AFTERGLOW = auto()
    CONVERSATION = auto()
    EXPRESSION = auto()
    NOTICE = auto()


# Told the winner's owner, priority and value.
type Watcher[T] = Callable[[str | None, Priority, T], None]


@dataclass(frozen=True, slots=True)
class Claim[T]:
    """A timeline of values, which runs whether or not it is winning."""

    priority: Priority
    steps: Sequence[Step[T]]
    started_at: float
    repeat: bool = False
    # Played once, before the steps.
    lead_in: Sequence[Step[T]] = ()

    @property
    def ends_at(self) -> float:
        """When the claim lapses by itself."""
        if self.repeat:
            return math.inf
        return self.started_at + _length(self.lead_in) + _length(self.steps)

    def at(self, now: float) -> tuple[T, float]:
        """Return the value due now, and when the next one is."""
        elapsed = now - self.started_at
        if self.repeat and elapsed >= (leading := _length(self.lead_in)):
            elapsed = leading + (elapsed - leading) % _length(self.steps)
        for value, seconds in (*self.lead_in, *self.steps):
            if elapsed < seconds:
                return value, now + seconds - elapsed
            elapsed -= seconds
        return self.steps[-1][0], now


def _length[T](steps: Sequence[Step[T]]) -> float:
    return sum(seconds for _, seconds in steps)


class Arbiter[T]:
    """Sends the winning claim's value, when it changes and one command at a time.

    A slow robot therefore gets the latest state and never a backlog. Claims outlive
    a connection, which is how state is restored after a reconnect.
    """

    def __init__(
        self,
        resting: T,
        send: Callable[[Robot, T], Awaitable[None]],
        allowed: Callable[[], bool] = lambda: True,
    ) -> None:
        self.ever_claimed = False
        self._resting = resting
        self._send = send
        self._allowed = allowed
        self._now = asyncio.get_running_loop().time
        self._claims: dict[str, Claim[T]] = {}
        self._shown: tuple[T] | None = None
        self._watchers: list[Watcher[T]] = []
        self._changed = asyncio.Event()
        self._settled = asyncio.Event()
        self._released = asyncio.Event()

    def hold(
        self, owner: str, priority: Priority, value: T, seconds: float = math.inf
    ) -> None:
        """Claim the output for one value, replacing the owner's earlier claim."""
        self.play(owner, priority, [(value, seconds)])

    def play(
        self,
        owner: str,
        priority: Priority,
        steps: Sequence[Step[T]],
        *,
        repeat: bool = False,
        lead_in: Sequence[Step[T]] = (),
    ) -> None:
        """Claim the output for a timeline, replacing the owner's earlier claim."""
        self.release(owner)
        self.ever_claimed = True
        self._claims[owner] = Claim(priority, steps, self._now(), repeat, lead_in)
        self.reconsider()

    def revise(self, owner: str, steps: Sequence[Step[T]]) -> None:
        """Change the timeline of a claim without starting it over."""
        if claim := self._claims.get(owner):
            self._claims[owner] = replace(claim, steps=steps)
            self.reconsider()

    @contextmanager
    def holding(self, owner: str, priority: Priority, value: T) -> Iterator[None]:
        """Claim the output while the block runs."""
        self.hold(owner, priority, value)
        try:
            yield
        finally:
            self.release(owner)

    def release(self, owner: str) -> None:
        """End a claim, so that the next one shows again."""
        if self._claims.pop(owner, None):
            self._released.set()
            self.reconsider()

    def clear(self, up_to: Priority) -> None:
        """End every claim of a priority, or of a lower one."""
        for owner, claim in list(self._claims.items()):
            if claim.priority <= up_to:
                self.release(owner)

    def claimed(self, owner: str) -> T | None:
        """Return the value that an owner's claim has now, winning or not."""
        claim, now = self._claims.get(owner), self._now()
        return claim.at(now)[0] if claim and now < claim.ends_at else None

    def watch(self, watcher: Watcher[T]) -> Callable[[], None]:
        """Report each new winner or value, while connected. Return how to stop."""
        self._watchers.append(watcher)
        return lambda: self._watchers.remove(watcher)

    def forget(self) -> None:
        """Send the winner again, because the robot may show something else."""
        self._shown = None
        self.reconsider()

    def assume_resting(self) -> None:
        """Send nothing to a new connection until something else is wanted."""
        self._shown = (self._resting,)
        self.reconsider()

    def reconsider(self) -> None:
        """Look at the claims and the policy again."""
        self._settled.clear()
        self._changed.set()

    async def settled(self) -> None:
        """Wait until the robot has what is wanted."""
        await self._settled.wait()

    async def played_out(self) -> None:
        """Wait until every claim that ends by itself has ended, or been released."""
        while True:
            self._released.clear()
            ends = (claim.ends_at for claim in self._claims.values())
            last = max(filter(math.isfinite, ends), default=0.0)
            if last <= self._now():
                return
            with suppress(TimeoutError):
                async with asyncio.timeout_at(last):
                    await self._released.wait()

    def wanted(self) -> tuple[T, float]:
        """Return what should show now, and until when."""
        return self._winner()[2:]

    async def drive(self, robot: Robot) -> None:
        """Keep the robot showing the winner, for as long as it is connected."""
        reported = None
        while not robot.closed.is_set():
            self._changed.clear()
            owner, priority, value, until = self._winner()
            if reported != (owner, value) or self._shown is None:
                reported = (owner, value)
                for watcher in self._watchers:
                    watcher(owner, priority, value)
            if self._shown != (value,):
                await self._show(robot, value)
                continue
            self._settled.set()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(until if math.isfinite(until) else None):
                    await self._changed.wait()

    def _winner(self) -> tuple[str | None, Priority, T, float]:
        now = self._now()
        self._claims = {
            owner: claim for owner, claim in self._claims.items() if now < claim.ends_at
        }
        if not self._claims or not self._allowed():
            return None, Priority.RESTING, self._resting, math.inf
        latest_first = reversed(self._claims.items())
        owner, claim = max(latest_first, key=lambda item: item[1].priority)
        return owner, claim.priority, *claim.at(now)

    async def _show(self, robot: Robot, value: T) -> None:
        self._settled.clear()
        self._shown = (value,)
        try:
            await self._send(robot, value)
        except asyncio.CancelledError:
            self._shown = None
            raise
        except RobotUnreachableError:
            self._shown = None
        except RobotRefusedError as error:
            # Asking again would only be refused again.
            _LOGGER.debug("The robot refused a command: %s", error)
