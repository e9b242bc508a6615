"""Training and exporting the small networks that find ink, classify words, and judge gaps and suitability."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from examiner_app.atomic_files import write_atomically
from examiner_app.layout.small_networks import COLUMN_STRIDE
from examiner_app.layout.tiles import TILE_HEIGHT, TILE_WIDTH

from .errors import TrainingError
from .export import serialize_sealed, strip_source_paths
from .muon import muon_and_adamw
from .networks.compact import conv_unit
from .processes import DistributedContext
from .progress import ProgressReporter
from .quantization import dequantized_weights, quantize_int8
from .run_folder import remove_checkpoint
from .trainer import BatchLoss, TrainingTask

Example = tuple[np.ndarray, np.ndarray]
"""A uint8 picture, of shape (rows, columns) or (rows, columns, 3), and the network's targets for it."""
POOL_BYTES = 1_000_000_000
"""The size of the pool of examples. Making one costs more than learning from it, so each is used several times."""
QUANTIZATION_SAMPLES = 1024
"""How many examples set the ranges of a network's activations when it is quantised."""


def column_network(width: int, outputs: int) -> nn.Sequential:
    """Build a network that gives `outputs` values for every eighth pixel column of an image of words.

    `width` scales its numbers of channels.
    """
    return nn.Sequential(
        conv_unit(1, width, 5, 2),
        conv_unit(width, 2 * width, 3, 2),
        conv_unit(2 * width, 2 * width, 3),
        conv_unit(2 * width, 3 * width, 3, 2),
        conv_unit(3 * width, 3 * width, 3),
        nn.Conv2d(3 * width, 4 * width, (TILE_HEIGHT // COLUMN_STRIDE, 1), bias=False),
        nn.BatchNorm2d(4 * width),
        nn.ReLU(),
        nn.Conv2d(4 * width, 4 * width, (1, 7), padding=(0, 3), bias=False),
        nn.BatchNorm2d(4 * width),
        nn.ReLU(),
        nn.Conv2d(4 * width, outputs, 1),
    )


@dataclass
class SmallNetworkTask(TrainingTask):
    """Trains a small network on the CPU, on batches that are drawn from a pool of recently generated examples."""

    model: nn.Module
    examples: Callable[[np.random.Generator], Iterator[Example]]
    """Makes an endless stream of examples from a random generator."""
    losses: Callable[[Tensor, Tensor], dict[str, Tensor]]
    """Computes the named terms of the loss from the network's outputs and the targets."""
    start: Path | None = None
    """An exported network of the same shape, whose weights training starts from."""
    seed: int | None = 0
    """The seed of the examples. With None, every run sees different examples."""
    batch: int = 64
    fresh: float = 0.25
    """How many new examples each step adds to the pool, as a share of a batch."""
    processes: DistributedContext = field(default_factory=DistributedContext)

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Create Muon and AdamW, with a lower rate for a network that is already trained."""
        return muon_and_adamw(self.model, 2e-3 if self.start else 5e-3, 0.05)

    def begin(self, step: int) -> None:
        """Fill the pool, with other examples for a resumed run. A new run also loads its starting weights."""
        self._rng = np.random.default_rng([0, step])
        self._stream = self.examples(np.random.default_rng(None if self.seed is None else [self.seed, step]))
        self._pool = list(islice(self._stream, 16 * self.batch))
        if self.start and not step:
            _load_exported(self.model, self.start, _tensors(self._pool[: 4 * self.batch])[0])

    def next_loss(self, done: float) -> BatchLoss:
        """Add new examples to the pool, drop the oldest, and run the network on a random batch from it."""
        pool = self._pool
        pool += islice(self._stream, round(self.fresh * self.batch))
        del pool[: -(POOL_BYTES // sum(part.nbytes for part in pool[0]))]
        tiles, targets = _tensors([pool[index] for index in self._rng.integers(len(pool), size=self.batch)])
        with self.processes.mixed_precision():
            outputs = self.model(tiles)
        return BatchLoss.sum_of(self.losses(outputs.squeeze(2).float(), targets), self.batch)


def export_small_network(
    task: SmallNetworkTask,
    out: Path,
    progress: ProgressReporter,
    shape: tuple[int, int, int] = (1, TILE_HEIGHT, TILE_WIDTH),
    quantize: bool = False,
) -> None:
    """Write the task's network to `out` as an ONNX file with an embedded checksum, and delete the run's checkpoint.

    `shape` gives the channels, rows and columns of one input. With `quantize`, the network is converted to 8-bit
    integers, and the task's examples set the ranges of its activations.
    """
    program = torch.onnx.export(task.model.eval(), (torch.zeros(1, *shape),), verbose=False)
    assert program is not None
    model = program.model_proto
    strip_source_paths(model)
    if quantize:
        samples = list(islice(task.examples(np.random.default_rng(0)), QUANTIZATION_SAMPLES))
        model = quantize_int8(model, [{model.graph.input[0].name: each[None]} for each in _sheets(samples, *shape[1:])])
    write_atomically(out, serialize_sealed(model, {}))
    remove_checkpoint(out)
    progress.say("done", f"Wrote {out}.")


def _sheets(samples: Sequence[Example], rows: int, columns: int) -> np.ndarray:
    """Arrange the examples' pictures side by side, in an array of shape (sheets, channels, rows, columns)."""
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
    """Load the weights of an exported small network, in which each batch norm was folded into its convolution.

    Each batch norm is set so that the network gives the same outputs as the exported one on `tiles`.
    """
    graph = onnx.load(file).graph
    stored = {name: torch.tensor(weight) for name, weight in dequantized_weights(graph).items()}
    folded = [[stored[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv"]
    if [weight.shape for weight, _ in folded] != [each.shape for each in network.parameters() if each.dim() > 1]:
        raise TrainingError(f"Training cannot continue from {file}, because that file holds a different kind of model.")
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
