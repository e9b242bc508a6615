"""Learning which gaps part words: the weights of their measures, and the network that sees the letters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional

from examiner_app.arrays import concatenated
from examiner_app.layout.gaps import DOUBT, WEIGHTS, gap_features, gap_tiles
from examiner_app.layout.geometry import apply
from examiner_app.layout.level import loose_ink
from examiner_app.layout.page import NO_EDITS
from examiner_app.layout.runs import PartedLine, numbered, parted
from examiner_app.layout.tiles import HEIGHT, WIDTH
from examiner_app.layout.upright import read_upright
from examiner_app.scans.read import read_page
from examiner_app.workflow.batch import worker_pool

from .data.split import shuffled
from .data.truth import Truth, TruthBox
from .errors import TrainingError
from .networks.compact import conv_unit
from .progress import Progress
from .small_networks import Example, train_small_network

WITHIN = 0.7
"""The share of a run's ink that a box must hold to own it."""
HELD_OUT = 8
"""One writer in so many is kept from the network, and says how far it is to be trusted."""
SURE_SHARE = 0.2
"""How often a gap that its measures settle is shown, against a doubtful one."""


@dataclass(frozen=True, eq=False)
class Gaps:
    features: np.ndarray
    tiles: np.ndarray
    parting: np.ndarray
    """Whether each parts two words."""


def labelled_gaps(data: bytes, rows: list[TruthBox]) -> Iterator[Gaps]:
    """Those of each line that the truth covers."""
    loose = loose_ink(read_page(data, 0), NO_EDITS)
    page = read_upright(loose.ink, None, by_shape=False)
    lines, to_page = parted(page.lines, page.size), np.linalg.inv(page.from_loose @ loose.from_page)
    boxes = np.array([row.box for row in rows])
    for line, features in zip(lines, gap_features(lines, page.size), strict=True):
        owners = _owners(line, to_page, boxes)
        known, parting = (owners[1:] >= 0) & (owners[:-1] >= 0), owners[1:] != owners[:-1]
        if count := rows[owner := int(np.median(owners))].words:
            # Only the count is known, so the likeliest gaps are taken to be the right ones.
            known &= owner >= 0 and (owners == owner).mean() > WITHIN
            parting = np.argsort(np.argsort(-features @ WEIGHTS)) < count - 1
        if known.any():
            yield Gaps(features[known], gap_tiles(line, page.size, np.flatnonzero(known)), parting[known])


def _owners(line: PartedLine, to_page: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """For each run, the box that holds it, or -1."""
    points, marks = apply(to_page, line.line.spans.ends()[::3])[:, None], line.line.marks.repeat(2)[::3]
    inside = ((points >= boxes[:, :2]) & (points <= boxes[:, :2] + boxes[:, 2:])).all(2)
    own = numbered(line.line, [run.marks for run in line.runs])[marks] == np.arange(len(line.runs))[:, None]
    shares = own.astype(np.float32) @ inside / np.maximum(own.sum(1, keepdims=True), 1)
    return np.where(shares.max(1) > WITHIN, shares.argmax(1), -1)


def read_gaps(scans: list[Path], truth: Truth, progress: Progress) -> tuple[list[Gaps], list[Gaps]]:
    """Those that train the network, and those of the writers who are held out."""
    sure = {scan: rows for scan in scans if (rows := [row for row in truth[scan.stem] if row.sure])}
    held = set(shuffled({scan.parent.name for scan in sure})[::HELD_OUT])
    parts: tuple[list[Gaps], list[Gaps]] = [], []
    with worker_pool() as pool:
        found = pool.map(lambda scan: list(labelled_gaps(scan.read_bytes(), sure[scan])), sure)
        for done, (scan, lines) in enumerate(zip(sure, found, strict=True), 1):
            parts[scan.parent.name in held].extend(lines)
            progress.count("Finding gaps", done, len(sure))
    if not any(parts):
        raise TrainingError("The tables' boxes cover no gap between words.")
    return parts


def fit_weights(lines: Sequence[Gaps]) -> np.ndarray:
    gaps = concatenated(lines)
    regression = LogisticRegression(C=10, fit_intercept=False, max_iter=2000)
    return np.asarray(regression.fit(gaps.features, gaps.parting).coef_[0])


def gap_network() -> nn.Sequential:
    return nn.Sequential(
        conv_unit(1, 16, 5, 2),
        conv_unit(16, 32, 3, 2),
        conv_unit(32, 48, 3, 2),
        conv_unit(48, 48, 3),
        conv_unit(48, 64, 3, 2),
        nn.Conv2d(64, 96, (HEIGHT // 16, WIDTH // 16), bias=False),
        nn.BatchNorm2d(96),
        nn.ReLU(),
        nn.Conv2d(96, 1, 1),
    )


def _examples(gaps: Gaps) -> Iterator[Example]:
    """In other pens, sizes and slants."""
    rng, middle = np.random.default_rng(0), np.array([WIDTH, HEIGHT]) / 2
    chances = np.where(np.abs(gaps.features @ WEIGHTS) < 2 * DOUBT, 1, SURE_SHARE)
    while True:
        for index in rng.choice(len(chances), 10_000, p=chances / chances.sum()):
            linear = np.eye(2) + rng.normal(0, [[0.1, 0.12], [0.03, 0.1]])
            matrix = np.column_stack([linear, middle - linear @ middle + rng.normal(0, (0.4, 1.5))])
            tile = cv2.warpAffine(gaps.tiles[index], matrix, (WIDTH, HEIGHT))
            pen = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.5))
            yield cv2.LUT(tile, pen.astype(np.uint8)), gaps.parting[index : index + 1].astype(np.float32)


def _losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    return {"parting": functional.binary_cross_entropy_with_logits(outputs.flatten(), targets.flatten())}


def train_gaps(lines: Sequence[Gaps], held_lines: Sequence[Gaps], minutes: float, progress: Progress) -> nn.Module:
    """Its output is what to add to the log odds that `WEIGHTS` give."""
    if not (lines and held_lines):
        raise TrainingError("This needs the words of several writers, each in a folder.")
    training, held = concatenated(lines), concatenated(held_lines)
    torch.manual_seed(0)
    network = gap_network()
    train_small_network(network, _examples(training), _losses, minutes, None, progress, fresh=1)
    doubtful = np.abs(odds := held.features @ WEIGHTS) < DOUBT
    odds, parting = odds[doubtful], held.parting[doubtful]
    if len(set(parting)) < 2:
        raise TrainingError("The held-out writers have too few doubtful gaps.")
    with torch.no_grad():
        looks = network.eval()(torch.from_numpy(held.tiles[doubtful][:, None]) / 255).flatten().numpy()
        both = LogisticRegression().fit(pairs := np.stack([odds, looks], 1), parting)
        (by_odds, by_looks), weight, bias = both.coef_[0], *network[-1].parameters()
        weight.mul_(by_looks / by_odds)
        bias.mul_(by_looks / by_odds).add_(both.intercept_[0] / by_odds)
    before, after = ((guess != parting).sum() for guess in (odds > 0, both.predict(pairs)))
    progress.say("stage", f"Of {len(odds)} doubtful held-out gaps, {before} were misjudged, and now {after} are.")
    return network
