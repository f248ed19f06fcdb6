"""The brain: models that cannot run inside Home Assistant, behind one token."""

import os

# ONNX Runtime reports its use to its maker, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

VERSION = "0.1.0"
