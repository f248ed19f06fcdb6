"""Mistakes in the input, and how commands report them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class AvatarError(Exception):
    """Something that the user must change. The message names the key or the file."""


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End a command with a message in place of a traceback."""
    try:
        yield
    except (AvatarError, OSError) as error:
        sys.exit(f"error: {error}")


def warn(message: str) -> None:
    """Tell the user of something that does not stop the command."""
    sys.stderr.write(f"warning: {message}\n")
