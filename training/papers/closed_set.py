"""What both papers' experiments share: known writers split by page, and a classifier trained on them."""

from dataclasses import dataclass
from pathlib import Path

import torch

from ..classifier import Classifier
from ..data.batches import Batches
from ..data.collection import Scan, find_collection
from ..data.extract import extract
from ..data.split import by_writer, shuffled
from ..data.store import StoredPage
from ..errors import TrainingError
from ..loop import Budget, train
from ..processes import DistributedContext
from ..progress import Progress
from ..recipes import Recipe

MOST_PAGES = 5
"""For each writer, so that the most prolific do not fill the experiment."""


@dataclass(frozen=True)
class ClosedSet:
    training: list[StoredPage]
    test: list[StoredPage]
    """Each writer's last page, in the order of the classifier's labels."""
    scans: dict[str, Scan]


def closed_set(collection: Path, words: Path, writers: int, progress: Progress) -> ClosedSet:
    scans: dict[str, list[Scan]] = {}
    for scan in find_collection(collection).scans:
        scans.setdefault(scan.writer, []).append(scan)
    names = shuffled(name for name, own in scans.items() if len(own) > 1)[:writers]
    chosen = [scan for name in names for scan in scans[name][:MOST_PAGES]]
    pages = [own for _, own in sorted(by_writer(extract(chosen, words, progress).pages).items()) if len(own) > 1]
    if len(pages) < 2:
        raise TrainingError("The tables need at least two writers with several scans each.")
    return ClosedSet(
        [page for own in pages for page in own[:-1]], [own[-1] for own in pages], {s.name: s for s in chosen}
    )


def trained(
    recipe: Recipe,
    data: ClosedSet,
    steps: int,
    processes: DistributedContext,
    progress: Progress,
    *,
    by_label: bool = False,
) -> tuple[Classifier, Batches]:
    """From scratch, with the same seed for every network."""
    torch.manual_seed(0)
    batches = Batches(data.training, recipe, (0, processes.rank), by_label=by_label)
    model = Classifier(recipe.network(), recipe, len(data.test)).to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    train(model, batches, Budget(steps=steps), None, processes, progress)
    return model.eval(), batches


def markdown(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))
