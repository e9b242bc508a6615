"""Learning which gaps separate words: a logistic regression on their measurements, and a network on their images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional

from examiner_app.arrays import concatenate_fields
from examiner_app.layout.analysis import NO_EDITS
from examiner_app.layout.binarization import binarize
from examiner_app.layout.components import GroupedLine, group_components, group_indices
from examiner_app.layout.gaps import UNCERTAIN_LOG_ODDS, gap_features, gap_tiles, gap_weights
from examiner_app.layout.geometry import transform_points
from examiner_app.layout.tiles import TILE_HEIGHT, TILE_WIDTH
from examiner_app.layout.upright import find_upright_words
from examiner_app.scans.read import read_page
from examiner_app.workflow.batch import worker_pool

from .data.split import stable_shuffle
from .data.truth import Truth, TruthBox
from .errors import TrainingError
from .networks.compact import conv_unit
from .progress import ProgressReporter
from .small_networks import Example, SmallNetworkTask

MIN_SHARE_IN_BOX = 0.7
"""The share of a run's ink that must lie in a truth box for the run to belong to that box."""
HOLD_OUT_EVERY = 8
"""One writer in this many is held out of training, to measure how far the network can be trusted."""
EASY_GAP_WEIGHT = 0.2
"""How often a gap that the measurements already decide is shown to the network, relative to a doubtful gap."""


@dataclass(frozen=True, eq=False)
class LabelledGaps:
    """Gaps between pieces of ink in a line of writing, each labelled with whether it separates two words.

    `features` has the shape (gaps, features), and the images in `tiles` have the shape (gaps, rows, columns).
    """

    features: np.ndarray
    tiles: np.ndarray
    parting: np.ndarray
    """Whether each gap separates two words."""


def labelled_gaps(data: bytes, rows: list[TruthBox]) -> Iterator[LabelledGaps]:
    """Yield the gaps in each line of a scan's first page, labelled from the word or line boxes in `rows`."""
    loose = binarize(read_page(data, 0), NO_EDITS)
    page = find_upright_words(loose.ink, None, use_gap_network=False)
    lines, to_page = group_components(page.lines, page.size), np.linalg.inv(page.from_binarized @ loose.from_page)
    boxes = np.array([row.box for row in rows])
    for line, features in zip(lines, gap_features(lines, page.size), strict=True):
        owners = _owners(line, to_page, boxes)
        known, parting = (owners[1:] >= 0) & (owners[:-1] >= 0), owners[1:] != owners[:-1]
        if count := rows[owner := int(np.median(owners))].words:
            # Only the count is known, so the likeliest gaps are taken to be the right ones.
            known &= owner >= 0 and (owners == owner).mean() > MIN_SHARE_IN_BOX
            parting = np.argsort(np.argsort(-features @ gap_weights())) < count - 1
        if known.any():
            yield LabelledGaps(features[known], gap_tiles(line, page.size, np.flatnonzero(known)), parting[known])


