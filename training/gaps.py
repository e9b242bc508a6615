"""Fitting the weights by which the layout tells the gaps between words from those inside them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from examiner_app.layout.gaps import WEIGHTS, PartedLine, gap_features, parted
from examiner_app.layout.geometry import apply
from examiner_app.layout.level import loose_ink
from examiner_app.layout.page import NO_EDITS
from examiner_app.layout.upright import read_upright
from examiner_app.scans.read import read_page

from .data.truth import Truth, TruthBox


def labelled_gaps(data: bytes, rows: list[TruthBox]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each line that the truth covers: its gaps' features, and whether each parts two words."""
    loose = loose_ink(read_page(data, 0), NO_EDITS)
    page = read_upright(loose.mask, None)
    lines, to_page = parted(page.lines, page.size), np.linalg.inv(page.from_loose @ loose.from_page)
    boxes = np.array([row.box for row in rows])
    for line, features in zip(lines, gap_features(lines, page.size), strict=True):
        owners = _owners(line, to_page, boxes)
        if rows[0].words is None:
            known = (owners[1:] >= 0) & (owners[:-1] >= 0)
            yield features[known], (owners[1:] != owners[:-1])[known]
        elif (owner := int(np.median(owners))) >= 0 and (owners == owner).mean() > 0.9:
            # Only the count is known, so the likeliest gaps are taken to be the right ones.
            yield features, np.argsort(np.argsort(-features @ WEIGHTS)) < (rows[owner].words or 1) - 1


def _owners(line: PartedLine, to_page: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    owners = []
    for run in line.runs:
        points = apply(to_page, np.stack([line.line.x[run.pixels[::5]], line.line.y[run.pixels[::5]]], 1))[:, None]
        shares = ((points >= boxes[:, :2]) & (points <= boxes[:, :2] + boxes[:, 2:])).all(2).mean(0)
        owners.append(int(shares.argmax()) if shares.max() > 0.7 else -1)
    return np.array(owners)


def fit_gaps(scans: list[Path], truth: Truth) -> np.ndarray:
    sure = {scan: [row for row in truth[scan.stem] if row.sure] for scan in scans}
    found = [line for scan, rows in sure.items() if rows for line in labelled_gaps(scan.read_bytes(), rows)]
    features, labels = (np.concatenate(part) for part in zip(*found, strict=True))
    return np.asarray(LogisticRegression(C=10, fit_intercept=False, max_iter=2000).fit(features, labels).coef_[0])
