"""A model in this process: loaded on first use, and run off the event loop."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from .engines import State, Status
from .errors import EngineError

_LOGGER = logging.getLogger(__name__)
LOAD_WAIT_SECONDS = 60
RUN_SECONDS = 60
THREADS = min(4, os.process_cpu_count() or 1)


class LocalModel[M]:
    """Loads once for all callers; after a failure, the next caller tries again."""

    def __init__(self, name: str, load: Callable[[], M]) -> None:
        self._name = name
        self._load = load
        self._loading: Future[M] | None = None
        # One inference already fills the cores, so requests take turns.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix=name)

    @property
    def status(self) -> Status:
        """Say how far loading has come."""
        if self._loading is None:
            return Status(self._name, State.UNUSED)
        if not self._loading.done():
            return Status(self._name, State.LOADING)
        if error := self._loading.exception():
            return Status(self._name, State.FAILED, str(error))
        return Status(self._name, State.READY)

    async def warm_up(self) -> None:
        """Load the model, however long its download takes."""
        await self.loaded()

    async def run[T](self, work: Callable[[M], T]) -> T:
        """Call `work` with the model in its own thread, or raise `EngineError`.

        Work that is cancelled while it waits for its turn never runs.
        """
        try:
            model = await asyncio.wait_for(self.loaded(), LOAD_WAIT_SECONDS)
        except TimeoutError as error:
            raise EngineError(
                f"{self._name} is still downloading or loading; try again shortly"
            ) from error
        try:
            result = asyncio.wrap_future(self._worker.submit(work, model))
            return await asyncio.wait_for(result, RUN_SECONDS)
        except Exception as error:
            # Only the type: a library's message may quote the words.
            reason = f"{self._name} failed with {type(error).__name__}"
            _LOGGER.warning(reason)
            raise EngineError(reason) from error

    def loaded(self) -> asyncio.Future[M]:
        """Return the model's future, and start loading unless that is under way."""
        if self._loading is None or self.status.state is State.FAILED:
            self._loading = Future()
            # Once running it cannot be cancelled, so it outlives impatient callers.
            self._loading.set_running_or_notify_cancel()
            # Its own thread, and a daemon: a download must not hold up the exit.
            threading.Thread(
                target=self._load_into, args=[self._loading], daemon=True
            ).start()
        return asyncio.wrap_future(self._loading)

    def _load_into(self, outcome: Future[M]) -> None:
        try:
            outcome.set_result(self._load())
        except Exception as error:  # noqa: BLE001 - native libraries raise anything
            reason = f"Cannot load {self._name}: {error}"
            _LOGGER.warning(reason)
            outcome.set_exception(EngineError(reason))
        else:
            _LOGGER.info("%s is ready", self._name)
