"""Rewrites a quantised network in floating point, so that all of it runs on a GPU.

GPUs lack the 8-bit layers that make a CPU fast, and would hand each of them back to the CPU.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def without_quantization(model: bytes) -> bytes:
    """Return an ONNX model that computes the same values without any 8-bit layer.

    Activations are still rounded and clipped as the 8-bit layers would do it. Without the rounding, scores would differ
    from the CPU's by up to 0.01. The metadata and the weights that only training needs are left out.
    """
    network = onnx.load_from_string(model)
    graph = network.graph
    stored = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in stored:
            stored[node.output[0]] = dequantized(*(stored[name] for name in node.input))
        elif node.op_type == "DequantizeLinear":
            nodes.append(helper.make_node("Mul", node.input[:2], node.output))
        elif node.op_type == "QuantizeLinear":
            nodes += _rounding_nodes(node, stored)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    weights = [numpy_helper.from_array(values, name) for name, values in stored.items() if name in used]
    graph = helper.make_graph(nodes, graph.name, graph.input, graph.output, weights)
    rewritten = helper.make_model(graph, opset_imports=network.opset_import, ir_version=network.ir_version)
    return bytes(rewritten.SerializeToString())


def dequantized(codes: np.ndarray, step: np.ndarray, zero: np.ndarray | int = 0) -> np.ndarray:
    """Convert quantized integers to float32, as `(codes - zero) * step`.

    The scale `step` and the zero point `zero` are either scalars or have one value for each index of the first axis.
    """
    return np.asarray(((codes.T.astype(np.float64) - zero) * step).T, np.float32)


def _rounding_nodes(node: onnx.NodeProto, stored: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    """Return nodes that give a `QuantizeLinear` node's codes less their zero point, and add their constants."""
    (values, step, zero), (out,) = node.input, node.output
    limits = np.iinfo(stored[zero].dtype)
    constants = {"half": 0.5, "low": limits.min - int(stored[zero]), "high": limits.max - int(stored[zero])}
    stored |= {f"{out}.{name}": np.array(value, np.float32) for name, value in constants.items()}
    return [
        helper.make_node("Div", [values, step], [f"{out}.steps"]),
        helper.make_node("Add", [f"{out}.steps", f"{out}.half"], [f"{out}.raised"]),
        helper.make_node("Floor", [f"{out}.raised"], [f"{out}.whole"]),
        helper.make_node("Clip", [f"{out}.whole", f"{out}.low", f"{out}.high"], [out]),
    ]