def _owners(line: GroupedLine, to_page: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Return for each run of the line the index of the box that holds it, or -1."""
    points, marks = transform_points(to_page, line.line.spans.ends()[::3])[:, None], line.line.components.repeat(2)[::3]
    inside = ((points >= boxes[:, :2]) & (points <= boxes[:, :2] + boxes[:, 2:])).all(2)
    own = (
        group_indices(line.line, [run.components for run in line.groups])[marks] == np.arange(len(line.groups))[:, None]
    )
    shares = own.astype(np.float32) @ inside / np.maximum(own.sum(1, keepdims=True), 1)
    return np.where(shares.max(1) > MIN_SHARE_IN_BOX, shares.argmax(1), -1)


def read_gaps(
    scans: list[Path], truth: Truth, progress: ProgressReporter
) -> tuple[list[LabelledGaps], list[LabelledGaps]]:
    """Label the gaps in the scans, and return those for training and those of the held-out writers, line by line."""
    sure = {scan: rows for scan in scans if (rows := [row for row in truth[scan.stem] if row.sure])}
    held = set(stable_shuffle({scan.parent.name for scan in sure})[::HOLD_OUT_EVERY])
    parts: tuple[list[LabelledGaps], list[LabelledGaps]] = [], []
    with worker_pool() as pool:
        found = pool.map(lambda scan: list(labelled_gaps(scan.read_bytes(), sure[scan])), sure)
        for done, (scan, lines) in enumerate(zip(sure, found, strict=True), 1):
            parts[scan.parent.name in held].extend(lines)
            progress.count("Finding gaps", done, len(sure))
    if not any(parts):
        raise TrainingError("The tables of word boxes list no two neighbouring words, so there is nothing to train on.")
    return parts


def fit_gap_weights(lines: Sequence[LabelledGaps]) -> np.ndarray:
    """Fit the weights that turn a gap's measurements into the log odds that it separates two words."""
    gaps = concatenate_fields(lines)
    regression = LogisticRegression(C=10, fit_intercept=False, max_iter=2000)
    return np.asarray(regression.fit(gaps.features, gaps.parting).coef_[0])


def gap_network() -> nn.Sequential:
    """Build the untrained network that maps an image centred on a gap to the logit that the gap separates two words."""
    return nn.Sequential(
        conv_unit(1, 16, 5, 2),
        conv_unit(16, 32, 3, 2),
        conv_unit(32, 48, 3, 2),
        conv_unit(48, 48, 3),
        conv_unit(48, 64, 3, 2),
        nn.Conv2d(64, 96, (TILE_HEIGHT // 16, TILE_WIDTH // 16), bias=False),
        nn.BatchNorm2d(96),
        nn.ReLU(),
        nn.Conv2d(96, 1, 1),
    )


def _examples(gaps: LabelledGaps, rng: np.random.Generator) -> Iterator[Example]:
    """Yield tiles in random pens, sizes and slants, with their labels. Doubtful gaps are chosen most often."""
    middle = np.array([TILE_WIDTH, TILE_HEIGHT]) / 2
    probabilities = np.where(np.abs(gaps.features @ gap_weights()) < 2 * UNCERTAIN_LOG_ODDS, 1, EASY_GAP_WEIGHT)
    while True:
        for index in rng.choice(len(probabilities), 10_000, p=probabilities / probabilities.sum()):
            linear = np.eye(2) + rng.normal(0, [[0.1, 0.12], [0.03, 0.1]])
            matrix = np.column_stack([linear, middle - linear @ middle + rng.normal(0, (0.4, 1.5))])
            tile = cv2.warpAffine(gaps.tiles[index], matrix, (TILE_WIDTH, TILE_HEIGHT))
            pen = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.5))
            yield cv2.LUT(tile, pen.astype(np.uint8)), gaps.parting[index : index + 1].astype(np.float32)


def _losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    return {"parting": functional.binary_cross_entropy_with_logits(outputs.flatten(), targets.flatten())}


def gap_task(lines: Sequence[LabelledGaps]) -> SmallNetworkTask:
    """Create the task that trains the gap network to tell from the letters beside a gap whether it separates words."""
    torch.manual_seed(0)
    return SmallNetworkTask(gap_network(), partial(_examples, concatenate_fields(lines)), _losses, fresh=1)


def calibrate_gap_network(network: nn.Module, held_lines: Sequence[LabelledGaps], progress: ProgressReporter) -> None:
    """Rescale the network's last layer on held-out writers, so that its output can be added to other log odds.

    Those log odds come from the linear model that judges a gap between words by its measurements.
    """
    held = concatenate_fields(held_lines)
    doubtful = np.abs(odds := held.features @ gap_weights()) < UNCERTAIN_LOG_ODDS
    odds, parting = odds[doubtful], held.parting[doubtful]
    if len(set(parting)) < 2:
        raise TrainingError(
            "There is too little test writing to measure how reliably the model finds the gaps between words."
        )
    with torch.no_grad():
        looks = network.eval()(torch.from_numpy(held.tiles[doubtful][:, None]) / 255).flatten().numpy()
        both = LogisticRegression().fit(pairs := np.stack([odds, looks], 1), parting)
        (by_odds, by_looks), weight, bias = both.coef_[0], *list(network.parameters())[-2:]
        weight.mul_(by_looks / by_odds)
        bias.mul_(by_looks / by_odds).add_(both.intercept_[0] / by_odds)
    before, after = ((guess != parting).sum() for guess in (odds > 0, both.predict(pairs)))
    errors = f"the weights alone misjudge {before}, and with the network {after}"
    progress.say(
        "stage",
        f"Of {len(odds)} gaps in the test writing that could lie either within a word or between two, {errors}.",
    )
