"""The demo's error."""


class DemoError(Exception):
    """Something went wrong, and the message tells the user what."""
