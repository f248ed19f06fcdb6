"""The brain's id and token, made on first start and kept in its folder."""

import logging
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from .errors import StartupError
from .private_files import write_private

_LOGGER = logging.getLogger(__name__)
# The characters of a bearer token (RFC 6750), and enough of them to resist guessing.
_WELL_FORMED = re.compile(r"[A-Za-z0-9._~+/=-]{16,200}")


@dataclass(frozen=True)
class Identity:
    """A public id, by which a brain is known at any address, and its secret."""

    id: str
    token: str = field(repr=False)


def load_identity(folder: Path) -> Identity:
    """Read the identity in a folder, making whatever is missing."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        identity = Identity(
            _read_or_make(folder / "id"), _read_or_make(folder / "token")
        )
    except OSError as error:
        raise StartupError(
            f"Cannot keep files in {folder}: {error.strerror}. Choose another --dir."
        ) from error
    _LOGGER.info("The token is in %s", folder / "token")
    return identity


def _read_or_make(path: Path) -> str:
    if not path.exists():
        write_private(path, secrets.token_hex(16))
    return read_secret(path)


def read_secret(path: Path) -> str:
    """Return the id or the token in a file, or raise `StartupError`."""
    value = path.read_text("utf-8-sig", errors="replace").strip()
    if not _WELL_FORMED.fullmatch(value):
        raise StartupError(
            f"{path} must hold 16 to 200 letters and digits. "
            "Delete the file to have a new one made."
        )
    return value
