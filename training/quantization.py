"""Converting an exported network's wide convolutions to 8-bit integers, which a CPU runs two or three times as fast."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from examiner_app.models.float_graph import dequantized
from examiner_app.models.runtime import Feed, Runtime
from examiner_app.models.sessions import CPU

from .export import WEIGHT_PREFIX

MIN_QUANTIZED_CHANNELS = 16
"""A convolution with fewer input channels is no faster in integers."""
QUANTIZATION_TOLERANCE = 0.15
"""The largest allowed root mean square error of an output, as a share of its own root mean square."""


class _Feeds(CalibrationDataReader):
    def __init__(self, feeds: Iterable[Feed]) -> None:
        self._feeds = iter(feeds)

    def get_next(self) -> Feed | None:
        return next(self._feeds, None)


def quantize_int8(network: onnx.ModelProto, feeds: list[Feed]) -> onnx.ModelProto:
    """Quantise a network's wide convolutions to 8-bit integers, or return it unchanged if that distorts its outputs.

    `feeds` are sample inputs, which set the range of each layer's activations. The original weights stay in the model
    under their PyTorch names, so that training can continue from the file.
    """
    with tempfile.TemporaryDirectory() as folder:
        plain, integers = Path(folder, "plain.onnx"), Path(folder, "integers.onnx")
        _fold_batch_norms(network, plain)
        if not (nodes := _chains(onnx.load(plain).graph)):
            return network
        logging.disable(logging.WARNING)  # The quantiser advises the folding that was just done.
        try:
            # With 7-bit weights, processors without VNNI cannot overflow, so all processors give the same sums.
            quantize_static(
                plain,
                integers,
                _Feeds(feeds),
                nodes_to_quantize=nodes,
                per_channel=True,
                reduce_range=True,
                activation_type=QuantType.QUInt8,
            )
        finally:
            logging.disable(logging.NOTSET)
        model = onnx.load(integers)
    del model.graph.value_info[:]
    there = {tensor.name for tensor in model.graph.initializer}
    trained = (tensor for tensor in network.graph.initializer if tensor.name.startswith(WEIGHT_PREFIX))
    model.graph.initializer.extend(tensor for tensor in trained if tensor.name.removesuffix(".half") not in there)
    return model if _agree(model, network, feeds[0]) else network


def dequantized_weights(graph: onnx.GraphProto) -> dict[str, np.ndarray]:
    """Return a graph's weights in floating point, keyed by the names under which its layers take them."""
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in stored:
            stored[node.output[0]] = dequantized(*(stored[name] for name in node.input))
    return stored


def _fold_batch_norms(network: onnx.ModelProto, out: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath, options.log_severity_level = str(out), 4
    onnxruntime.InferenceSession(network.SerializeToString(), options, [CPU])


def _chains(graph: onnx.GraphProto) -> list[str]:
    """Name the nodes to quantise: the wide convolutions, and the additions and activations that directly follow them.

    A convolution stays exact if it gives the network's output, or if it has a bias that training continues from.
    """
    shapes, names, made = {tensor.name: tensor.dims for tensor in graph.initializer}, [], set[str]()
    answers = {each.name for each in graph.output}
    for node in graph.node:
        exact = node.output[0] in answers or any(name.startswith(WEIGHT_PREFIX) for name in node.input[2:])
        wide = node.op_type == "Conv" and shapes[node.input[1]][1] >= MIN_QUANTIZED_CHANNELS and not exact
        if wide or (node.op_type in ("Add", "Relu") and made.intersection(node.input)):
            names.append(node.name)
            made.update(node.output if node.op_type != "Relu" else ())
    return names


def _agree(model: onnx.ModelProto, network: onnx.ModelProto, feed: Feed) -> bool:
    names = [each.name for each in network.graph.output]
    pairs = zip(*(Runtime(each.SerializeToString()).run(names, feed) for each in (model, network)), strict=True)
    return all(
        np.linalg.norm(found - expected) <= QUANTIZATION_TOLERANCE * np.linalg.norm(expected)
        for found, expected in pairs
    )
