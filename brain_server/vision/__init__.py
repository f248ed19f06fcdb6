"""Finding and knowing faces."""

from contextlib import AsyncExitStack
from pathlib import Path

from .config import SightSettings


class Vision(AsyncExitStack):
    """The face models, for as long as the server runs."""

    def __init__(self, settings: SightSettings, data_dir: Path) -> None:
        super().__init__()
        self._settings, self._data_dir = settings, data_dir
