"""Writing a command's files: all of them, or none."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from .errors import AvatarError


def write_all(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the files only once every one of them is on disk."""
    for name in files:
        if (folder / name).is_dir():
            raise AvatarError(f"cannot write {folder / name}: it is a folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as staging:
            for name, data in files.items():
                Path(staging, name).write_bytes(data)
            for name in files:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        raise AvatarError(f"cannot write to {folder}: {error.strerror}") from error
