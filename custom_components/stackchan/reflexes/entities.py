"""The entities of the reflexes."""
