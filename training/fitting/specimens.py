"""Held-out writing as casework presents it: any amount, in other pens, on other papers, from other scanners.

Each specimen is drawn as a page and goes through the whole product, so the layout's own errors are measured too.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from examiner_app.engine.describe import describe_in_passages
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.layout.geometry import corners, framed, scaling, turning, warp
from examiner_app.layout.inputs import composed
from examiner_app.layout.model import PageLayout
from examiner_app.layout.page import lay_out
from examiner_app.layout.pen import FINE
from examiner_app.scans.page import Page
from examiner_app.workflow.batch import worker_pool

from ..data.augment import random_conditions, rewritten
from ..data.split import by_writer
from ..data.store import StoredPage
from ..progress import Progress

PAGES_A_WRITER = 2
EXCERPTS = (1, 1, 2, 3, 5, 7, 10, 20)
"""The amounts, in average words, of the excerpts from a page whose writer has another."""
MOST_WORDS = 250


@dataclass(frozen=True, eq=False)
class Specimen:
    page: StoredPage
    whole: bool
    layout: PageLayout


@dataclass(frozen=True, eq=False)
class Described:
    page: StoredPage
    whole: bool
    profile: Profile
    passages: tuple[np.ndarray, np.ndarray]


def specimens_of(page: StoredPage, excerpts: tuple[int, ...]) -> list[Specimen]:
    rng, words = np.random.default_rng(list(page.file.stem.encode())), page.words()
    lengths = words.table[:, 2] * page.amount / words.table[:, 2].sum()
    spans = [range(min(len(words), MOST_WORDS))]
    for amount in (amount for amount in excerpts if amount < 0.7 * page.amount):
        long_enough = np.flatnonzero((lengths > 0.7) & (np.cumsum(lengths[::-1])[::-1] >= amount))
        first = int(rng.choice(long_enough)) if len(long_enough) else 0
        spans.append(
            range(first, min(len(words), first + 1 + int(np.searchsorted(np.cumsum(lengths[first:]), amount - 0.4))))
        )
    return [Specimen(page, index == 0, lay_out(_scanned(page, span, rng))) for index, span in enumerate(spans)]


def describe_specimens(model: Model, pages: list[StoredPage], progress: Progress) -> list[Described]:
    jobs = [
        (page, EXCERPTS if len(own) > 1 else EXCERPTS[2::3])
        for own in by_writer(pages).values()
        for page in own[:PAGES_A_WRITER]
    ]

    def work(job: tuple[StoredPage, tuple[int, ...]]) -> list[Described]:
        found = ((each, *describe_in_passages(model, [each.layout], overlay=False)) for each in specimens_of(*job))
        return [Described(each.page, each.whole, whole.profile, parts) for each, whole, parts in found if whole.profile]

    described = []
    with worker_pool() as pool:
        for done, part in enumerate(pool.map(work, jobs), 1):
            described += part
            progress.count("Examining unseen writers", done, len(jobs))
    return described


def _scanned(page: StoredPage, span: range, rng: np.random.Generator) -> Page:
    """Half the specimens keep their own pen, a fifth lie on ruled paper, and a fifth are turned and rescaled."""
    words = page.words()
    masks = [words[index] for index in span]
    if rng.random() < 0.5:
        conditions = replace(random_conditions(rng), scale=1.0, stretch=1.0, turn=0.0)
        masks = [rewritten(mask, conditions, rng) for mask in masks]
    ink = np.pad(composed([mask * np.uint8(255) for mask in masks], words.origins[span] * FINE)[0], 50)
    if rng.random() < 0.2:
        pitch, strength, pen = int(rng.integers(50, 110)), int(rng.integers(70, 230)), int(rng.integers(1, 4))
        for offset in range(pen):
            ink[offset + pitch // 2 :: pitch] = np.maximum(ink[offset + pitch // 2 :: pitch], strength)
    if rng.random() < 0.2:
        change = turning(rng.uniform(-25, 25) if len(span) > 4 else 0) @ scaling(*[rng.uniform(0.6, 1.3)] * 2)
        ink = warp(cv2.GaussianBlur(ink, (0, 0), 0.7), *framed(change, corners((0, 0, *ink.shape[::-1]))))  # type: ignore[arg-type]
    return Page(cv2.bitwise_not(ink), ink.shape[1], ink.shape[0])
