"""Teaching the network to tell a signer's own signatures from imitations, and from other people's."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from examiner_app.signatures.frame import PART, STROKE, cell_places

from ..muon import Muon
from ..processes import DistributedContext
from ..progress import Progress
from ..timed import TimedRun
from .augment import distortion, varied_frame
from .collection import Signer
from .network import WHOLE_LENGTH, SignatureNetwork

GROUPS, GENUINE, IMITATED = 6, 4, 3
"""A batch holds this many signers, each with so many signatures of either kind."""
MIRRORS = ((), (2,), (1,), (1, 2))
"""The axes that are reversed. A signer's mirror images count as other signers."""
SHARPNESS, MARGIN = 20.0, 0.1
"""Of the cosine softmax."""
MOST_CELLS = {PART: 72, STROKE: 200}
"""Few signatures have ink in more."""
RATE = 1.2e-3


class Batches(IterableDataset):
    """Frames, their classes, and which are imitations. Each signer's imitations are a class apart."""

    def __init__(self, signers: list[Signer], seed: int) -> None:
        self.signers, self.seed = signers, seed

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        worker = torch.utils.data.get_worker_info()
        rng = np.random.default_rng([self.seed, worker.id if worker else 0])
        sources = [signer.source for signer in self.signers]
        # A large source must not drown the others, and a signer without imitations teaches less.
        chances = np.array([sources.count(s.source) ** -0.6 * (1 if s.forged else 0.25) for s in self.signers])
        while True:
            chosen = rng.choice(len(chances), GROUPS, replace=len(chances) < GROUPS, p=chances / chances.sum())
            frames, classes, imitated = zip(*(row for index in chosen for row in self._group(index, rng)), strict=True)
            yield np.stack(frames), np.array(classes), np.array(imitated, np.float32)

    def _group(self, index: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, int, bool]]:
        signer, shared = self.signers[index], distortion(rng, 3)
        mirror = rng.choice(len(MIRRORS), p=[0.4, 0.2, 0.2, 0.2])
        imitations = IMITATED if signer.forged else 0
        for inks, count in ((signer.genuine, GENUINE + IMITATED - imitations), (signer.forged, imitations)):
            for number in np.resize(rng.permutation(len(inks)), count):
                frame, imitated = varied_frame(inks[number], shared, rng), inks is signer.forged
                yield np.flip(frame, MIRRORS[mirror]), 2 * (index * len(MIRRORS) + mirror) + imitated, imitated


class Losses(nn.Module):
    def __init__(self, signers: int) -> None:
        super().__init__()
        self.proxies = nn.Parameter(torch.zeros(2 * len(MIRRORS) * signers, WHOLE_LENGTH))
        self.met = nn.Buffer(torch.zeros(len(self.proxies), dtype=torch.bool))

    def forward(self, outputs: tuple[Tensor, ...], classes: Tensor, imitated: Tensor) -> dict[str, Tensor]:
        whole, *cells = outputs
        with torch.no_grad():  # a class starts where it is first met, so a run can go on without its proxies
            new = ~self.met[classes]
            self.proxies.index_add_(0, classes[new], whole[new] / GENUINE)
            self.met[classes] = True
        cosines = whole @ functional.normalize(self.proxies, eps=1e-3).T
        cosines = cosines - MARGIN * functional.one_hot(classes, len(self.proxies))
        whole, fake, *cells = (each.unflatten(0, (GROUPS, -1)) for each in (whole, imitated, *cells))
        return {
            "signer": 0.2 * functional.cross_entropy(SHARPNESS * cosines, classes),
            "whole": 0.3 * _ranking_loss(8 * whole @ whole[:, :GENUINE].transpose(1, 2), fake),
            "parts": _ranking_loss(20 * _matching(cells[0], cells[1], PART), fake),
            "strokes": 2 * _ranking_loss(30 * _matching(cells[2], cells[3], STROKE), fake),
        }


def _matching(vectors: Tensor, shares: Tensor, cell: int) -> Tensor:
    """(groups, signatures, genuine): the scores of `likeness.Matches`, over the cells with the most ink."""
    shares, inked = shares.topk(MOST_CELLS[cell])
    shares = shares / (shares.sum(2, keepdim=True) + 1e-6)
    vectors, places = vectors.take_along_dim(inked[..., None], 2), torch.from_numpy(cell_places(cell)).to(shares)[inked]
    square = -places.square().sum(3, keepdim=True) - (shares == 0)[..., None].float()  # bare paper matches nothing
    asking = torch.cat([vectors, 2 * places, square, torch.ones_like(square)], 3)
    known = torch.cat([vectors, places, torch.ones_like(square), square], 3)[:, :GENUINE]
    table = (asking.flatten(1, 2) @ known.flatten(1, 2).mT).view(*asking.shape[:3], *known.shape[1:3])
    forward = (table.max(4).values * shares[..., None]).sum(2)
    return (forward + (table.max(2).values * shares[:, None, :GENUINE]).sum(3)) / 2


def _ranking_loss(scores: Tensor, imitated: Tensor) -> Tensor:
    """Every genuine pair should outscore every imitation: of its own signer above all, but of the others too."""
    itself = torch.eye(*scores.shape[1:], device=scores.device)
    fake = imitated[:, :, None].expand_as(scores).flatten(1)
    real, scores = (1 - fake) * (1 - itself.flatten()), scores.flatten(1)
    costs = functional.softplus(scores[None, :, None, :] - scores[:, None, :, None] + 1)
    weights = real[:, None, :, None] * fake[None, :, None, :]
    weights = weights * (1 + GROUPS * torch.eye(GROUPS, device=scores.device))[:, :, None, None]
    return (costs * weights).sum() / weights.sum().clamp(min=1)


def train_signatures(
    network: SignatureNetwork,
    signers: list[Signer],
    minutes: float,
    seed: int,
    processes: DistributedContext,
    progress: Progress,
) -> int:
    """Returns the number of signatures shown. Asked to stop, it ends early with what it has."""
    losses = Losses(len(signers)).to(processes.device)
    network.train().to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    inner = [weight for name, weight in network.named_parameters() if weight.dim() > 1 and name.startswith("layer")]
    rest = [weight for weight in network.parameters() if all(weight is not other for other in inner)]
    optimisers = (
        (Muon(inner, 1.0, 0.1), RATE),
        (torch.optim.AdamW(rest, 1.0, weight_decay=0.02), RATE),
        (torch.optim.SGD(losses.parameters(), 1.0), 0.5),
    )
    run, shown = TimedRun(optimisers, minutes, processes, progress), 0
    batches = DataLoader(Batches(signers, seed), None, num_workers=processes.loaders * (processes.device.type != "cpu"))
    for _, batch in zip(run, batches, strict=False):
        frames, classes, imitated = (part.to(processes.device) for part in batch)
        with processes.mixed_precision():
            outputs = network((frames / 255).contiguous(memory_format=torch.channels_last))
        run.learn(losses(outputs, classes, imitated))
        shown += len(frames)
    return shown
