"""The entities of life."""
