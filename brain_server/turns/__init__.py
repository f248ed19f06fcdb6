"""Turns of conversation: work starts early, and is committed late."""
