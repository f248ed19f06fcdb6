"""Which detectors there are, and which of them to use."""

import asyncio

from ..engines import State, Status
from .errors import Code, VisionError
from .face import Look
from .models import FaceModel


class Detection:
    """MediaPipe's model, then YuNet; either alone; or dlib's if both are missing."""

    def __init__(self) -> None:
        self._blazeface = FaceModel("MediaPipe BlazeFace", "detectors", "BlazeFace")
        self._yunet = FaceModel("YuNet", "detectors", "YuNet")
        self._hog = FaceModel("dlib HOG", "detectors", "Hog")

    @property
    def status(self) -> Status:
        """Name the detectors in use. With only the last resort, say what is missing."""
        both = [self._blazeface.status, self._yunet.status]
        if ready := [status.name for status in both if status.state is State.READY]:
            return Status(" + ".join(ready), State.READY)
        yunet, hog = self._yunet.status, self._hog.status
        if hog.state is State.UNUSED:
            state = State.UNUSED if yunet.state is State.UNUSED else State.LOADING
            return Status(" + ".join(status.name for status in both), state)
        return Status(hog.name, hog.state, yunet.error or hog.error)

    async def looks(self) -> tuple[Look | None, Look]:
        """Return a quick look, if there is one, and a thorough one."""
        blazeface, yunet = await asyncio.gather(
            self._blazeface.get(), self._yunet.get()
        )
        if yunet:
            return blazeface, yunet
        if only := blazeface or await self._hog.get():
            return only, only.closely
        raise unavailable(Code.DETECTION_UNAVAILABLE, self.status)


def unavailable(code: Code, status: Status) -> VisionError:
    """Return the refusal for a model that has failed, or is still on its way."""
    if status.state is State.FAILED:
        return VisionError(code, str(status.error))
    reason = f"{status.name} is still downloading or loading; try again shortly"
    return VisionError(Code.LOADING, reason)
