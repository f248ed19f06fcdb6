"""Whether the robot's Assist pipeline can hear and speak, as a repair issue."""

from typing import TYPE_CHECKING, override

from homeassistant.components import assist_pipeline, stt, tts
from homeassistant.components.assist_pipeline.select import get_chosen_pipeline

from .const import DOMAIN
from .issues import set_issue
from .layer import Layer
from .settings import BackendKind

if TYPE_CHECKING:
    from .coordinator import RobotCoordinator

# No event says that a pipeline has been edited, or that an engine has gone.
CHECK_SECONDS = 15.0


class Checkup(Layer[None]):
    """Opens an issue for each missing engine, and closes it once that is there."""

    def __init__(self, robot: RobotCoordinator) -> None:
        super().__init__(robot, None)

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.started, self._check)

    @override
    async def async_stop(self) -> None:
        await super().async_stop()
        for key in ("no_stt", "no_tts"):
            set_issue(self.hass, key, self.robot.mac, present=False)

    def _check(self) -> None:
        self.after(CHECK_SECONDS, self._check)
        hass, robot = self.hass, self.robot
        chosen = get_chosen_pipeline(hass, DOMAIN, robot.mac)
        pipeline = assist_pipeline.async_get_pipeline(hass, chosen)
        engines = {
            "no_stt": stt.async_get_speech_to_text_engine(
                hass, pipeline.stt_engine or ""
            ),
            "no_tts": tts.async_resolve_engine(hass, pipeline.tts_engine),
        }
        in_use = robot.data.settings.voice is BackendKind.ASSIST
        for key, engine in engines.items():
            set_issue(
                hass,
                key,
                robot.mac,
                present=in_use and engine is None,
                name=robot.display_name,
                pipeline=pipeline.name,
            )
