"""Ownership of the tasks of one boot."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

type Work = Coroutine[Any, Any, object]


class Tasks:
    """Runs tasks until one of them raises. Any caller may add one."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[object]] = set()
        self._failures: asyncio.Queue[BaseException] = asyncio.Queue()
        self._open = False

    def spawn(self, work: Work) -> asyncio.Task[object] | None:
        """Start a task, unless the power is off."""
        if not self._open:
            work.close()
            return None
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def run(self, *works: Work) -> None:
        """Start the first tasks; end them all on a failure or a cancellation."""
        self._open = True
        try:
            for work in works:
                self.spawn(work)
            raise await self._failures.get()
        finally:
            self._open = False
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    def _finished(self, task: asyncio.Task[object]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._failures.put_nowait(error)


class Slot:
    """Holds one task at a time: starting another cancels it."""

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._task: asyncio.Task[object] | None = None

    @property
    def busy(self) -> bool:
        """Whether the task is still running."""
        return self._task is not None and not self._task.done()

    def start(self, work: Work) -> None:
        """Replace the task."""
        self.cancel()
        self._task = self._tasks.spawn(work)

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Replace the task with a timer."""

        async def wait() -> None:
            await asyncio.sleep(seconds)
            action()

        self.start(wait())

    def cancel(self) -> None:
        """End the task, if there is one."""
        if self._task:
            self._task.cancel()
            self._task = None
