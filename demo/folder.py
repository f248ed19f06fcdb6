"""The folder that holds all of one demo's state."""

import fcntl
import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .errors import DemoError
from .ports import free_port

MANIFEST = "demo.json"
PORTS_VERSION = 1


@contextmanager
def claim(folder: Path | None) -> Iterator[Path]:
    """Hold the folder, or a temporary one. No `demo.json` outlives its demo."""
    with ExitStack() as stack:
        if folder is None:
            folder = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="stackchan-"))
            )
        folder = folder.resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = stack.enter_context((folder / "demo.lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DemoError(f"Another demo is running in {folder}.") from None
        withdraw(folder)
        stack.callback(withdraw, folder)
        yield folder


def publish(folder: Path, manifest: Mapping[str, str]) -> None:
    """Write `demo.json`."""
    _write_json(folder / MANIFEST, manifest)


def withdraw(folder: Path) -> None:
    """Remove `demo.json`."""
    (folder / MANIFEST).unlink(missing_ok=True)


def choose_ports(folder: Path) -> dict[str, int]:
    """Give each server the port that it had last time, where that is free."""
    path = folder / "ports.json"
    try:
        last = json.loads(path.read_text())["ports"]
    except FileNotFoundError, ValueError:
        last = {}
    ports = {name: free_port(last.get(name)) for name in ("ha", "brain", "robot")}
    _write_json(path, {"version": PORTS_VERSION, "ports": ports})
    return ports


def _write_json(path: Path, data: Mapping[str, object]) -> None:
    """Write a file that appears whole, and that only its owner can read."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(json.dumps(data, indent=2) + "\n")
    Path(file.name).replace(path)
