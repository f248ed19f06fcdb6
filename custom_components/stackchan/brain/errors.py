"""What can go wrong with a brain. No message holds spoken words or the token."""


class BrainError(Exception):
    """The brain refused a request, or gave an answer that makes no sense."""


class BrainUnreachableError(BrainError):
    """The brain did not answer, or went away in mid-answer."""


class BrainAuthError(BrainError):
    """The brain does not accept the token."""
