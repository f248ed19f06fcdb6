"""The entities of avatars."""
