"""Training and exporting the layout's small networks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from examiner_app.layout.small_networks import STRIDE
from examiner_app.layout.tiles import HEIGHT, WIDTH
from examiner_app.whole_file import write_whole

from .errors import TrainingError
from .export import sealed_file, without_source_notes
from .integers import in_integers, weights_of
from .muon import muon_inside
from .networks.compact import conv_unit
from .processes import DistributedContext
from .progress import Progress
from .timed import TimedRun

Example = tuple[np.ndarray, np.ndarray]
"""A picture, grey or RGB, and its targets."""
Losses = Callable[[Tensor, Tensor], dict[str, Tensor]]
POOL_BYTES = 1_000_000_000
"""Making an example costs more than learning from it, so each is kept for a while and used a few times."""
SAMPLES = 1024
"""The examples that an export in integers takes."""


def column_network(width: int, outputs: int) -> nn.Sequential:
    """It judges every eighth column of a tile."""
    return nn.Sequential(
        conv_unit(1, width, 5, 2),
        conv_unit(width, 2 * width, 3, 2),
        conv_unit(2 * width, 2 * width, 3),
        conv_unit(2 * width, 3 * width, 3, 2),
        conv_unit(3 * width, 3 * width, 3),
        nn.Conv2d(3 * width, 4 * width, (HEIGHT // STRIDE, 1), bias=False),
        nn.BatchNorm2d(4 * width),
        nn.ReLU(),
        nn.Conv2d(4 * width, 4 * width, (1, 7), padding=(0, 3), bias=False),
        nn.BatchNorm2d(4 * width),
        nn.ReLU(),
        nn.Conv2d(4 * width, outputs, 1),
    )


def train_small_network(
    network: nn.Module,
    examples: Iterator[Example],
    losses: Losses,
    minutes: float,
    start: Path | None,
    progress: Progress,
    batch: int = 64,
    fresh: float = 0.25,
) -> None:
    """The losses are added up. `start` is an exported network of the same shape, from which training goes on.

    Each step makes new examples for the `fresh` share of a batch.
    """
    rng, pool = np.random.default_rng(0), list(islice(examples, 16 * batch))
    most = POOL_BYTES // sum(part.nbytes for part in pool[0])
    if start:
        _load_exported(network, start, _tensors(pool[: 4 * batch])[0])
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    processes = DistributedContext()
    run = TimedRun(muon_inside(network, 2e-3 if start else 5e-3, 0.05), minutes, processes, progress)
    for _ in run:
        pool += islice(examples, round(fresh * batch))
        del pool[:-most]
        tiles, targets = _tensors([pool[index] for index in rng.integers(len(pool), size=batch)])
        with processes.mixed_precision():
            outputs = network(tiles)
        run.learn(losses(outputs.squeeze(2).float(), targets))


def export_small_network(
    network: nn.Module, out: Path, shape: tuple[int, int, int] = (1, HEIGHT, WIDTH), samples: Sequence[Example] = ()
) -> None:
    """With `samples`, which set the range of its values, it is exported in integers."""
    program = torch.onnx.export(network.eval(), (torch.zeros(1, *shape),), verbose=False)
    assert program is not None
    model = program.model_proto
    without_source_notes(model)
    if samples:
        feeds = [{model.graph.input[0].name: sheet[None]} for sheet in _sheets(samples, *shape[1:])]
        model = in_integers(model, feeds)
    write_whole(out, sealed_file(model, {}))


def _sheets(samples: Sequence[Example], rows: int, columns: int) -> np.ndarray:
    """Their pictures, side by side on sheets of this size."""
    pictures = _tensors(samples)[0].numpy()
    _, channels, height, width = pictures.shape
    down, across = rows // height, columns // width
    sheets = pictures.reshape(-1, down, across, channels, height, width).transpose(0, 3, 1, 4, 2, 5)
    sheets = sheets.reshape(-1, channels, down * height, across * width)
    return np.pad(sheets, ((0, 0), (0, 0), (0, rows % height), (0, columns % width)), "reflect")


def _tensors(examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    tiles, targets = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
    return (tiles.reshape(*tiles.shape[:3], -1).permute(0, 3, 1, 2).float() / 255).contiguous(
        memory_format=torch.channels_last
    ), targets


@torch.no_grad()
def _load_exported(network: nn.Module, file: Path, tiles: Tensor) -> None:
    """Export folds each batch norm into its convolution. Each is set here so that it changes nothing on these tiles."""
    graph = onnx.load(file).graph
    stored = {name: torch.tensor(weight) for name, weight in weights_of(graph).items()}
    folded = [[stored[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"]
    if [weight.shape for weight, _ in folded] != [each.shape for each in network.parameters() if each.dim() > 1]:
        raise TrainingError(f"The weights of {file} do not fit this network.")
    layers = [each for each in network.modules() if isinstance(each, nn.Conv2d | nn.BatchNorm2d)]
    with ExitStack() as hooks:
        for layer, following in zip(layers, [*layers[1:], None], strict=True):
            if isinstance(layer, nn.Conv2d):
                weight, bias = folded.pop(0)
                lengths = weight.flatten(1).norm(dim=1) + 1e-9 if layer.bias is None else torch.ones(len(weight))
                layer.weight.copy_(weight / lengths[:, None, None, None])
                if layer.bias is not None:
                    layer.bias.copy_(bias)
                elif following is not None:
                    hooks.enter_context(following.register_forward_pre_hook(partial(_unfold, lengths, bias)))
        network(tiles)


def _unfold(lengths: Tensor, bias: Tensor, norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
    norm.weight.copy_((variance + norm.eps).sqrt() * lengths)
    norm.bias.copy_(mean * lengths + bias)
    norm.load_state_dict({"running_mean": mean, "running_var": variance}, strict=False)
