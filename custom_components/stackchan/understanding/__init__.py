"""What words mean, as far as Home Assistant can tell without a model."""

from .deed import Answer, Deed
from .understanding import Understanding

__all__ = ["Answer", "Deed", "Understanding"]
