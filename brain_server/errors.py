"""Failures that a user can act on. No message holds spoken words or the token."""


class StartupError(Exception):
    """The brain cannot start; the message says what to change."""


class RequestError(Exception):
    """A request asks for something that the brain does not offer."""


class LimitError(RequestError):
    """A request is larger than its stated limit."""


class EngineError(Exception):
    """An engine cannot do its work now; the next in its list may."""
