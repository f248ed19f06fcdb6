"""How much the robot can see, and what Repairs says when a part is missing."""

import asyncio
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, override

from homeassistant.exceptions import HomeAssistantError

from ..brain import BrainError
from ..brain.vision import LayerState, VisionStatus
from ..brain_coordinator import LINK_CHANGED, linked_brain
from ..issues import set_issue
from ..layer import Layer
from .brain import vision_client
from .options import Options

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

POLL_SECONDS = 15.0
# One lost photo is Wi-Fi. So many in a row are a fault.
FAILED_PHOTOS = 3


class Status(StrEnum):
    """The first thing that stands between the robot and guest mode."""

    OFF = "off"
    PRIVACY = "privacy"
    NO_BRAIN = "no_brain"
    NO_DETECTION = "no_detection"
    ON_REQUEST = "on_request"
    PAUSED = "paused"
    NO_PICTURE = "no_picture"
    NO_RECOGNITION = "no_recognition"
    NOBODY_ENROLLED = "nobody_enrolled"
    READY = "ready"


class StatusKeeper(Layer[Status]):
    """Asks the brain about its models, but only while sight is on."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, Status.OFF)
        self._models: VisionStatus | None = None
        self._camera_works = True
        self._failed_photos = 0
        self._reachable = False
        self._issues: set[str] = set()
        self._asking: asyncio.Task[None] | None = None

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.policy, self._policy_changed)
        self.follow(LINK_CHANGED, self.refresh)
        self.on_stop(self.robot.async_add_listener(self._robot_changed))
        self.refresh()

    @override
    async def async_stop(self) -> None:
        await super().async_stop()
        self._withdraw_issues()

    @property
    def expects_verdicts(self) -> bool:
        """Whether someone is enrolled, with a recogniser that is not switched off."""
        models = self._models
        return models is None or (
            models.people > 0 and models.recognition.state is not LayerState.OFF
        )

    def refresh(self) -> None:
        """Ask again now."""
        if self._asking is not None:
            self._asking.cancel()
            self._asking = None
        if not self.robot.body.policy.sight:
            self._withdraw_issues()
        elif not self.hass.is_stopping:
            self._asking = self.spawn(self._keep_asking())
        self._conclude()

    def note_camera(self, *, works: bool) -> None:
        """Take the outcome of the latest photo."""
        self._camera_works = works
        self._conclude()

    def note_photo(self, *, taken: bool) -> None:
        """Keep an issue open while a connected robot delivers no photos."""
        self._failed_photos = 0 if taken else self._failed_photos + 1
        set_issue(
            self.hass,
            "camera_failing",
            self.robot.mac,
            present=self._failed_photos >= FAILED_PHOTOS,
            name=self.robot.display_name,
        )

    def report(self, key: str, problem: object) -> None:
        """Keep a repair issue open for as long as there is a problem."""
        if problem:
            self._issues.add(key)
        else:
            self._issues.discard(key)
        set_issue(
            self.hass,
            key,
            self.robot.config_entry.entry_id,
            present=bool(problem),
            name=self.robot.name,
            problem=str(problem),
        )

    def _policy_changed(self) -> None:
        if self.robot.body.policy.sight == (self._asking is None):
            self.refresh()
        self._conclude()

    def _robot_changed(self) -> None:
        # This is also called in the middle of a change of settings, which must end
        # before the audience may follow.
        if self.robot.data.reachable != self._reachable:
            self._reachable = self.robot.data.reachable
            self._conclude()

    async def _keep_asking(self) -> None:
        while True:
            models = None
            with suppress(BrainError, HomeAssistantError):
                models = await vision_client(self.hass).status()
            self._models = models
            reads = Options.of(self.robot.config_entry).expression
            self.report("sight_no_brain", models is None)
            self.report("sight_no_detection", models and models.detection.problem)
            self.report("sight_no_recognition", models and models.recognition.problem)
            self.report(
                "sight_no_expression", reads and models and models.expression.problem
            )
            self._conclude()
            await asyncio.sleep(POLL_SECONDS)

    def _withdraw_issues(self) -> None:
        self.note_photo(taken=True)
        for key in set(self._issues):
            self.report(key, None)

    def _conclude(self) -> None:
        self.publish(self._status())

    def _status(self) -> Status:
        robot, policy, models = self.robot, self.robot.body.policy, self._models
        if not policy.may_photograph:
            return Status.PRIVACY if policy.sight else Status.OFF
        if models is None or linked_brain(self.hass) is None:
            return Status.NO_BRAIN
        unusable = {LayerState.FAILED, LayerState.OFF}
        obstacles = {
            Status.NO_DETECTION: models.detection.state in unusable,
            Status.ON_REQUEST: not robot.profile.firmware.stays_connected,
            Status.PAUSED: not policy.may_act_unprompted,
            Status.NO_PICTURE: not (self._reachable and self._camera_works),
            Status.NO_RECOGNITION: models.recognition.state in unusable,
            Status.NOBODY_ENROLLED: not models.people,
        }
        return next((each for each, met in obstacles.items() if met), Status.READY)
