"""Exporting a network to ONNX. The file keeps every trained weight, so that training can continue from it."""

import logging
import warnings

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxscript import ir, optimizer
from torch import Tensor, nn

from examiner_app.engine.baseline_inputs import PIECE, WINDOW
from examiner_app.engine.card import ModelCard
from examiner_app.engine.pooling import BackEnd
from examiner_app.layout.tiles import TILE_HEIGHT, TILE_WIDTH
from examiner_app.models.files import BLANK_SEAL, SEAL_KEY, sealed
from examiner_app.models.runtime import Runtime

from .errors import TrainingError
from .recipes import Recipe

WEIGHT_PREFIX = "weights."
"""The start of the name of every trained weight in an exported file."""
EXPORT_TOLERANCE = 2e-3
"""The largest allowed difference between the outputs of ONNX and torch, as a share of the largest output."""


class _Outputs(nn.Module):
    """Returns the feature maps with channels last, the masks, and the first embedding.

    The others only serve training.
    """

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
    """Make random inputs for a recipe's network, keyed by their ONNX names.

    `items` is the number of handwriting inputs, and `pages` is the number of page crops that give them context.
    """
    generator, side = torch.Generator().manual_seed(items), recipe.side
    shape = {
        "tiles": (1, TILE_HEIGHT, TILE_WIDTH),
        "squares": (1, side, side),
        "pieces": (1, *PIECE),
        "strokes": (3, 1, WINDOW),
    }
    feed = {"items": (torch.rand(items, *shape[recipe.inputs], generator=generator) > 0.85).float()}
    if recipe.arch != "grn":
        return feed
    patches = (torch.rand(pages, 1, side, side, generator=generator) > 0.85).float()
    return {"patches": patches, **feed, "page_index": torch.arange(items) % (pages + 1) - 1}


def export_network(network: nn.Module, recipe: Recipe) -> onnx.ModelProto:
    """Export a handwriting network to ONNX, and check that the export gives the same outputs as PyTorch.

    The check uses two batch sizes that differ from the one used for the export.
    """
    feed = example_inputs(recipe, 3, 2)
    with torch.no_grad():
        features = network.cpu().eval()(*feed.values())
    names = [f"map{i}" for i in range(len(features.maps))] + [f"mask{i}" for i in range(len(features.masks))]
    names.append("embedding0")
    items, pages = torch.export.Dim("items"), torch.export.Dim("pages")
    shapes = (tuple({0: pages if name == "patches" else items} for name in feed),)
    model = export_with_weights(_Outputs(network), (tuple(feed.values()),), list(feed), names, shapes)
    _check_parity(model, network, recipe, names)
    return model


def export_with_weights(
    wrapper: nn.Module, example: tuple, inputs: list[str], outputs: list[str], shapes: tuple | None = None
) -> onnx.ModelProto:
    """Export `wrapper`, whose attribute `weights` is the network, and keep the weights under their training names.

    The network's matrices and kernels are rounded to half precision in place, which halves the size of the file.
    `shapes` gives the dynamic dimensions of the inputs, as `torch.onnx.export` takes them.
    """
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
            optimize=False,  # Optimising would fold the batch norms away. onnxruntime does that on loading.
            verbose=False,
        )
    assert program is not None
    _drop_empty_biases(program.model)
    model = program.model_proto
    strip_source_paths(model)
    _keep_weights(model, network)
    return model


def _drop_empty_biases(model: ir.Model) -> None:
    """Remove the zero biases that the exporter computes for convolutions.

    They keep onnxruntime from its fast kernels.
    """
    for node in model.graph:
        bias = node.inputs[-1] if node.op_type == "Conv" else None
        if bias is not None and (source := bias.producer()) and source.op_type == "Expand":
            node.replace_input_with(2, None)
    optimizer.remove_unused_nodes(model)


def strip_source_paths(model: onnx.ModelProto) -> None:
    """Remove the exporter's notes from a model, in place. They hold the path of the source file behind each node."""
    graph = model.graph
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]


def _keep_weights(model: onnx.ModelProto, network: nn.Module) -> None:
    """Store the matrices in half precision, and add the weights of training-only heads, which onnxruntime ignores."""
    casts, used = [], {tensor.name for tensor in model.graph.initializer}
    for name, weight in network.state_dict().items():
        if WEIGHT_PREFIX + name not in used and weight.is_floating_point():
            stored = weight.half() if weight.dim() > 1 else weight
            model.graph.initializer.append(numpy_helper.from_array(stored.numpy(), WEIGHT_PREFIX + name))
    matrices = {WEIGHT_PREFIX + name for name, weight in network.named_parameters() if weight.dim() > 1} & used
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
            if not np.abs(ours.numpy() - theirs).max() <= EXPORT_TOLERANCE * max(float(ours.abs().max()), 1e-3):
                raise TrainingError(
                    "The model could not be saved correctly: the saved copy gives different results for its "
                    f"output {name}."
                )


def serialize_model(network: onnx.ModelProto, card: ModelCard, back_end: BackEnd) -> bytes:
    """Return the bytes of a handwriting model file: the network, model card, scoring back end and a checksum."""
    return serialize_sealed(network, card.to_metadata(back_end.to_arrays()))


def append_text(earlier: str, new: str) -> str:
    """Add `new` to a model card's text, unless that already contains it."""
    return earlier if new in earlier else f"{earlier} {new}".strip()


def serialize_sealed(network: onnx.ModelProto, metadata: dict[str, str]) -> bytes:
    """Set a network's metadata, and return its bytes with an embedded checksum that reveals damage to the file."""
    helper.set_model_props(network, metadata | {SEAL_KEY: BLANK_SEAL})
    return sealed(network.SerializeToString())


def stored_weights(model: onnx.ModelProto) -> dict[str, Tensor]:
    """Read the trained weights from an exported model, as float32 tensors keyed by their names in the torch network."""
    return {
        tensor.name.removeprefix(WEIGHT_PREFIX).removesuffix(".half"): torch.tensor(
            numpy_helper.to_array(tensor).astype(np.float32)
        )
        for tensor in model.graph.initializer
        if tensor.name.startswith(WEIGHT_PREFIX)
    }
