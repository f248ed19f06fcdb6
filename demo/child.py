"""A server that runs as a child process and logs to a file."""

import asyncio
import os
import textwrap
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from .errors import DemoError
from .waiting import wait_for

STOP_SECONDS = 15
LAST_LINES = 15


class Child:
    """A process that is stopped when its `async with` block ends."""

    def __init__(self, name: str, log: Path) -> None:
        self.name = name
        self.log = log
        self._log_start = 0
        self._process: asyncio.subprocess.Process | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @property
    def process(self) -> asyncio.subprocess.Process:
        """The process that was started last."""
        if self._process is None:
            raise DemoError(f"{self.name} has not been started.")
        return self._process

    def output(self) -> str:
        """Return what the process has written since it was last started."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def obituary(self) -> str:
        """Say how the process ended, in its own last words."""
        last_lines = "\n".join(self.output().splitlines()[-LAST_LINES:])
        return (
            f"{self.name} exited with code {self.process.returncode}. "
            f"The end of {self.log}:\n{textwrap.indent(last_lines, '    ')}"
        )

    async def stop(self) -> None:
        """Ask the process to end, and kill it if it does not."""
        if self._process is None:
            return
        try:
            with suppress(ProcessLookupError, TimeoutError):
                self._process.terminate()
                await asyncio.wait_for(self._process.wait(), STOP_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                self._process.kill()
        await self._process.wait()

    async def _spawn(
        self, *command: object, env: Mapping[str, str] | None = None
    ) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            # It stays in our process group, so killing the group leaves no orphan.
            self._process = await asyncio.create_subprocess_exec(
                *map(str, command),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, "PYTHONUNBUFFERED": "1", **(env or {})},
            )

    async def _wait_for[T](
        self, probe: Callable[[], Awaitable[T | None]], goal: str, timeout: float
    ) -> T:
        """Wait for the probe, but give the cause at once if the process dies."""

        async def probe_while_alive() -> T | None:
            if self.process.returncode is not None:
                raise DemoError(self.obituary())
            return await probe()

        return await wait_for(probe_while_alive, f"{goal} (see {self.log})", timeout)
