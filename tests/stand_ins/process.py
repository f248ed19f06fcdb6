"""The stand-in services in a process of their own, so that their timing is kept."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp


@dataclass
class StandIns:
    url: str

    def config(self, *roles):
        """Return a brain's TOML that fills these roles with the stand-ins."""
        return "".join(
            f'[[{role}]]\nurl = "{self.url}/v1"\nmodel = "stand-in"\n' for role in roles
        )

    async def script(self, **script):
        """Set fields of `Script`, and the others back to their defaults."""
        async with aiohttp.request("PUT", f"{self.url}/script", json=script) as answer:
            answer.raise_for_status()

    async def requests(self):
        """Return what each service was asked since the script was set."""
        async with aiohttp.request("GET", f"{self.url}/requests") as answer:
            return await answer.json()


@contextmanager
def run_stand_ins():
    command = [sys.executable, "-m", "tests.stand_ins.services"]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        try:
            yield StandIns(f"http://127.0.0.1:{int(process.stdout.readline())}")
        finally:
            process.kill()
