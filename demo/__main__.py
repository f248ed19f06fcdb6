"""The demo's command line."""

import argparse
import asyncio
import signal
import sys
from contextlib import suppress
from pathlib import Path

import aiohttp

from .errors import DemoError
from .folder import claim
from .run import Options, run, say


def main() -> int:
    """Run until a signal, and return the exit code."""
    parser = argparse.ArgumentParser(
        prog="scripts/demo",
        description="Run Home Assistant, the brain and a virtual robot on loopback.",
    )
    parser.add_argument(
        "--dir", type=Path, help="keep all state here (default: a temporary folder)"
    )
    parser.add_argument(
        "--brain-config", type=Path, metavar="FILE", help="the brain's TOML file"
    )
    parser.add_argument(
        "--no-robot", action="store_true", help="start no virtual robot"
    )
    parser.add_argument(
        "--no-browser", action="store_true", help="only print the address"
    )
    args = parser.parse_args()
    options = Options(
        args.brain_config, robot=not args.no_robot, browser=not args.no_browser
    )

    status = 0
    try:
        with claim(args.dir) as folder:
            asyncio.run(_run_until_signal(folder, options))
    except* (DemoError, OSError, aiohttp.ClientError) as errors:
        sys.stderr.write(f"error: {errors.exceptions[0]}\n")
        status = 1
    return status


async def _run_until_signal(folder: Path, options: Options) -> None:
    demo = asyncio.create_task(run(folder, options))

    def stop() -> None:
        if not demo.cancelling():  # a second signal must not cut the clean-up short
            demo.cancel()
            say("Stopping...")

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await demo


if __name__ == "__main__":
    sys.exit(main())
