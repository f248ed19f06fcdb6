"""The brain: models that cannot run inside Home Assistant, behind one token."""

VERSION = "0.1.0"
