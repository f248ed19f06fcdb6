"""`stackchan-brain doctor`: what is wrong, and how to fix it. It downloads nothing."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from ..chat.assembly import read_persona
from ..config import Config
from ..errors import StartupError
from .files import check_folder, check_memory, check_routines
from .finding import Finding, Level, fault, fine
from .models import check_faces, check_models
from .port import check_port
from .servers import check_servers


async def examine(
    read_config: Callable[[], Config], folder: Path, address: tuple[str, int]
) -> bool:
    """Print each finding as it is made, and return whether there was no fault."""
    faults = 0

    def report(findings: Iterable[Finding]) -> None:
        nonlocal faults
        for finding in findings:
            faults += finding.level is Level.FAULT
            _say(str(finding))

    # The parts would log what the findings say.
    logging.disable(logging.WARNING)
    try:
        report(check_folder(folder))
        report(await check_port(folder, *address))
        report(check_memory(folder))
        report(check_routines(folder))
        try:
            config = read_config()
            read_persona(config, folder)
        except (StartupError, OSError) as error:
            report([fault("Config", f"{error}\nModels and servers were not checked.")])
        else:
            report([fine("Config", "It has no mistakes")])
            await asyncio.to_thread(report, check_models(config))
            await asyncio.to_thread(report, check_faces(config, folder))
            report(await check_servers(config, folder))
    finally:
        logging.disable(logging.NOTSET)
    _say(f"\n{faults or 'No'} fault{'' if faults == 1 else 's'}.")
    return not faults


def _say(line: str) -> None:
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()
