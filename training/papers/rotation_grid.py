"""Reproducing the second paper's grid: the accuracy of the CNN and the RNN at five rotations and four scales."""

from itertools import product

import cv2
import numpy as np
import torch

from examiner_app.engine.crops import crop_words
from examiner_app.engine.inputs import InputKind, inputs_of
from examiner_app.layout.analysis import MAX_DECODED_PIXELS, analyse_layout
from examiner_app.layout.elements import PageLayout
from examiner_app.layout.geometry import box_corners, fit_to_frame, resize_image, rotation_matrix, warp_image
from examiner_app.layout.ink import to_grey
from examiner_app.scans.page import Page
from examiner_app.scans.read import read_page
from examiner_app.workflow.batch import worker_pool

from ..classifier import WriterClassifier
from ..data.batches import WriterBatch
from ..processes import DistributedContext
from ..progress import ProgressReporter
from ..recipes import recipe_for
from .closed_set import ClosedSet, markdown_table, train_classifier

ROTATIONS, SCALES = (0, 10, 20, 30, 40), (0.5, 0.75, 1.5, 2.0)


def rotation_grid(data: ClosedSet, steps: int, processes: DistributedContext, progress: ProgressReporter) -> str:
    """Measure how rotating and scaling test pages affects writer identification, and return Markdown tables.

    A CNN and an RNN are each trained for `steps` steps. Each test page goes through the usual layout analysis, and the
    writer probabilities predicted for its pieces of writing are averaged.
    """
    recipes = {arch.upper(): recipe_for(arch, None, {}) for arch in ("cnn", "rnn")}
    models = {name: train_classifier(recipe, data, steps, processes, progress)[0] for name, recipe in recipes.items()}
    cells = [(1.0, 0), *product(SCALES, ROTATIONS)]
    right = {name: np.zeros(len(cells)) for name in models}
    for label, stored in enumerate(data.test):
        scan = data.scans.get(stored.name) or data.scans[stored.name.rpartition(", page ")[0]]
        page = read_page(scan.read(), int(stored.file.stem.rpartition("-")[2]), max_pixels=MAX_DECODED_PIXELS)
        with worker_pool() as pool:
            layouts = list(pool.map(_laid_out, [page] * len(cells), *zip(*cells, strict=True)))
        for name, model in models.items():
            right[name] += [_writer_of(layout, model, recipes[name].inputs, processes) == label for layout in layouts]
        progress.count("Turning and scaling", label + 1, len(data.test))
    parts = []
    for name, counts in right.items():
        plain, *grid = 100 * counts / len(data.test)
        rows = [
            [f"{scale:g}", *(f"{value:.0f}" for value in row)]
            for scale, row in zip(SCALES, np.reshape(grid, (len(SCALES), -1)), strict=True)
        ]
        parts.append(
            f"{name}: {plain:.1f}% unchanged; mean {np.mean(grid):.1f}%, standard deviation {np.std(grid):.1f}."
        )
        parts.append(markdown_table(["Scale", *(f"{angle}°" for angle in ROTATIONS)], rows))
    return "\n\n".join(parts)


def _laid_out(page: Page, scale: float, angle: float) -> PageLayout:
    ink = cv2.bitwise_not(to_grey(page.pixels))
    x, y, width, height = cv2.boundingRect((ink > 127).view(np.uint8))
    ink, _ = resize_image(np.pad(ink[y : y + height, x : x + width], 30), scale, scale)
    ink = warp_image(ink, *fit_to_frame(rotation_matrix(angle), box_corners((0, 0, ink.shape[1], ink.shape[0]))))
    return analyse_layout(Page(cv2.bitwise_not(ink), ink.shape[1], ink.shape[0]))


@torch.no_grad()
def _writer_of(layout: PageLayout, model: WriterClassifier, kind: InputKind, processes: DistributedContext) -> int:
    if not layout.words:
        return -1
    crops = crop_words(layout)
    items = inputs_of(kind, [crop.ink for crop in crops], [crop.origin for crop in crops], 0).items
    arguments, _ = WriterBatch((torch.from_numpy(items),), torch.zeros(0)).on(processes.device)
    return int(model.posteriors(model(*arguments)).mean(0).argmax())
