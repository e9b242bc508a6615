"""The back end's last step: take out what is known not to be the hand, then whiten the rest (NAP, then WCCN)."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from examiner_app.engine.pooling import BackEnd, Level, Projection, nearest_of_cohort, unit

DIMENSIONS = 1536
"""More tell single words better still, but would slow the search of a very large collection."""
LEAST_COHORT = 100
LEAST_GROUP = 20
"""Writers. The mean of fewer is too much their own hands to be taken out."""
SCRIPT_AXES, FLAW_AXES = 15, 16
WITHIN_WRITER, BETWEEN_WORDS, AMONG_ALL = 1.0, 0.7, 0.4
"""The shares of the variation that is whitened. The last keeps slant and the other traits that many writers share from
outweighing the rarer ones; more of it would make all writing in an unfamiliar script look alike."""
RIDGE = 0.15


@dataclass(frozen=True, eq=False)
class Samples:
    """Each is some words of one page."""

    wholes: np.ndarray
    scraps: np.ndarray
    """(samples, scraps, dimensions): a word or two each."""
    writers: np.ndarray
    scripts: np.ndarray
    sources: np.ndarray


def fit_projection(levels: tuple[Level, ...], samples: Samples, flaw_shifts: np.ndarray) -> BackEnd:
    """`flaw_shifts` has the mean move of a vector under each kind of flaw."""
    mean, writers = samples.wholes.mean(0), _numbered(samples.writers)
    nuisance = _axes(np.vstack([*_known_directions(samples), _axes(flaw_shifts)[:FLAW_AXES]]))
    basis = _basis(samples.wholes, samples.scraps.reshape(-1, len(mean)), nuisance)
    wholes, scraps = (samples.wholes - mean) @ basis, samples.scraps @ basis
    texts = (scraps - scraps.mean(1, keepdims=True)).reshape(-1, basis.shape[1])
    kinds = ((WITHIN_WRITER, wholes - _means(wholes, writers)[writers]), (BETWEEN_WORDS, texts), (AMONG_ALL, wholes))
    variances, axes = np.linalg.eigh(np.sum([share * x.T @ x / (np.square(x).sum() + 1e-9) for share, x in kinds], 0))
    whitening = axes / np.sqrt(np.maximum(variances, 0) + RIDGE * variances.mean())
    hands = _numbered(writers, samples.scripts)
    cohort, usual = unit(_means(wholes, hands) @ whitening), np.zeros(2)
    if len(cohort) >= LEAST_COHORT:
        own = writers[:, None] == writers[np.unique(hands, return_index=True)[1]]
        usual = np.median(nearest_of_cohort(np.where(own, -1, unit(wholes @ whitening) @ cohort.T)), axis=1)
    projection = Projection.of(basis @ whitening)
    return BackEnd(levels, mean, projection, cohort[: len(cohort) * bool(usual.any())], usual)


def _basis(wholes: np.ndarray, scraps: np.ndarray, nuisance: np.ndarray) -> np.ndarray:
    """The main axes of both, each counting the same. Single words show rare forms that a whole sample averages away."""
    rows = np.vstack([wholes, scraps], dtype=np.float32)
    for part in np.split(rows, [len(wholes)]):
        part -= wholes.mean(0)
        part -= part @ nuisance.T @ nuisance
        part /= np.linalg.norm(part) + 1e-9
    _, strengths, axes = randomized_svd(
        rows, min(DIMENSIONS, *wholes.shape), n_oversamples=200, n_iter=4, random_state=0
    )
    return np.asarray(axes[strengths > 3e-3 * strengths[0]].T)


def _known_directions(samples: Samples) -> list[np.ndarray]:
    """The mean of each source in each script, that of short writing, and how one hand differs between two scripts."""
    directions = [samples.wholes.mean(0), samples.scraps.mean((0, 1))]
    groups, plain = _numbered(samples.sources, samples.scripts), samples.scripts != ""
    for members in (groups == group for group in range(groups.max() + 1)):
        if len(set(samples.writers[members])) >= LEAST_GROUP:
            directions.append(samples.wholes[members].mean(0))
    changes = []
    for own in (plain & (samples.writers == writer) for writer in np.unique(samples.writers)):
        if len(set(samples.scripts[own])) > 1:
            changes += list(np.diff(_means(samples.wholes[own], _numbered(samples.scripts[own])), axis=0))
    if len(changes) >= LEAST_GROUP:
        directions += list(_axes(np.array(changes))[: min(SCRIPT_AXES, len(changes) // 2)])
    return directions


def _axes(directions: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span these, the strongest first."""
    _, strengths, axes = np.linalg.svd(directions, full_matrices=False)
    return np.asarray(axes[strengths > 1e-4])


def _numbered(*labels: np.ndarray) -> np.ndarray:
    return np.asarray(np.unique(np.stack(labels, 1).astype(str), axis=0, return_inverse=True)[1].ravel())


def _means(rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    members = numbers == np.arange(numbers.max() + 1)[:, None]
    return np.asarray((members / members.sum(1, keepdims=True)).astype(np.float32) @ rows)
