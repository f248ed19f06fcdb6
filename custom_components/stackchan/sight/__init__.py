"""Who is with the robot. One photo feeds every layer; the models are in the brain."""

from typing import TYPE_CHECKING, Any

from ..layer import Layer
from ..robot import Feature
from .aim import IN_VIEW_DEGREES, degrees_apart
from .album import Album
from .expression import ExpressionBaseline, Reading
from .guests import Guests
from .lens import Frame, Lens
from .notebook import Notebook
from .observation import Observation
from .presence import Presence
from .status import StatusKeeper
from .tracker import Tracker

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

# One lost or dark photo is no news, and each change of status is a recorder row.
MAX_BLIND_PHOTOS = 4


class Sight:
    """One robot's perception layers."""

    def __init__(self, robot: RobotCoordinator) -> None:
        self._robot = robot
        features = robot.profile.features
        self.has_camera = Feature.CAMERA in features
        self.can_track = (
            self.has_camera
            and Feature.HEAD in features
            and robot.profile.firmware.stays_connected
        )
        self._blind_photos = 0
        self.notebook = Notebook(robot.hass, robot.mac)
        self.lens = Lens(robot, self._share)
        self.status = StatusKeeper(robot)
        self.guests = Guests(robot, self.notebook, self.status)
        self.presence = Presence(robot)
        self.expression = ExpressionBaseline(robot, Reading())
        self.tracker = Tracker(robot, self)
        self.observation = Observation(robot, self)
        self.album = Album(robot, self.lens)
        # Guests come first: they load the notebook, and close privacy before all else.
        self.layers: list[Layer[Any]] = [
            self.guests,
            self.lens,
            self.status,
            self.presence,
            self.expression,
            self.tracker,
            self.observation,
            self.album,
        ]

    @property
    def names(self) -> tuple[str, ...]:
        """The household members who are known to be here."""
        return self.presence.names

    def note_view(self, *, usable: bool) -> None:
        """Take the outcome of a photo. Only a few failures in a row are shown."""
        self._blind_photos = 0 if usable else self._blind_photos + 1
        self.status.note_camera(works=self._blind_photos < MAX_BLIND_PHOTOS)

    def _share(self, frame: Frame) -> None:
        body, was_present = self._robot.body, self.presence.data
        at_rest = frame.pose and degrees_apart(frame.pose, body.pose) < IN_VIEW_DEGREES
        if frame.is_dark:
            self.note_view(usable=False)
            return
        self.guests.take(frame)
        self.note_view(usable=True)
        self.presence.take(frame, covers_seat=bool(at_rest) and not body.is_aimed)
        self.expression.take(frame)
        if self.presence.data and not was_present:
            self._robot.reflexes.sleep.wake()
