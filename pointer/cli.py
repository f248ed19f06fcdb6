"""The `stackchan-point` command."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path

from . import backups, url
from .errors import NotUnderstoodError, PointError

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        _run(options)
    except NotUnderstoodError as error:
        problem = (
            f"Nothing was written, because {error}.\n"
            "The robot's own set-up page is another way to change its OTA URL."
        )
    except (PointError, OSError) as error:
        problem = str(error)
    except KeyboardInterrupt, EOFError:
        return _INTERRUPTED
    else:
        return 0
    print(problem, file=sys.stderr)  # noqa: T201
    return 1


def _run(options: argparse.Namespace) -> None:
    if find_spec("esptool") is None:
        raise PointError("This needs esptool. Install stackchan-ha[usb].")
    from .chip import connect  # noqa: PLC0415 - an optional extra
    from .robot import Robot  # noqa: PLC0415

    # Arguments are checked first, since connecting restarts the robot.
    match options.command:
        case "set":
            act = partial(Robot.point, url=_checked_url(options))
        case "restore":
            path = options.backup.absolute()
            act = partial(Robot.restore, backup=backups.load(path), path=path)
        case "undo":
            act = partial(Robot.undo)
        case _:
            act = partial(Robot.show)
    say = partial(print, flush=True)
    say("Connecting to the robot...")
    with connect(options.port, verbose=options.verbose) as chip:
        try:
            act(Robot(chip, options.backups.expanduser().absolute(), say))
        except OSError as error:
            if error.filename is None:  # the serial port's
                raise
            raise PointError(f"The backups cannot be used: {error}") from error


def _checked_url(options: argparse.Namespace) -> str:
    ota_url = url.parse(options.url or input("The OTA URL from Home Assistant: "))
    if not options.no_check:
        url.check_not_local(ota_url)
        url.check_answers(ota_url)
    return ota_url


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--port", help="the robot's serial port (default: find it)")
    shared.add_argument(
        "--backups",
        type=Path,
        metavar="DIR",
        default=user_data_path("stackchan", appauthor=False) / "backups",
        help="where backups are kept (default: %(default)s)",
    )
    shared.add_argument("--verbose", action="store_true", help="show esptool's output")
    parser = argparse.ArgumentParser(
        prog="stackchan-point",
        description="Point a Stack-chan at Home Assistant over USB.",
    )
    command = partial(
        parser.add_subparsers(dest="command", required=True).add_parser,
        parents=[shared],
    )
    point = command("set", help="back up the settings, and change only the OTA URL")
    point.add_argument("url", nargs="?", help="asked for if left out")
    point.add_argument(
        "--no-check", action="store_true", help="do not try the URL from this computer"
    )
    command("show", help="say where the robot points, and list its backups")
    command("undo", help="put back the earlier OTA URL, and nothing else")
    restore = command("restore", help="put back every setting from a backup")
    restore.add_argument("backup", type=Path)
    return parser
