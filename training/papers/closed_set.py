"""What the experiments of both papers share: known writers split by page, and a classifier trained on them."""

from dataclasses import dataclass
from pathlib import Path

import torch

from examiner_app.grouping import group_by

from ..classifier import WriterClassifier
from ..data.batches import WriterBatches
from ..data.collection import TrainingScan, find_collection
from ..data.extract import extract_words
from ..data.split import pages_by_writer, stable_shuffle
from ..data.store import StoredPage
from ..errors import TrainingError
from ..processes import DistributedContext
from ..progress import ProgressReporter
from ..recipes import Recipe
from ..trainer import Budget, train_task
from ..writer_task import WriterTask

MAX_PAGES_PER_WRITER = 5
"""This limit keeps the most prolific writers from dominating the experiment."""


@dataclass(frozen=True)
class ClosedSet:
    """Training and test pages by the same writers, and the scans that they came from, keyed by name."""

    training: list[StoredPage]
    test: list[StoredPage]
    """The last page of each writer, in the order of the classifier's labels."""
    scans: dict[str, TrainingScan]


def closed_set(collection: Path, words: Path, writers: int, progress: ProgressReporter) -> ClosedSet:
    """Choose up to `writers` writers with several scans, extract their words, and keep one page of each for testing."""
    scans = group_by(find_collection(collection).scans, lambda scan: scan.writer)
    names = stable_shuffle(name for name, own in scans.items() if len(own) > 1)[:writers]
    chosen = [scan for name in names for scan in scans[name][:MAX_PAGES_PER_WRITER]]
    pages = [
        own for _, own in sorted(pages_by_writer(extract_words(chosen, words, progress).pages).items()) if len(own) > 1
    ]
    if len(pages) < 2:
        raise TrainingError("Repeating the published experiments needs at least two writers with several scans each.")
    return ClosedSet(
        [page for own in pages for page in own[:-1]], [own[-1] for own in pages], {s.name: s for s in chosen}
    )


def train_classifier(
    recipe: Recipe,
    data: ClosedSet,
    steps: int,
    processes: DistributedContext,
    progress: ProgressReporter,
    *,
    by_label: bool = False,
) -> tuple[WriterClassifier, WriterBatches]:
    """Train a writer classifier from scratch with a fixed seed, and return it and its stream of training batches.

    The network sees each word together with a patch of a page. With `by_label`, that patch may come from any page with
    the same writer label, and otherwise it comes from the word's own page.
    """
    torch.manual_seed(0)
    batches = WriterBatches(data.training, recipe, (0, processes.rank), by_label=by_label)
    model = WriterClassifier(recipe.network(), recipe, len(data.test))
    train_task(WriterTask(model, batches, processes), Budget(steps=steps), None, progress)
    return model.eval(), batches


def markdown_table(heads: list[str], rows: list[list[str]]) -> str:
    """Format column headings and rows of cells as a Markdown table."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))
