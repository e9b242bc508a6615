"""The task of training a handwriting network to classify writers, in one process or in several under torchrun."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.parallel import DistributedDataParallel

from .classifier import WriterClassifier
from .data.batches import WriterBatches
from .data.echo import echo_batches
from .muon import Muon
from .processes import DistributedContext
from .trainer import DECAY_SHARE, BatchLoss, TrainingTask


@dataclass
class WriterTask(TrainingTask):
    """The training task for a writer identification network and its classifier.

    The optimiser and the learning rate schedule come from `batches.recipe`.
    """

    model: WriterClassifier
    batches: WriterBatches
    processes: DistributedContext

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Create Adam for all weights, or Muon for the wide inner matrices and AdamW for the rest."""
        recipe = self.batches.recipe
        if recipe.optimiser == "adam":
            return [torch.optim.Adam(self.model.parameters(), recipe.rate)]
        named = dict(self.model.network.named_parameters())
        wide = {n for n, p in named.items() if p.dim() > 1 and min(len(p), p[0].numel()) >= 16}
        wide = {name for name in wide if not name.startswith(("conv1", "page.gates", "vlad"))}
        groups = [
            {"params": [p for n, p in named.items() if n not in wide], "lr": 2e-3},
            {"params": self.model.heads.parameters(), "lr": 5e-3},
        ]
        return [
            Muon([p for n, p in named.items() if n in wide], recipe.rate, 0.1),
            torch.optim.AdamW(groups, weight_decay=0.01, fused=True),
        ]

    def rate_factor(self, step: int, done: float) -> float:
        """Halve Adam's rate at each quarter of the run, or warm Muon's up over 15 steps and then decay it linearly.

        A quarter is 30 of the 120 epochs in the GRN's paper.
        """
        if self.batches.recipe.optimiser == "adam":
            return 0.5 ** int(4 * done)
        return min(1.0, (step + 1) / 15) * min(1.0, (1 - done) / DECAY_SHARE + 0.01)

    def begin(self, step: int) -> None:
        """Start loading batches from number `step`. A GPU repeats recent batches when the loaders fall behind."""
        self._step = self.batches.first = step
        device, loaded = self.processes.device, self.processes.load(self.batches, self.processes.loaders)
        self._stream = echo_batches(loaded, device) if device.type == "cuda" else (each.on(device) for each in loaded)
        self._shared = DistributedDataParallel(self.model) if self.processes.size > 1 else self.model

    def next_loss(self, done: float) -> BatchLoss:
        """Classify the next batch. The reported loss leaves out the margin, which grows during the run."""
        torch.manual_seed(hash((*self.batches.seed, self._step)) % 2**63)  # A resumed run repeats the same dropout.
        self._step += 1
        arguments, labels = next(self._stream)
        with self.processes.mixed_precision():
            logits = self._shared(*arguments)
        with torch.no_grad():
            correct = self.model.posteriors(logits).argmax(1) == labels
            metrics = {"loss": self.model.loss(logits, labels), "accuracy": correct.float().mean()}
        return BatchLoss(self.model.loss(logits, labels, done), len(labels) * self.processes.size, metrics)


@torch.no_grad()
def imprint_classifier(model: WriterClassifier, batches: WriterBatches, processes: DistributedContext) -> None:
    """Set each writer's classifier weights to that writer's mean embedding.

    This keeps the gradients of a random classifier from disturbing a network that is already trained.
    """
    model.train()
    rng, weights = np.random.default_rng(0), list(model.heads.parameters())
    totals = [0.01 * weight for weight in weights]
    for _ in range(-(-5 * len(weights[0]) // batches.recipe.batch)):
        arguments, labels = batches.batch(rng).on(processes.device)
        with processes.mixed_precision():
            embeddings = model.network(*arguments).embeddings
        for total, embedding in zip(totals, embeddings, strict=True):
            total.index_add_(0, labels, embedding.float())
    for weight, total in zip(weights, totals, strict=True):
        weight.copy_(torch.nn.functional.normalize(total))
