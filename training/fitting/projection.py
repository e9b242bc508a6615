"""The back end's last step: remove what is known not to be the hand, whiten the rest, and order the axes.

That is nuisance attribute projection, within-class covariance normalisation, and a rotation onto the principal axes of
the training writers.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import null_space
from sklearn.utils.extmath import randomized_svd

from examiner_app.engine.pooling import BackEnd, PoolingLevel, Projection, l2_normalize

DIMENSIONS = 1536
"""The length of a projected vector. More dimensions would help with single words, but slow a very large search."""
REFERENCE_AXES = 300
MIN_REFERENCE_WRITERS = 100
"""With fewer training writers their principal axes say little, and all axes count alike."""
MIN_GROUP = 20
"""The fewest writers whose mean is projected out. The mean of fewer would hold too much of their individual hands."""
SCRIPT_AXES, FLAW_AXES = 15, 16
WITHIN_WRITER, BETWEEN_WORDS, AMONG_ALL = 1.0, 0.7, 0.2
"""The shares of the variation that is whitened. The last keeps the traits that many writers share from outweighing the
rarer ones. More of it would make all writing of an unfamiliar kind look alike."""
RIDGE = 0.3


@dataclass(frozen=True, eq=False)
class Samples:
    """Pooled feature vectors of handwriting samples, each labelled with its writer, script and data source.

    A sample is a run of words from one training page.
    """

    wholes: np.ndarray
    """The pooled vector of each sample, with shape (samples, dimensions)."""
    scraps: np.ndarray
    """The pooled vectors of a word or two of each sample, with shape (samples, scraps, dimensions)."""
    writers: np.ndarray
    scripts: np.ndarray
    sources: np.ndarray

    def where(self, chosen: np.ndarray) -> "Samples":
        """Return the samples that a boolean mask chooses."""
        return Samples(*(part[chosen] for part in vars(self).values()))


def fit_projection(levels: tuple[PoolingLevel, ...], samples: Samples, flaw_shifts: np.ndarray) -> BackEnd:
    """Fit the linear projection that suppresses variation unrelated to the writer, and return the complete back end.

    `flaw_shifts` has the shape (kinds, dimensions). It is the mean change of a vector under each kind of scan defect.
    """
    mean, nuisance = samples.wholes.mean(0), _nuisance_axes(samples, flaw_shifts)
    basis = np.hstack([_main_axes(samples, nuisance), nuisance.T], dtype=np.float32)
    samples = replace(samples, wholes=samples.wholes @ basis, scraps=samples.scraps @ basis)
    whitening, reference_axes = _whitening(samples, flaw_shifts @ basis)
    shifts = {}
    for source in np.unique(samples.sources).tolist() if reference_axes else ():
        own, others = samples.where(samples.sources == source), samples.where(samples.sources != source)
        if len(set(own.writers)) >= MIN_GROUP and len(set(others.writers)) >= MIN_REFERENCE_WRITERS:
            shift = (own.wholes.mean(0) - others.wholes.mean(0)) @ _whitening(others, flaw_shifts @ basis)[0]
            shifts[source] = np.pad(shift, (0, whitening.shape[1]))[: whitening.shape[1]]
    return BackEnd(levels, mean, Projection.of(basis @ whitening), reference_axes, shifts)


def principal_axes(writers: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the rotation matrix onto the principal axes of writers' embeddings, and a number of leading axes.

    `writers` has the shape (writers, dimensions). The leading axes are taken to describe how writers differ. With too
    few writers, the result is the identity matrix and 0.
    """
    if len(writers) < MIN_REFERENCE_WRITERS:
        return np.eye(writers.shape[1], dtype=np.float32), 0
    return np.linalg.eigh(l2_normalize(writers).T @ l2_normalize(writers))[1][:, ::-1], min(
        REFERENCE_AXES, len(writers) // 3
    )


def _whitening(samples: Samples, flaw_shifts: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the matrix that takes a centred sample to its whitened vector, and the number of reference axes."""
    kept, writers = null_space(_nuisance_axes(samples, flaw_shifts)).astype(np.float32), _numbered(samples.writers)
    wholes = (samples.wholes - samples.wholes.mean(0)) @ kept
    texts = (samples.scraps - samples.scraps.mean(1, keepdims=True)).reshape(-1, len(kept)) @ kept
    kinds = ((WITHIN_WRITER, wholes - _means(wholes, writers)[writers]), (BETWEEN_WORDS, texts), (AMONG_ALL, wholes))
    variances, axes = np.linalg.eigh(np.sum([share / (np.square(x).sum() + 1e-9) * (x.T @ x) for share, x in kinds], 0))
    whitening = axes / np.sqrt(np.maximum(variances, 0) + RIDGE * variances.mean())
    rotation, reference_axes = principal_axes(_means(wholes, _numbered(writers, samples.scripts)) @ whitening)
    return kept @ whitening @ rotation, reference_axes


def _main_axes(samples: Samples, nuisance: np.ndarray) -> np.ndarray:
    """Return the main axes of samples and scraps together. Single words show rare forms that a sample averages away."""
    wholes = samples.wholes
    rows = np.vstack([wholes, samples.scraps.reshape(-1, wholes.shape[1])], dtype=np.float32)
    for part in np.split(rows, [len(wholes)]):
        part -= wholes.mean(0)
        part -= part @ nuisance.T @ nuisance
        part /= np.linalg.norm(part) + 1e-9
    _, strengths, axes = randomized_svd(
        rows, min(DIMENSIONS, *wholes.shape), n_oversamples=200, n_iter=3, random_state=0
    )
    return np.asarray(axes[strengths > 3e-3 * strengths[0]].T)


def _nuisance_axes(samples: Samples, flaw_shifts: np.ndarray) -> np.ndarray:
    """Return orthonormal rows that span the means of sources and scripts, a change of script, and the flaws."""
    directions = [samples.wholes.mean(0), samples.scraps.mean((0, 1))]
    groups, plain = _numbered(samples.sources, samples.scripts), samples.scripts != ""
    for members in (groups == group for group in range(groups.max() + 1)):
        if len(set(samples.writers[members])) >= MIN_GROUP:
            directions.append(samples.wholes[members].mean(0))
    changes = []
    for own in (plain & (samples.writers == writer) for writer in np.unique(samples.writers)):
        if len(set(samples.scripts[own])) > 1:
            changes += list(np.diff(_means(samples.wholes[own], _numbered(samples.scripts[own])), axis=0))
    if len(changes) >= MIN_GROUP:
        directions += list(_orthonormal(np.array(changes))[: min(SCRIPT_AXES, len(changes) // 2)])
    return _orthonormal(np.vstack([*directions, _orthonormal(flaw_shifts)[:FLAW_AXES]]))


def _orthonormal(directions: np.ndarray) -> np.ndarray:
    """Return orthonormal rows that span these rows, the strongest first."""
    _, strengths, axes = np.linalg.svd(directions, full_matrices=False)
    return np.asarray(axes[strengths > 1e-4])


def _numbered(*labels: np.ndarray) -> np.ndarray:
    return np.asarray(np.unique(np.stack(labels, 1).astype(str), axis=0, return_inverse=True)[1].ravel())


def _means(rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    members = numbers == np.arange(numbers.max() + 1)[:, None]
    return np.asarray((members / members.sum(1, keepdims=True)).astype(np.float32) @ rows)
