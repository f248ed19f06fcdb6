"""Whether someone is with the robot, judged by touch and talk."""

from typing import override

from ..layer import Layer

ABSENCE_SECONDS = 300.0


class Presence(Layer[bool | None]):
    """Unknown until the first sign of a person, and absent a while after the last."""

    @override
    async def async_start(self) -> None:
        self.follow(self.robot.signals.talk, self.notice)
        self.follow(self.robot.signals.touch, lambda _touch: self.notice())

    def notice(self) -> None:
        """Take note that someone is here now."""
        self.after(ABSENCE_SECONDS, self._absent)
        self.publish(state=True)

    def _absent(self) -> None:
        self.publish(state=False)
