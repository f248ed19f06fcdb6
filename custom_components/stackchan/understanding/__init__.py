"""What words mean, as far as Home Assistant can tell without a model."""

from .deed import Answer, Deed, Finished
from .understanding import Understanding

__all__ = ["Answer", "Deed", "Finished", "Understanding"]
