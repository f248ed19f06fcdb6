"""A robot's options for sight."""

from .option_steps import OptionSteps

MENU: tuple[str, ...] = ()


class SightSteps(OptionSteps):
    """The steps that `MENU` names."""
