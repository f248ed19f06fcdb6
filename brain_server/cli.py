"""The `stackchan-brain` command."""

import argparse
import asyncio
import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from platformdirs import user_data_path

from . import VERSION
from .config import Config, find_config
from .discovery import Announce, announce_by_mdns
from .errors import StartupError
from .identity import load_identity
from .server import serve

MAX_PORT = 65535


def main() -> None:
    """Run the brain until it is told to stop, or check it."""
    arguments = _parser().parse_args()
    address = arguments.host, arguments.port
    config = partial(find_config, arguments.config, arguments.dir)
    if arguments.command == "doctor":
        from .doctor import examine  # noqa: PLC0415 - serving needs none of it

        sys.exit(0 if asyncio.run(examine(config, arguments.dir, address)) else 1)
    announce = None if arguments.no_mdns else announce_by_mdns
    run_server(config, arguments.dir, address, announce)


def run_server(
    config: Callable[[], Config],
    data_dir: Path,
    address: tuple[str, int],
    announce: Announce | None,
) -> NoReturn:
    """Serve, and end the process. A failure to start is one message."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    try:
        settings, identity = config(), load_identity(data_dir)
        asyncio.run(serve(settings, identity, data_dir, address, announce=announce))
    except (StartupError, OSError) as error:
        sys.exit(f"stackchan-brain: {error}")
    # A normal exit would unload native libraries under a model that is still loading.
    os._exit(0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stackchan-brain",
        description="Speech, chat, memory and sight for Stack-chan.",
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, dest="command")
    serving = commands.add_parser("serve", help="run the server")
    _add_shared_options(serving)
    serving.add_argument(
        "--no-mdns", action="store_true", help="do not announce the brain by mDNS"
    )
    _add_shared_options(
        commands.add_parser(
            "doctor",
            help="check the folder, config, port, models and servers",
            description="Give it the options that you give to serve.",
        )
    )
    return parser


def _add_shared_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="settings in TOML (default: DIR/config.toml, if there is one)",
    )
    command.add_argument(
        "--dir",
        type=Path,
        default=user_data_path("stackchan-brain", appauthor=False),
        help="where the token and the memory are kept (default: %(default)s)",
    )
    command.add_argument(
        "--host",
        default="127.0.0.1",
        help="address to listen on; 0.0.0.0 for all (default: %(default)s)",
    )
    command.add_argument(
        "--port",
        type=_port,
        default=8791,
        help="port to listen on; 0 for any free one (default: %(default)s)",
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > MAX_PORT:
        raise argparse.ArgumentTypeError(f"use a number from 0 to {MAX_PORT}")
    return int(text)
