"""A network as an ONNX file that also keeps every trained weight, so that training can go on from it."""

import base64
import logging
import warnings

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxscript import ir, optimizer
from torch import Tensor, nn

from examiner_app.arrays import pack
from examiner_app.engine.card import BACK_END_KEY, CARD_KEY, ModelCard
from examiner_app.engine.inputs import PIECE
from examiner_app.engine.pooling import BackEnd
from examiner_app.engine.strokes import WINDOW
from examiner_app.layout.tiles import HEIGHT, WIDTH
from examiner_app.model_file import BLANK_SEAL, SEAL_KEY, sealed
from examiner_app.runtime import Runtime

from .errors import TrainingError
from .recipes import Recipe

PREFIX = "weights."
TOLERANCE = 2e-3
"""The largest difference from torch, as a share of an output's range."""


class _Outputs(nn.Module):
    """Feature maps with channels last, then the masks, then the first embedding. Others only serve training."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.weights = network

    def forward(self, arguments: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        features = self.weights(*arguments)
        return (
            *(part.permute(0, 2, 3, 1) for part in features.maps),
            *(mask[:, 0] for mask in features.masks),
            *features.embeddings[:1],
        )


def example_inputs(recipe: Recipe, items: int, pages: int) -> dict[str, Tensor]:
    generator, side = torch.Generator().manual_seed(items), recipe.side
    shape = {"tiles": (1, HEIGHT, WIDTH), "squares": (1, side, side), "pieces": (1, *PIECE), "strokes": (3, 1, WINDOW)}
    feed = {"items": (torch.rand(items, *shape[recipe.inputs], generator=generator) > 0.85).float()}
    if recipe.arch != "grn":
        return feed
    patches = (torch.rand(pages, 1, side, side, generator=generator) > 0.85).float()
    return {"patches": patches, **feed, "page_index": torch.arange(items) % (pages + 1) - 1}


def export_network(network: nn.Module, recipe: Recipe) -> onnx.ModelProto:
    feed = example_inputs(recipe, 3, 2)
    with torch.no_grad():
        features = network.cpu().eval()(*feed.values())
    names = [f"map{i}" for i in range(len(features.maps))] + [f"mask{i}" for i in range(len(features.masks))]
    names.append("embedding0")
    items, pages = torch.export.Dim("items"), torch.export.Dim("pages")
    shapes = (tuple({0: pages if name == "patches" else items} for name in feed),)
    model = exported(_Outputs(network), (tuple(feed.values()),), list(feed), names, shapes)
    _check_parity(model, network, recipe, names)
    return model


def exported(
    wrapper: nn.Module, example: tuple, inputs: list[str], outputs: list[str], shapes: tuple | None = None
) -> onnx.ModelProto:
    """`wrapper.weights` is the network. Its large weights are rounded to half precision in place, to halve the file."""
    network = wrapper.cpu().eval().get_submodule("weights")
    for weight in network.parameters():
        if weight.dim() > 1:
            weight.data = weight.data.half().float().contiguous()
    for talkative in ("torch.onnx", "torch.utils.flop_counter"):
        logging.getLogger(talkative).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            wrapper,
            example,
            input_names=inputs,
            output_names=outputs,
            dynamic_shapes=shapes,
            optimize=False,  # it would fold the batch norms away; onnxruntime does that when it loads the file
            verbose=False,
        )
    assert program is not None
    _drop_empty_biases(program.model)
    model = program.model_proto
    without_source_notes(model)
    _keep_weights(model, network)
    return model


def _drop_empty_biases(model: ir.Model) -> None:
    """The exporter computes a bias of zeros for each convolution, which keeps onnxruntime from its fast kernels."""
    for node in model.graph:
        bias = node.inputs[-1] if node.op_type == "Conv" else None
        if bias is not None and (source := bias.producer()) and source.op_type == "Expand":
            node.replace_input_with(2, None)
    optimizer.remove_unused_nodes(model)


def without_source_notes(model: onnx.ModelProto) -> None:
    """The exporter notes on every node the path of the source file that made it."""
    graph = model.graph
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]


def _keep_weights(model: onnx.ModelProto, network: nn.Module) -> None:
    """Also those of the heads that only training runs, which onnxruntime passes over."""
    casts, used = [], {tensor.name for tensor in model.graph.initializer}
    for name, weight in network.state_dict().items():
        if PREFIX + name not in used and weight.is_floating_point():
            stored = weight.half() if weight.dim() > 1 else weight
            model.graph.initializer.append(numpy_helper.from_array(stored.numpy(), PREFIX + name))
    matrices = {PREFIX + name for name, weight in network.named_parameters() if weight.dim() > 1} & used
    for tensor in model.graph.initializer:
        if (name := tensor.name) in matrices:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + ".half"))
            casts.append(helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))
    nodes = [*casts, *model.graph.node]
    del model.graph.node[:]
    model.graph.node.extend(nodes)


def _check_parity(model: onnx.ModelProto, network: nn.Module, recipe: Recipe, names: list[str]) -> None:
    runtime = Runtime(model.SerializeToString())
    for items, pages in ((1, 1), (5, 3)):
        feed = example_inputs(recipe, items, pages)
        with torch.no_grad():
            expected = _Outputs(network)(tuple(feed.values()))
        found = runtime.run(names, {name: value.numpy() for name, value in feed.items() if name in runtime.inputs})
        for name, ours, theirs in zip(names, expected, found, strict=True):
            if not np.abs(ours.numpy() - theirs).max() <= TOLERANCE * max(float(ours.abs().max()), 1e-3):
                raise TrainingError(f"The exported network differs from the trained one in its output {name}.")


def model_file(network: onnx.ModelProto, card: ModelCard, back_end: BackEnd) -> bytes:
    encoded = base64.b64encode(pack(back_end.to_arrays())).decode()
    return sealed_file(network, {CARD_KEY: card.model_dump_json(), BACK_END_KEY: encoded})


def sealed_file(network: onnx.ModelProto, metadata: dict[str, str]) -> bytes:
    helper.set_model_props(network, metadata | {SEAL_KEY: BLANK_SEAL})
    return sealed(network.SerializeToString())


def weights_in(model: onnx.ModelProto) -> dict[str, Tensor]:
    return {
        tensor.name.removeprefix(PREFIX).removesuffix(".half"): torch.tensor(
            numpy_helper.to_array(tensor).astype(np.float32)
        )
        for tensor in model.graph.initializer
        if tensor.name.startswith(PREFIX)
    }
