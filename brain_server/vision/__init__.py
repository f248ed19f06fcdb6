"""Finding and knowing faces."""

from .service import Vision

__all__ = ["Vision"]
