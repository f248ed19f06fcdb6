"""Failures that are explained to the user, without a traceback."""


class PointError(Exception):
    """Something that the user can read and act on."""


class NotUnderstoodError(PointError):
    """The flash holds something that it would be unsafe to edit."""
