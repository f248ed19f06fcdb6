"""The face models: none is imported, fetched or loaded before it is needed."""

import asyncio
import math
import threading
import time
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..engines import State, Status
from ..errors import EngineError
from ..extras import install_command
from ..local_model import LocalModel

# How long requests wait for a model's first load, before they go on without it.
PATIENCE_SECONDS = 10
FIRST_RETRY_SECONDS = 30
LAST_RETRY_SECONDS = 3600
LIBRARIES = {
    "sight": ("cv2", "dlib", "face_recognition_models", "onnx", "pillow_heif"),
    "insightface": ("insightface",),
}
# OpenCV swaps its own module while it is imported, which a second thread could see.
_IMPORTING = threading.Lock()


class FaceModel:
    """One model. After a failure it is tried again, ever more seldom, on use."""

    def __init__(self, name: str, module: str, kind: str, extra: str = "sight") -> None:
        def load() -> object:
            with _IMPORTING:
                source = import_module(f".{module}", __package__)
            return getattr(source, kind)()

        self.name = name
        self._loader = LocalModel(name, load)
        self._loading: asyncio.Future[Any] | None = None
        self._model: Any = None
        self._problem = _missing_library(extra)
        self._wait_until: float | None = None
        self._retry_at = math.inf if self._problem else -math.inf
        self._retry_seconds = FIRST_RETRY_SECONDS

    @property
    def status(self) -> Status:
        """Say how it stands. It counts as failed until another try succeeds."""
        if self._model:
            return Status(self.name, State.READY)
        if self._problem:
            return Status(self.name, State.FAILED, self._problem)
        return Status(self.name, State.LOADING if self._loading else State.UNUSED)

    async def get(self) -> Any:  # noqa: ANN401 - its class is not imported yet
        """Return the model, or None if it cannot be had now."""
        if self._model:
            return self._model
        now = time.monotonic()
        if not self._loading and now >= self._retry_at:
            self._loading = self._loader.loaded()
            self._loading.add_done_callback(self._settle)
            self._wait_until = self._wait_until or now + PATIENCE_SECONDS
        if self._loading and self._wait_until and now < self._wait_until:
            await asyncio.wait([self._loading], timeout=self._wait_until - now)
        return self._model

    def _settle(self, loading: asyncio.Future[Any]) -> None:
        self._loading = None
        try:
            self._model = loading.result()
        except EngineError as error:
            self._problem = str(error)
            self._retry_at = time.monotonic() + self._retry_seconds
            self._retry_seconds = min(2 * self._retry_seconds, LAST_RETRY_SECONDS)


def _missing_library(extra: str) -> str | None:
    if all(map(find_spec, LIBRARIES["sight"] + LIBRARIES[extra])):
        return None
    return (
        "The brain lacks the libraries for this. "
        f"Run {install_command(extra)}, and restart it"
    )
