"""A robot's options for avatar."""

from .option_steps import OptionSteps

MENU: tuple[str, ...] = ()


class AvatarSteps(OptionSteps):
    """The steps that `MENU` names."""
