"""Keeping a reply that was made for the household from a guest who walks in on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from homeassistant.core import callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

_LATER = {
    "en": "Let's come back to that later.",
    "ja": "その話はまたあとでしましょう。",
    "zh": "这个我们待会儿再说吧。",
}


def later(language: str) -> str:
    """Return what is said in place of a reply that is withheld."""
    return _LATER.get(language[:2], _LATER["en"])


@contextmanager
def watching_for_guests(
    robot: RobotCoordinator, on_guest: Callable[[], None]
) -> Iterator[None]:
    """Call back if a guest is there, now or at any change of the policy."""

    @callback
    def check() -> None:
        if robot.body.policy.has_guest:
            on_guest()

    stop = async_dispatcher_connect(robot.hass, robot.signals.policy, check)
    try:
        check()
        yield
    finally:
        stop()
