"""The brain's inner life, as one robot shows it."""

from .layer import Life

__all__ = ["Life"]
