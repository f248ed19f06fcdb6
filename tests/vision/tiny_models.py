"""Small graphs with the inputs and outputs of models whose weights are not at hand."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

CELLS = 8


def save_projection(file, side, outputs, gain=1):
    """Save a model that projects an 8x8 thumbnail, evenly lit, in fixed directions."""
    pool = [side // CELLS] * 2
    directions = np.random.default_rng(0).normal(0, gain, (outputs, 3 * CELLS**2))
    constants = {
        "ones": np.ones(3),
        "zeros": np.zeros(3),
        "weights": directions,
        "biases": np.zeros(outputs),
    }
    graph = helper.make_graph(
        [
            helper.make_node(
                "AveragePool", ["input"], ["small"], kernel_shape=pool, strides=pool
            ),
            helper.make_node(
                "InstanceNormalization", ["small", "ones", "zeros"], ["even"]
            ),
            helper.make_node("Flatten", ["even"], ["flat"]),
            helper.make_node("Gemm", ["flat", "weights", "biases"], ["out"], transB=1),
        ],
        "tiny",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, [1, 3, side, side])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, outputs])],
        [numpy_helper.from_array(v.astype("f"), name) for name, v in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model_gen_version(graph, opset_imports=opsets), file)
