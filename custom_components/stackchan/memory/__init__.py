"""The brain's memory in Home Assistant."""
