"""The one task on which the firmware does nearly everything."""

import asyncio
from collections.abc import Awaitable, Callable

from ..records import Records

type Job = Callable[[], Awaitable[object] | None]

MAX_JOBS = 1000


class MainLoop:
    """Runs jobs one at a time, so a slow one holds up all the others."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._jobs: asyncio.Queue[Job] = asyncio.Queue(MAX_JOBS)

    def post(self, job: Job) -> None:
        """Queue a job."""
        try:
            self._jobs.put_nowait(job)
        except asyncio.QueueFull:
            self._records.fault("the main loop was flooded")

    async def run(self) -> None:
        """Work until the power goes."""
        while True:
            job = await self._jobs.get()
            if (pending := job()) is not None:
                await pending
