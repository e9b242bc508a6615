"""Training the signature network to tell a signer's own signatures from imitations and from other people's."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import IterableDataset

from examiner_app.signatures.frame import PART_CELL, STROKE_CELL, cell_positions

from ..muon import Muon
from ..processes import DistributedContext
from ..trainer import BatchLoss, TrainingTask
from .augment import augmented_frame, random_distortion
from .collection import SignerSamples
from .network import WHOLE_LENGTH, SignatureNetwork

GROUPS, GENUINE, IMITATED = 6, 4, 3
"""How many signers a batch holds, and how many genuine signatures and imitations of each."""
MIRRORS = ((), (2,), (1,), (1, 2))
"""The axes that each kind of mirror image reverses. A signer's mirror images count as other signers."""
SHARPNESS, MARGIN = 20.0, 0.1
"""The scale and the margin of the cosine softmax."""
MAX_INKED_CELLS = {PART_CELL: 72, STROKE_CELL: 200}
"""How many cells of each size are matched in training. Few signatures have ink in more."""
RATE = 1.2e-3
LOADER_BYTES = 4_000_000_000
"""Each loader process holds a copy of the signatures. This limits the memory of all the copies after the first."""


class SignatureBatches(IterableDataset):
    """An endless stream of batches of signature images, with their class labels and flags that mark imitations.

    The imitations of a person's signature form a separate class from the genuine ones.
    """

    def __init__(self, signers: list[SignerSamples], seed: int, step: int) -> None:
        self.signers, self.seed, self.step = signers, seed, step

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        worker = torch.utils.data.get_worker_info()
        rng = np.random.default_rng([self.seed, worker.id if worker else 0, self.step])
        sources = [signer.source for signer in self.signers]
        # A large source must not drown the others, and a signer without imitations teaches less.
        probabilities = np.array([sources.count(s.source) ** -0.6 * (1 if s.forged else 0.25) for s in self.signers])
        while True:
            chosen = rng.choice(
                len(probabilities), GROUPS, replace=len(probabilities) < GROUPS, p=probabilities / probabilities.sum()
            )
            frames, classes, imitated = zip(*(row for index in chosen for row in self._group(index, rng)), strict=True)
            yield np.stack(frames), np.array(classes), np.array(imitated, np.float32)

    def _group(self, index: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, int, bool]]:
        signer, shared = self.signers[index], random_distortion(rng, 3)
        mirror = rng.choice(len(MIRRORS), p=[0.4, 0.2, 0.2, 0.2])
        imitations = IMITATED if signer.forged else 0
        for inks, count in ((signer.genuine, GENUINE + IMITATED - imitations), (signer.forged, imitations)):
            for number in np.resize(rng.permutation(len(inks)), count):
                frame, imitated = augmented_frame(inks[number], shared, rng), inks is signer.forged
                yield np.flip(frame, MIRRORS[mirror]), 2 * (index * len(MIRRORS) + mirror) + imitated, imitated


class SignatureLoss(nn.Module):
    """The loss of the signature network. It holds a learned proxy vector for each class."""

    def __init__(self, signers: int) -> None:
        super().__init__()
        self.proxies = nn.Parameter(torch.zeros(2 * len(MIRRORS) * signers, WHOLE_LENGTH))
        self.met = nn.Buffer(torch.zeros(len(self.proxies), dtype=torch.bool))

    def forward(self, outputs: tuple[Tensor, ...], classes: Tensor, imitated: Tensor) -> dict[str, Tensor]:
        """Return the classification loss, and the ranking losses of the whole signatures, their parts and strokes."""
        whole, *cells = outputs
        with torch.no_grad():  # A proxy starts at its first examples, so a model file need not store the proxies.
            new = ~self.met[classes]
            self.proxies.index_add_(0, classes[new], whole[new] / GENUINE)
            self.met[classes] = True
        cosines = whole @ functional.normalize(self.proxies, eps=1e-3).T
        cosines = cosines - MARGIN * functional.one_hot(classes, len(self.proxies))
        whole, fake, *cells = (each.unflatten(0, (GROUPS, -1)) for each in (whole, imitated, *cells))
        return {
            "signer": 0.2 * functional.cross_entropy(SHARPNESS * cosines, classes),
            "whole": 0.3 * _ranking_loss(8 * whole @ whole[:, :GENUINE].transpose(1, 2), fake),
            "parts": _ranking_loss(20 * _matching(cells[0], cells[1], PART_CELL), fake),
            "strokes": 2 * _ranking_loss(30 * _matching(cells[2], cells[3], STROKE_CELL), fake),
        }


