"""A clock that leaps over idle time, while sockets and threads stay real."""

import asyncio
import time
from datetime import UTC, datetime

from homeassistant.helpers import entity, event
from homeassistant.util import dt as dt_util

# Like a real timer, it fires a little late.
OVERSHOOT_SECONDS = 1e-4


class Clock:
    """With `leaping` on, it jumps to the next timer whenever all else is waiting.

    It waits for the loop's own threads and child processes. It cannot see a brain at
    work, so turn `leaping` off meanwhile.
    """

    def __init__(self, loop, monkeypatch):
        self.leaping = True
        self._leapt = self._wall_shift = 0.0
        self._jobs = 0
        self._select = loop._selector.select  # noqa: SLF001
        self._run_in_executor = loop.run_in_executor
        self._subprocess_exec = loop.subprocess_exec
        self._children = []
        loop.set_debug(False)  # It would make a day take minutes.
        monotonic, wall = time.monotonic, time.time

        def timestamp():
            return wall() + self._leapt + self._wall_shift

        def utcnow():
            return datetime.fromtimestamp(timestamp(), UTC)

        def now(zone=None):
            return utcnow().astimezone(zone or dt_util.get_default_time_zone())

        for owner, name, value in (
            (time, "monotonic", lambda: monotonic() + self._leapt),
            (time, "time", timestamp),
            (dt_util, "utcnow", utcnow),
            (dt_util, "now", now),
            (entity, "timer", timestamp),
            (event, "time_tracker_utcnow", utcnow),
            (event, "time_tracker_timestamp", timestamp),
            (loop, "run_in_executor", self._count_job),
            (loop, "subprocess_exec", self._note_child),
            (loop._selector, "select", self._select_or_leap),  # noqa: SLF001
        ):
            monkeypatch.setattr(owner, name, value)

    def set(self, local_time):
        """Set the date and time. Do it before anything plans by them."""
        zone = dt_util.get_default_time_zone()
        wanted = datetime.fromisoformat(local_time).replace(tzinfo=zone)
        self._wall_shift += wanted.timestamp() - time.time()

    async def wait_until(self, local_time):
        wanted = dt_util.parse_time(local_time)
        now = dt_util.now()
        today = now.replace(hour=wanted.hour, minute=wanted.minute, second=0)
        await asyncio.sleep((today - now).total_seconds() % 86_400)

    def _count_job(self, *arguments):
        def done(_job):
            self._jobs -= 1

        job = self._run_in_executor(*arguments)
        self._jobs += 1
        job.add_done_callback(done)
        return job

    async def _note_child(self, *arguments, **options):
        child, protocol = await self._subprocess_exec(*arguments, **options)
        self._children.append(child)
        return child, protocol

    def _select_or_leap(self, timeout):
        busy = self._jobs or not all(child.is_closing() for child in self._children)
        if busy or not self.leaping or not timeout:
            return self._select(timeout)
        if not (events := self._select(0)):
            self._leapt += timeout + OVERSHOOT_SECONDS
        return events
