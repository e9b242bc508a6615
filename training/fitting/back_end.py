"""Fits the back end to the training writers: first the VLAD codebooks, and then the projection."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from examiner_app.engine.card import ModelCard
from examiner_app.engine.crops import crop_words
from examiner_app.engine.network import LocalFeatures, Origins, feed_of, run_network
from examiner_app.engine.pooling import (
    BackEnd,
    PoolingLevel,
    concatenate_levels,
    encode_features,
    l2_normalize,
    residual_sums,
    signed_root,
)
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.pen import normalize_stroke_width
from examiner_app.layout.suitability import predict_suitability
from examiner_app.models.runtime import Runtime
from examiner_app.workflow.batch import worker_pool

from ..data.augment import augment_and_standardize, random_conditions
from ..data.copies import flawed_scan, random_excerpt, render_words
from ..data.flaws import FLAWS
from ..data.split import pages_by_writer, stable_shuffle
from ..data.store import StoredPage
from ..progress import ProgressReporter
from .projection import Samples, fit_projection

MOST_SAMPLES = 3600
SAMPLE_WORDS = 22
CODEBOOK_SAMPLES, FEEDS = 300, 40
COPIES_A_FLAW, PAGES_A_COPY = 24, 50
"""The most flawed copies of each kind, and the number of training pages that each such copy requires."""
Features = dict[int, LocalFeatures]
Learned = tuple[np.ndarray, np.ndarray]
"""The mean and the projection matrix that training learned for one feature map."""
Network = Callable[[Sequence[np.ndarray], Origins], Features]
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class LevelPlan:
    """The settings for pooling one of the network's feature maps into a vector. `source` is the index of that map."""

    source: int
    dimensions: int
    centres: int
    power: float
    weight: float
    learned: Learned | None = None


def plan_for(runtime: Runtime, learned: Sequence[Learned]) -> list[LevelPlan]:
    """Return the settings for pooling a network's feature maps into vectors.

    The one or two finest maps are pooled both by VLAD and by averaging, and the last map by averaging. `learned` holds
    the projections that the network learned for VLAD pooling, if it has any.
    """
    last = sum(name.startswith("map") for name in runtime.outputs) - 1
    fine = [LevelPlan(0, 32, 96, 0.5, 1.5), LevelPlan(1, 64, 32, 0.5, 1.0)][: max(last, 1)]
    means = [LevelPlan(level.source, 128, 1, 1.0, 0.5) for level in fine if level.source != last]
    if learned:  # the first level stays untrained: it adds to the others, and it shows what training never met
        fine = [
            LevelPlan(0, 32, 64, 0.5, 1.2),
            *(replace(p, learned=own) for p, own in zip(fine, learned, strict=True)),
        ]
    return [*fine, *means, LevelPlan(last, 256, 1, 1.0, 0.42)]


def fit_back_end(
    runtime: Runtime, card: ModelCard, learned: Sequence[Learned], pages: list[StoredPage], progress: ProgressReporter
) -> BackEnd:
    """Fit the back end, which pools and projects the network's features into one vector for comparing writers.

    It is fitted to samples of these pages. A sample is some words of one page, with a simulated pen and scanner.
    """
    plan, chosen = plan_for(runtime, learned), choose_samples(pages)
    sources, rng = sorted({level.source for level in plan}), np.random.default_rng(0)

    def network(words: Sequence[np.ndarray], origins: Origins) -> Features:
        return run_network(runtime, card.inputs_of(words, origins), sources, page_branch=card.page_branch)[0]

    local: dict[int, list[np.ndarray]] = {source: [] for source in sources}
    for features in _each(
        _some(chosen, CODEBOOK_SAMPLES), lambda number: network(*sample_words(chosen[number], number))
    ):
        for source, part in features.items():
            local[source].append(rng.permutation(part.values)[:200])
    levels = tuple(fit_level(level, np.concatenate(local[level.source]), bool(learned)) for level in plan)

    def sample(number: int) -> tuple[np.ndarray, np.ndarray, str]:
        words, origins = sample_words(chosen[number], number)
        return *sample_vectors(levels, network(words, origins)), predict_suitability(words).script or ""

    found = []
    for each in _each(range(len(chosen)), sample):
        found.append(each)
        progress.count("Fitting the back end", len(found), len(chosen))
    wholes, scraps, scripts = map(np.array, zip(*found, strict=True))
    writers, parts = np.array([(page.writer, page.source) for page in chosen]).T
    shifts = flaw_shifts(levels, network, pages, progress).reshape(-1, wholes.shape[1])
    fitted = fit_projection(levels, Samples(wholes, scraps, writers, scripts, parts), shifts)
    return BackEnd.from_arrays(fitted.to_arrays())


