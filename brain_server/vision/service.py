"""Sight as the routes use it."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from ..engines import State, Status
from .baselines import Baselines
from .config import RECOGNISERS, SightSettings
from .detection import Detection, unavailable
from .errors import Code, VisionError
from .household import Household
from .models import FaceModel

_LOGGER = logging.getLogger(__name__)
FRAME_SECONDS = 10
PHOTO_SECONDS = 60
EXPRESSION_NOTICE = (
    "The expression model was trained on AffectNet, which is for non-commercial "
    "research only."
)


class Vision(AsyncExitStack):
    """The face models and the household, for as long as the server runs."""

    def __init__(self, settings: SightSettings, data_dir: Path) -> None:
        super().__init__()
        self._household = Household(data_dir / "household.json")
        self._baselines = Baselines(data_dir / "expressions.json")
        self._detection = Detection()
        self._expression = FaceModel("EmotiEffLib", "expressions", "ExpressionReader")
        self._recogniser = RECOGNISERS.get(settings.recogniser)
        self._recognition = (
            FaceModel("InsightFace", "recognisers", "InsightFace", "insightface")
            if settings.recogniser == "insightface"
            else FaceModel("dlib", "recognisers", "Dlib")
        )
        if self._recogniser and self._recogniser.notice:
            _LOGGER.warning(self._recogniser.notice)
        # One thread owns the models and the files, and leaves other cores to speech.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="vision")
        self.push_async_callback(self._close)

    async def faces(
        self, frame: bytes, *, identify: bool, expression: bool
    ) -> dict[str, Any]:
        """Describe a frame. Only a missing detector leaves it unanswered."""
        identify |= expression
        reason = await self._why_no_verdicts() if identify else "not_asked"
        looks, describe, read_expression = await asyncio.gather(
            self._detection.looks(),
            _get(self._recognition, wanted=not reason),
            _get(self._expression, wanted=expression and not reason),
        )

        def work() -> dict[str, Any]:
            from .gaze import Finder, Judge, survey  # noqa: PLC0415 - loads OpenCV

            judge: Judge | str = reason or "unavailable"
            if describe and self._recogniser:
                judge = Judge(
                    self._household,
                    self._recogniser,
                    describe,
                    self._baselines,
                    read_expression,
                )
            return survey(frame, Finder(*looks), judge, everyone=identify)

        return await self._run(work, FRAME_SECONDS)

    async def enrol(self, name: str, photo: bytes, *, distinct: bool) -> dict[str, Any]:
        """Add one photo's features to a member's."""
        if not (recogniser := self._recogniser):
            raise VisionError(
                Code.RECOGNITION_UNAVAILABLE,
                "Recognition is off. Name a recogniser in the brain's [sight] table",
            )
        looks, describe = await asyncio.gather(
            self._detection.looks(), self._recognition.get()
        )
        if not describe:
            raise unavailable(Code.RECOGNITION_UNAVAILABLE, self._recognition.status)

        def work() -> dict[str, Any]:
            from .enrolment import sole_portrait  # noqa: PLC0415 - loads OpenCV
            from .gaze import Finder, Judge  # noqa: PLC0415

            judge = Judge(self._household, recogniser, describe, self._baselines)
            portrait = sole_portrait(photo, Finder(*looks))
            return judge.enrol(name, portrait, distinct=distinct)

        return await self._run(work)

    async def people(self) -> dict[str, int]:
        """Return how many photos of each member the present recogniser has seen."""
        recogniser = self._recogniser.name if self._recogniser else ""
        return await self._run(lambda: self._household.photos(recogniser))

    async def forget(self, name: str) -> None:
        """Delete all that is kept of a member."""

        def work() -> None:
            known = self._household.known_as(name)
            self._household.remove(known)
            with suppress(VisionError):  # The status tells of an unusable file.
                self._baselines.remove(known)

        await self._run(work)

    async def reset_baselines(self) -> None:
        """Start everyone's expression baseline afresh."""
        await self._run(lambda: self._baselines.remove(*self._baselines.names()))

    async def status(self) -> dict[str, Any]:
        """Say how each layer stands, without loading any."""
        recognition, expression = self._recognition.status, self._expression.status
        people = 0
        try:
            people = sum(map(bool, (await self.people()).values()))
        except VisionError as error:
            recognition = Status(recognition.name, State.FAILED, str(error))
        try:
            await self._run(self._baselines.names)
        except VisionError as error:
            expression = Status(expression.name, State.FAILED, str(error))
        return {
            "detection": _layer(self._detection.status),
            "recognition": _layer(recognition, self._recogniser.notice)
            if self._recogniser
            else {"state": "off", "engine": "none"},
            "expression": _layer(expression, EXPRESSION_NOTICE),
            "people": people,
        }

    async def _why_no_verdicts(self) -> str | None:
        with suppress(VisionError):
            if self._recogniser:
                known = any((await self.people()).values())
                return None if known else "nobody_enrolled"
        return "unavailable"

    async def _run[T](self, work: Callable[[], T], seconds: int = PHOTO_SECONDS) -> T:
        """Take a turn on the worker. Work that is cancelled in the queue never runs."""
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.wrap_future(self._worker.submit(work))
        except TimeoutError as error:
            reason = "The brain is too busy with other photos; try again shortly"
            raise VisionError(Code.BUSY, reason) from error

    async def _close(self) -> None:
        try:
            await self._run(self._baselines.save)
        except VisionError as error:
            _LOGGER.warning("The latest expressions are lost: %s", error)
        self._worker.shutdown(wait=False, cancel_futures=True)


async def _get(model: FaceModel, *, wanted: bool) -> Any:  # noqa: ANN401
    return await model.get() if wanted else None


def _layer(status: Status, notice: str | None = None) -> dict[str, str]:
    layer = {
        "state": status.state,
        "engine": status.name,
        "problem": status.error,
        "notice": notice,
    }
    return {key: value for key, value in layer.items() if value}
