"""The `stackchan-brain` command."""

import argparse
import asyncio
import logging
import os
import sys
from pathlib import Path

from platformdirs import user_data_path

from . import VERSION
from .config import Config, load_config
from .errors import StartupError
from .identity import load_identity
from .server import serve

MAX_PORT = 65535


def main() -> None:
    """Run the brain until it is told to stop."""
    arguments = _parser().parse_args()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    config_file = arguments.config or arguments.dir / "config.toml"
    try:
        wanted = arguments.config or config_file.exists()
        config = load_config(config_file) if wanted else Config()
        identity = load_identity(arguments.dir)
        address = arguments.host, arguments.port
        mdns = not arguments.no_mdns
        asyncio.run(serve(config, identity, arguments.dir, address, mdns=mdns))
    except (StartupError, OSError) as error:
        sys.exit(f"stackchan-brain: {error}")
    # A normal exit would unload native libraries under a model that is still loading.
    os._exit(0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stackchan-brain", description="Local speech for Stack-chan."
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, dest="command")
    command = commands.add_parser("serve", help="run the server")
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
        help="where the token is kept (default: %(default)s)",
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
    command.add_argument(
        "--no-mdns", action="store_true", help="do not announce the brain by mDNS"
    )
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > MAX_PORT:
        raise argparse.ArgumentTypeError(f"use a number from 0 to {MAX_PORT}")
    return int(text)
