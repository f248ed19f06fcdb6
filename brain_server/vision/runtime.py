"""ONNX models, run so that they leave the other cores to speech."""

from pathlib import Path

import onnxruntime


def one_thread_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    """Load a model that runs on its caller's thread alone."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
