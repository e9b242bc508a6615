"""Fitting the back end on the training writers: the codebooks, then the projection."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import MiniBatchKMeans

from examiner_app.engine.card import ModelCard
from examiner_app.engine.inputs import inputs_of
from examiner_app.engine.network import LocalFeatures, run_network
from examiner_app.engine.pooling import BackEnd, Level, joined, nearest_of_cohort, rooted, sums_of, unit
from examiner_app.engine.runtime import Runtime
from examiner_app.workflow.batch import worker_pool

from ..data.augment import as_seen, random_conditions
from ..data.split import by_writer
from ..data.store import StoredPage
from ..progress import Progress

MOST_SAMPLES = 3000
SAMPLE_WORDS = 22
CODEBOOK_SAMPLES = 120
DIMENSIONS = 1000
LEAST_COHORT = 100


@dataclass(frozen=True)
class LevelPlan:
    source: int
    dimensions: int
    centres: int
    power: float
    weight: float


def plan_for(runtime: Runtime) -> list[LevelPlan]:
    """Many centres over the finest maps, which see strokes and joins, and their means with the last map's."""
    last = sum(name.startswith("map") for name in runtime.outputs) - 1
    fine = [LevelPlan(0, 32, 96, 0.5, 1.5), LevelPlan(1, 64, 32, 0.5, 1.0)][: max(last, 1)]
    means = [LevelPlan(level.source, 128, 1, 1.0, 0.5) for level in fine if level.source != last]
    return [*fine, *means, LevelPlan(last, 256, 1, 1.0, 0.42)]


def fit_back_end(runtime: Runtime, card: ModelCard, pages: list[StoredPage], progress: Progress) -> BackEnd:
    """A sample is some words of one page under a random pen and scanner; each writer gives several."""
    plan, chosen = plan_for(runtime), choose_samples(pages)
    sources = sorted({level.source for level in plan})
    rng = np.random.default_rng(0)

    def run(numbers: range) -> Iterator[dict[int, LocalFeatures]]:
        with worker_pool() as pool:
            for start in range(0, len(numbers), 32):
                yield from pool.map(
                    lambda n: sample_features(runtime, card, chosen[n], n, sources), numbers[start : start + 32]
                )

    local: dict[int, list[np.ndarray]] = {source: [] for source in sources}
    for features in run(range(0, len(chosen), -(-len(chosen) // CODEBOOK_SAMPLES))):
        for source, part in features.items():
            local[source].append(rng.permutation(part.values)[:300])
    levels = tuple(fit_level(level, np.concatenate(local[level.source])) for level in plan)
    wholes, scraps = [], []
    for done, features in enumerate(run(range(len(chosen))), 1):
        whole, scrap = sample_vectors(levels, features)
        wholes.append(whole)
        scraps.append(scrap)
        progress.count("Fitting the back end", done, len(chosen))
    labels = np.unique([page.writer for page in chosen], return_inverse=True)[1]
    return BackEnd.from_arrays(fit_projection(levels, np.array(wholes), np.array(scraps), labels).to_arrays())


def choose_samples(pages: list[StoredPage]) -> list[StoredPage]:
    """Three from each writer's pages in turn, or four where there are several pages."""
    writers = list(by_writer(pages).values())
    return [own[turn % len(own)] for own in writers for turn in range(4 if len(own) > 1 else 3)][:MOST_SAMPLES]


def sample_features(
    runtime: Runtime, card: ModelCard, page: StoredPage, number: int, sources: list[int]
) -> dict[int, LocalFeatures]:
    rng, words = np.random.default_rng([1, number]), page.words()
    count = min(SAMPLE_WORDS, max(2, len(words) * 2 // 3))
    # Successive samples of a page take successive stretches, so that they share no words if the page allows.
    picks = (number * count + np.arange(count)) % len(words)
    conditions = random_conditions(rng, size_spread=0.06)
    inputs = inputs_of(
        card.inputs, [as_seen(words[index], conditions, rng) for index in picks], words.origins[picks], card.side
    )
    return run_network(runtime, inputs, sources, page_branch=card.page_branch)[0]


def sample_vectors(
    levels: tuple[Level, ...], features: dict[int, LocalFeatures], scraps: int = 4
) -> tuple[np.ndarray, np.ndarray]:
    """The sample as a whole, and a few scraps of it, each a word or two."""
    cells = np.bincount(
        features[levels[0].source].words, minlength=max(int(f.owners.max()) for f in features.values()) + 1
    )
    count = max(scraps, len(cells) * 2 // 3)
    group = np.minimum(np.cumsum(cells) - cells / 2, max(cells.sum() - 1, 0)) * count // max(cells.sum(), 1)
    sums = sums_of(levels, features, group.astype(int), count)
    fullest = np.argsort(-np.bincount(group.astype(int), cells, count), kind="stable")[:scraps]
    return joined(levels, [part.sum(0) for part in sums]), joined(levels, [part[fullest] for part in sums])


def fit_level(plan: LevelPlan, local: np.ndarray) -> Level:
    local = rooted(local, plan.centres)
    mean = local.mean(0)
    variances, axes = np.linalg.eigh(np.cov(local.T))
    variances, axes = variances[-plan.dimensions :], axes[:, -plan.dimensions :]
    whitening = (axes / np.sqrt(np.maximum(variances, 0) + 1e-3 * variances.mean() + 1e-12)).astype(np.float32)
    centres = np.zeros((1, whitening.shape[1]), np.float32)
    if plan.centres > 1:
        search = MiniBatchKMeans(min(plan.centres, len(local)), n_init=1, batch_size=4096, random_state=0)
        centres = search.fit(unit((local - mean) @ whitening)).cluster_centers_.astype(np.float32)
    return Level(plan.source, mean, whitening, centres, plan.power, plan.weight)


def fit_projection(levels: tuple[Level, ...], wholes: np.ndarray, scraps: np.ndarray, labels: np.ndarray) -> BackEnd:
    """Whiten, within the leading components, a blend of three kinds of variation.

    They are: between one writer's samples (pen, scanner, page), between words of one sample (text), and among all
    samples. The last keeps slant and the other traits that many writers share from outweighing the rarer ones;
    more of it would make all writing in an unfamiliar script look alike.
    """
    mean = wholes.mean(0)
    wholes = wholes - mean
    variances, axes = np.linalg.eigh(wholes @ wholes.T)
    count = min(DIMENSIONS, len(wholes) - 1, wholes.shape[1])
    basis = wholes.T @ (axes[:, -count:] / np.sqrt(np.maximum(variances[-count:], 1e-6)))
    wholes = wholes @ basis
    texts = (scraps - scraps.mean(1, keepdims=True)).reshape(-1, len(mean)) @ basis
    members = labels == np.arange(labels.max() + 1)[:, None]
    writers = (members / members.sum(1, keepdims=True)).astype(np.float32) @ wholes
    kinds = ((1.0, wholes - writers[labels]), (2.0, texts), (0.3, wholes))
    variances, axes = np.linalg.eigh(np.sum([share * x.T @ x / (np.square(x).sum() + 1e-9) for share, x in kinds], 0))
    whitening = axes / np.sqrt(np.maximum(variances, 0) + 0.2 * variances.mean())
    cohort, usual = unit(writers @ whitening), np.zeros(2)
    if len(cohort) >= LEAST_COHORT:
        usual = np.median(nearest_of_cohort(np.where(members.T, -1, unit(wholes @ whitening) @ cohort.T)), axis=1)
    return BackEnd(
        levels, mean, (basis @ whitening).astype(np.float32), cohort[: len(cohort) * bool(usual.any())], usual
    )
