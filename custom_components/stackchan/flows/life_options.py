"""A robot's options for life."""

from .option_steps import OptionSteps

MENU: tuple[str, ...] = ()


class LifeSteps(OptionSteps):
    """The steps that `MENU` names."""