def _matching(vectors: Tensor, shares: Tensor, cell: int) -> Tensor:
    """Score the most inked cells as the product does. The result has the shape (groups, signatures, genuine)."""
    shares, inked = shares.topk(MAX_INKED_CELLS[cell])
    shares = shares / (shares.sum(2, keepdim=True) + 1e-6)
    vectors, places = (
        vectors.take_along_dim(inked[..., None], 2),
        torch.from_numpy(cell_positions(cell)).to(shares)[inked],
    )
    square = -places.square().sum(3, keepdim=True) - (shares == 0)[..., None].float()  # bare paper matches nothing
    asking = torch.cat([vectors, 2 * places, square, torch.ones_like(square)], 3)
    known = torch.cat([vectors, places, torch.ones_like(square), square], 3)[:, :GENUINE]
    table = (asking.flatten(1, 2) @ known.flatten(1, 2).mT).view(*asking.shape[:3], *known.shape[1:3])
    forward = (table.max(4).values * shares[..., None]).sum(2)
    return (forward + (table.max(2).values * shares[:, None, :GENUINE]).sum(3)) / 2


def _ranking_loss(scores: Tensor, imitated: Tensor) -> Tensor:
    """Penalise each genuine pair that does not outscore an imitation. Imitations of the same signer weigh most."""
    itself = torch.eye(*scores.shape[1:], device=scores.device)
    fake = imitated[:, :, None].expand_as(scores).flatten(1)
    real, scores = (1 - fake) * (1 - itself.flatten()), scores.flatten(1)
    costs = functional.softplus(scores[None, :, None, :] - scores[:, None, :, None] + 1)
    weights = real[:, None, :, None] * fake[None, :, None, :]
    weights = weights * (1 + GROUPS * torch.eye(GROUPS, device=scores.device))[:, :, None, None]
    return (costs * weights).sum() / weights.sum().clamp(min=1)


class SignatureTask(TrainingTask):
    """The training task for the signature network, which also learns the loss's proxy vector for each class."""

    def __init__(
        self, network: SignatureNetwork, signers: list[SignerSamples], seed: int, processes: DistributedContext
    ) -> None:
        self.network, self.losses = network, SignatureLoss(len(signers))
        self.model, self.signers, self.seed = nn.ModuleList([network, self.losses]), signers, seed
        self.processes = processes

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Create Muon for the ResNet's stages, AdamW for the rest of the network, and SGD for the proxies."""
        inner = [each for name, each in self.network.named_parameters() if each.dim() > 1 and name.startswith("layer")]
        rest = [weight for weight in self.network.parameters() if all(weight is not other for other in inner)]
        proxies = torch.optim.SGD(self.losses.parameters(), 0.5)
        return [Muon(inner, RATE, 0.1), torch.optim.AdamW(rest, RATE, weight_decay=0.02), proxies]

    def begin(self, step: int) -> None:
        """Start making batches: in loader processes for a GPU, and in this process for a CPU."""
        size = sum(ink.nbytes for each in self.signers for ink in (*each.genuine, *each.forged, *each.disguised))
        loaders = 0 if self.processes.device.type == "cpu" else min(self.processes.loaders, 1 + LOADER_BYTES // size)
        self._batches = self.processes.load(SignatureBatches(self.signers, self.seed, step), loaders)

    def next_loss(self, done: float) -> BatchLoss:
        """Compute the classification loss and the three ranking losses on the next batch."""
        frames, classes, imitated = (part.to(self.processes.device) for part in next(self._batches))
        with self.processes.mixed_precision():
            outputs = self.network((frames / 255).contiguous(memory_format=torch.channels_last))
        return BatchLoss.sum_of(self.losses(outputs, classes, imitated), len(frames))
