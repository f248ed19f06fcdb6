"""The entities of memory."""