def _some(chosen: list[StoredPage], most: int) -> range:
    return range(0, len(chosen), -(-len(chosen) // most))


def _each(numbers: range, work: Callable[[int], Result]) -> Iterator[Result]:
    """Yield the result of `work` for each number, using every core. Few results are held at once, as they are large."""
    with worker_pool() as pool:
        for start in range(0, len(numbers), 32):
            yield from pool.map(work, numbers[start : start + 32])


def choose_samples(pages: list[StoredPage]) -> list[StoredPage]:
    """Choose the pages whose words are sampled to fit the feature pooling and projection.

    A page is listed once for each sample to be drawn from it. A writer with one page gives three samples, and a writer
    with several pages gives four, up to `MOST_SAMPLES` in all.
    """
    writers = pages_by_writer(pages)
    own = (writers[name] for name in stable_shuffle(writers))
    return [each[turn % len(each)] for each in own for turn in range(4 if len(each) > 1 else 3)][:MOST_SAMPLES]


def sample_words(page: StoredPage, number: int) -> tuple[list[np.ndarray], np.ndarray]:
    """Return a run of augmented word images from a page, and their positions as an array of shape (words, 2).

    `number` determines both which words are taken and the random augmentation.
    """
    rng, words = np.random.default_rng([1, number]), page.words()
    count = min(SAMPLE_WORDS, max(2, len(words) * 2 // 3))
    # Successive samples of a page take successive stretches, so that they share no words if the page allows.
    picks = (number * count + np.arange(count)) % len(words)
    conditions = random_conditions(rng, size_spread=0.06)
    return [augment_and_standardize(words[index], conditions, rng) for index in picks], words.origins[picks]


def sample_feeds(card: ModelCard, pages: list[StoredPage]) -> list[dict[str, np.ndarray]]:
    """Return the network's inputs for a few handwriting samples, which set the value ranges for 8-bit quantisation."""
    chosen = choose_samples(pages)
    samples = (sample_words(chosen[number], number) for number in _some(chosen, FEEDS))
    inputs = (card.inputs_of(*sample) for sample in samples)
    return [feed_of(["items", "patches", "page_index"], each.items, each.patch, card.page_branch) for each in inputs]


def sample_vectors(
    levels: tuple[PoolingLevel, ...], features: Features, scraps: int = 4
) -> tuple[np.ndarray, np.ndarray]:
    """Pool a handwriting sample's features into one vector for the whole sample, and vectors for short fragments.

    `scraps` is the number of fragments, each a word or two long. Their vectors have the shape (scraps, dimensions).
    """
    cells = np.bincount(
        features[levels[0].source].words, minlength=max(int(f.owners.max()) for f in features.values()) + 1
    )
    count = max(scraps, len(cells) * 2 // 3)
    group = np.minimum(np.cumsum(cells) - cells / 2, max(cells.sum() - 1, 0)) * count // max(cells.sum(), 1)
    sums = residual_sums(levels, encode_features(levels, features), group.astype(int), count)
    fullest = np.argsort(-np.bincount(group.astype(int), cells, count), kind="stable")[:scraps]
    return concatenate_levels(levels, [part.sum(0) for part in sums]), concatenate_levels(
        levels, [part[fullest] for part in sums]
    )


def flaw_shifts(
    levels: tuple[PoolingLevel, ...], network: Network, pages: list[StoredPage], progress: ProgressReporter
) -> np.ndarray:
    """Return how each kind of simulated scan defect changes a page's pooled feature vector on average.

    The result has the shape (kinds of defect, dimensions).
    """
    kinds, copies = list(FLAWS), min(COPIES_A_FLAW, len(pages) // PAGES_A_COPY)

    def shift(number: int) -> np.ndarray | None:
        rng = np.random.default_rng([2, number])
        page = pages[rng.integers(len(pages))]
        span, words = random_excerpt(page, SAMPLE_WORDS * 0.7, rng), page.words()
        crops = crop_words(
            analyse_layout(
                flawed_scan(render_words(page, span, rng), kinds[number // copies], rng.uniform(0.2, 0.8), rng)
            )
        )
        if len(crops) < len(span) / 3:
            return None
        after = network([crop.ink for crop in crops[:60]], [crop.origin for crop in crops[:60]])
        before = network([normalize_stroke_width(words[index]) for index in span], words.origins[span])
        return np.asarray(sample_vectors(levels, after)[0] - sample_vectors(levels, before)[0])

    moves: dict[int, list[np.ndarray]] = {}
    for number, move in enumerate(_each(range(len(kinds) * copies), shift)):
        if move is not None:
            moves.setdefault(number // copies, []).append(move)
        progress.count("Measuring flawed copies", number + 1, len(kinds) * copies)
    return np.array([np.mean(own, 0) for own in moves.values() if len(own) > 2], np.float32)


def fit_level(plan: LevelPlan, local: np.ndarray, attentive: bool) -> PoolingLevel:
    """Fit the whitening and the VLAD codebook with which one feature map is pooled.

    `local` holds feature vectors from that map, with shape (vectors, channels). `attentive` says whether the pooling is
    weighted by the network's attention mask.
    """
    if plan.learned:
        mean, whitening = plan.learned
    else:
        local = signed_root(local) if plan.centres > 1 else local
        mean = local.mean(0)
        variances, axes = np.linalg.eigh(np.cov(local.T))
        variances, axes = variances[-plan.dimensions :], axes[:, -plan.dimensions :]
        whitening = (axes / np.sqrt(np.maximum(variances, 0) + 1e-3 * variances.mean() + 1e-12)).astype(np.float32)
    centres = np.zeros((1, whitening.shape[1]), np.float32)
    if plan.centres > 1:
        search = MiniBatchKMeans(min(plan.centres, len(local)), n_init=1, batch_size=4096, random_state=0)
        centres = search.fit(l2_normalize((local - mean) @ whitening)).cluster_centers_.astype(np.float32)
    return PoolingLevel(plan.source, mean, whitening, centres, plan.power, plan.weight, attentive, bool(plan.learned))
