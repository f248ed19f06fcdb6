"""dlib's face ResNet as an ONNX graph.

dlib's own code holds the interpreter's lock for all of an inference, which would
stall speech, and takes many times as long.
"""

import io
import math
import re

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from .face import Floats

CHIP_SIDE = 150
FEATURES = 128
_MEAN_RGB = (122.782, 117.001, 104.298)
# Channels and residual blocks. Each stage after the first begins by halving the size.
_STAGES = ((32, 3), (64, 4), (128, 3), (256, 3), (256, 1))
_LAYER_NAME = re.compile(rb"\x01\x05con_4|\x01\x07affine_|\x01\x04fc_2")


def as_input(chips: Floats) -> Floats:
    """Return a batch of RGB face chips as the network takes them."""
    return ((chips - _MEAN_RGB) / 256).transpose(0, 3, 1, 2).astype(np.float32)


def convert(serialised: bytes) -> bytes:
    """Return the ONNX model for the contents of dlib's file."""
    graph = _Graph(_read_parameters(serialised))
    flow = graph.add("Relu", graph.convolve("chips", 3, 32, size=7, stride=2))
    flow = graph.add("MaxPool", flow, kernel_shape=[3, 3], strides=[2, 2])
    channels, side = 32, 35
    for stage, (wider, blocks) in enumerate(_STAGES):
        for block in range(blocks):
            stride = 2 if stage and not block else 1
            inner = graph.convolve(flow, channels, wider, stride=stride)
            inner = graph.convolve(graph.add("Relu", inner), wider, wider)
            if stride > 1:
                # dlib adds tensors of different shapes by padding them with zeros.
                inner = graph.pad(inner, side=side // 2 - (side - 1) // 2)
                flow = graph.add(
                    "AveragePool", flow, kernel_shape=[2, 2], strides=[2, 2]
                )
                flow = graph.pad(flow, channels=wider - channels)
                channels, side = wider, side // 2
            flow = graph.add("Relu", graph.add("Add", flow, inner))
    flow = graph.add("Flatten", graph.add("GlobalAveragePool", flow))
    projection = graph.parameters.pop(0).reshape(channels, FEATURES)
    return graph.finish(graph.add("MatMul", flow, graph.constant(projection)))


def _read_parameters(serialised: bytes) -> list[Floats]:
    """Return each layer's numbers, from the input to the output."""
    stream = io.BytesIO(serialised)

    def integers(count: int) -> list[int]:
        """Read numbers that each follow a byte with their length."""
        return [
            int.from_bytes(stream.read(stream.read(1)[0]), "little")
            for _ in range(count)
        ]

    parameters: list[Floats] = []
    while layer := _LAYER_NAME.search(serialised, stream.tell()):
        stream.seek(layer.end())
        if layer[0].endswith(b"fc_2"):
            integers(2)  # The counts of outputs and inputs.
        _version, *shape = integers(5)
        parameters.append(np.frombuffer(stream.read(4 * math.prod(shape)), "<f4"))
    return parameters


class _Graph:
    def __init__(self, parameters: list[Floats]) -> None:
        self.parameters = parameters
        self._graph = helper.make_graph(
            [],
            "dlib",
            [
                helper.make_tensor_value_info(
                    "chips", TensorProto.FLOAT, [None, 3, CHIP_SIDE, CHIP_SIDE]
                )
            ],
            [],
        )

    def add(self, operator: str, *inputs: str, **attributes: list[int]) -> str:
        output = f"node{len(self._graph.node)}"
        node = helper.make_node(operator, inputs, [output])
        node.attribute.extend(helper.make_attribute(*a) for a in attributes.items())
        self._graph.node.append(node)
        return output

    def constant(self, values: np.ndarray) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def convolve(
        self, flow: str, inputs: int, outputs: int, size: int = 3, stride: int = 1
    ) -> str:
        """Add a convolution, with the affine layer after it folded in."""
        filters, biases = np.split(self.parameters.pop(0), [-outputs])
        gains, shifts = self.parameters.pop(0).reshape(2, outputs)
        filters = filters.reshape(outputs, inputs, size, size)
        return self.add(
            "Conv",
            flow,
            self.constant(filters * gains[:, None, None, None]),
            self.constant(biases * gains + shifts),
            strides=[stride] * 2,
            pads=[0 if stride > 1 else size // 2] * 4,
        )

    def pad(self, flow: str, channels: int = 0, side: int = 0) -> str:
        after = np.array([0, 0, 0, 0, 0, channels, side, side], np.int64)
        return self.add("Pad", flow, self.constant(after))

    def finish(self, output: str) -> bytes:
        self._graph.output.append(
            helper.make_tensor_value_info(output, TensorProto.FLOAT, [None, FEATURES])
        )
        model = helper.make_model_gen_version(
            self._graph, opset_imports=[helper.make_opsetid("", 17)]
        )
        return bytes(model.SerializeToString())
