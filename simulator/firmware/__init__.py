"""The two firmwares, and the core that they share."""
