"""Model files: the user's own folder first, then the cache, then a download."""

import hashlib
import io
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock
from huggingface_hub import hf_hub_download
from platformdirs import user_cache_path
from tqdm import tqdm

from .errors import EngineError

_LOGGER = logging.getLogger(__name__)
LAYOUT_VERSION = 1
LOCK_SECONDS = 3600
PROGRESS_SECONDS = 2
STALL_SECONDS = 30
SMALL_FILE_BYTES = 5_000_000


def cache_folder() -> Path:
    """Return where downloaded models are kept."""
    return user_cache_path("stackchan-brain", appauthor=False) / f"v{LAYOUT_VERSION}"


def on_disk(name: str) -> Path | None:
    """Return the file or folder `name`, if it needs no download."""
    folders = (os.environ.get("STACKCHAN_MODELS", ""), str(cache_folder()))
    paths = (Path(folder, name) for folder in folders if folder)
    return next((path for path in paths if path.exists()), None)


def find_model(name: str, fetch: Callable[[Path], Sequence[Path]]) -> Path:
    """Return the file or folder `name`, without touching the network if it exists.

    Otherwise `fetch` gets a scratch folder and returns what to keep from it, with
    `name` last: it appears in the cache only when all the rest is there.
    """
    if found := on_disk(name):
        return found
    cache = cache_folder()
    model = cache / name
    scratch = cache / ".partial" / name
    with FileLock(f"{scratch}.lock", timeout=LOCK_SECONDS):
        if not model.exists():  # Another brain may have held the lock.
            _LOGGER.info("Fetching %s into %s", name, cache)
            for path in fetch(scratch):
                _flush_to_disk(path)
                path.replace(cache / path.name)
            shutil.rmtree(scratch)
    return model


def download(repository: str, filename: str, folder: Path) -> Path:
    """Download one file from the Hugging Face hub, logging its progress."""
    try:
        return Path(
            hf_hub_download(
                repository, filename, local_dir=folder, tqdm_class=_LoggedProgress
            )
        )
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise EngineError(
            f"downloading {filename} from {repository} failed ({cause}). Check the "
            "name and the connection, or put the model in STACKCHAN_MODELS"
        ) from error


def download_checked(url: str, sha256: str, size: int, target: Path) -> Path:
    """Download a file of `size` bytes from its publisher, and verify it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    try:
        with (
            httpx2.stream(
                "GET", url, follow_redirects=True, timeout=STALL_SECONDS
            ) as response,
            target.open("wb") as file,
            _LoggedProgress(desc=target.name, total=size, unit_scale=True) as progress,
        ):
            for chunk in response.raise_for_status().iter_bytes():
                digest.update(chunk)
                progress.update(file.write(chunk))
                if file.tell() > size:
                    break
    except httpx2.HTTPError as error:
        target.unlink(missing_ok=True)
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise EngineError(f"the download failed ({cause})") from error
    if digest.hexdigest() != sha256:
        target.unlink()
        raise EngineError("the download has the wrong checksum")
    return target


def _flush_to_disk(path: Path) -> None:
    """Keep a power cut from leaving a model that is there but empty."""
    for file in path.iterdir() if path.is_dir() else [path]:
        with file.open("r+b") as stream:
            os.fsync(stream)


class _LoggedProgress(tqdm):  # type: ignore[misc]
    """Progress as log lines, which show in a service's journal as in a terminal."""

    def __init__(self, **options: Any) -> None:  # noqa: ANN401 - passed through
        options |= {
            "file": io.StringIO(),
            "mininterval": PROGRESS_SECONDS,
            "bar_format": "{desc}: {n_fmt}B of {total_fmt}B",
        }
        super().__init__(**options)

    def display(self, *_args: object, **_kwargs: object) -> None:
        if not self.total or self.total > SMALL_FILE_BYTES:
            _LOGGER.info("Downloading %s", self)
