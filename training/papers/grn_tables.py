"""Reproducing Tables III and IV of the GRN's paper."""

import numpy as np
import torch

from examiner_app.engine.baseline_inputs import page_square, square_of

from ..classifier import WriterClassifier
from ..data.batches import NINE_SQUARES, WriterBatch, composed_page, standard_pen_words
from ..data.store import StoredPage
from ..processes import DistributedContext
from ..progress import ProgressReporter
from ..recipes import recipe_for
from .closed_set import ClosedSet, markdown_table, train_classifier

STRUCTURES = {
    "Net1, word (k = 0)": {"fusion": "none", "k": "0"},
    "Net1, page (k = 1)": {"fusion": "none", "k": "1"},
    "Net1, both (k = 0.5)": {"fusion": "none", "k": "0.5"},
    "Net2": {"fusion": "last"},
    "GRN": {},
    "GRN without attention": {"attention": "False"},
}
TRAINING_WORDS = 12
"""How many words of each training page are used to measure the training loss."""


def grn_tables(
    data: ClosedSet, steps: int, size: dict[str, str], processes: DistributedContext, progress: ProgressReporter
) -> str:
    """Train and test each network variant of the GRN paper, and return the results as a Markdown table.

    `size` holds the options for the network's width and input size. As in the paper, each training word is paired with
    a page by its true writer. Words are tested both in that way and with the page that they come from.
    """
    label = {page.writer: number for number, page in enumerate(data.test)}
    rows = []
    for name, options in STRUCTURES.items():
        progress.say("stage", f"Training {name}")
        recipe = recipe_for("grn", "paper", size | options)
        model, batches = train_classifier(recipe, data, steps, processes, progress, by_label=True)
        rng = np.random.default_rng(0)
        pairings = (
            [(page, [page], TRAINING_WORDS) for page in data.training],
            [(page, [page], None) for page in data.test],
            [(page, batches.writers[label[page.writer]], None) for page in data.test],
        )
        cells = []
        for pairing in pairings:
            parts = [
                _measure(model, _batch(page, sources, most, label[page.writer], recipe.side, rng), processes)
                for page, sources, most in pairing
            ]
            loss, top1, top5 = np.average([part[1:] for part in parts], axis=0, weights=[part[0] for part in parts])
            cells += [f"{loss:.3f}", f"{100 * top1:.1f}", f"{100 * top5:.1f}"]
        rows.append([name, cells[0], *cells[3:]])
        progress.say("stage", " | ".join(rows[-1]))
    heads = ["Structure", "Train loss"] + [
        f"{pairing}: {figure}" for pairing in ("Own page", "By label") for figure in ("test loss", "top-1", "top-5")
    ]
    return markdown_table(heads, rows)


def _batch(
    page: StoredPage, sources: list[StoredPage], most: int | None, label: int, side: int, rng: np.random.Generator
) -> WriterBatch:
    """Make a batch of the page's words, each paired with one of nine squares from the pages in `sources`."""
    squares = np.stack([square_of(word, side)[0] for word in standard_pen_words(page)[:most]])
    patches = np.stack(
        [page_square(composed_page(sources[rng.integers(len(sources))]), side, where) for where in NINE_SQUARES]
    )
    arrays = patches[:, None], squares[:, None], rng.integers(len(patches), size=len(squares))
    return WriterBatch(tuple(map(torch.from_numpy, arrays)), torch.full((len(squares),), label))


@torch.no_grad()
def _measure(
    model: WriterClassifier, batch: WriterBatch, processes: DistributedContext
) -> tuple[int, float, float, float]:
    arguments, labels = batch.on(processes.device)
    logits = model(*arguments)
    posteriors = model.posteriors(logits)
    ranks = (posteriors >= posteriors.gather(1, labels[:, None])).sum(1)
    return (
        len(labels),
        float(model.loss(logits, labels)),
        float((ranks == 1).float().mean()),
        float((ranks <= 5).float().mean()),
    )
