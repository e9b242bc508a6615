"""Searching very many writers: approximate scores against all of them pick the few who are then scored exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.description import Profile
from ..engine.scope import Scope
from .gallery import novelty_penalties
from .writing import Writing, pool

LISTED, SCORED = 20, 24
"""The number of a large collection's writers who are listed, and the number who are scored exactly."""
BY_SCORE = 4000
"""For each length of known writing, the number of entries with the highest scores whose strength is worked out."""
ENTRY_FIELDS = np.dtype(
    [(name, "<f4") for name in ("step", "amount", "penalty")] + [("writer", "<i4"), ("script", "i1")]
)
"""What an index keeps beside each quantised vector. `step` is the value of 1 in it, and `script` numbers a
population."""


@dataclass(frozen=True, eq=False)
class UnscoredWriters:
    """A count of the writers in a large collection whom the approximate search ruled out before exact scoring."""

    count: int
    shortlisted: frozenset[str]
    """The keys of the collection's other writers, who were scored exactly."""


def index_entries(writer: int, exemplars: Sequence[Profile], scope: Scope | None) -> Iterator[tuple[np.ndarray, tuple]]:
    """Yield a writer's entries for the search index, each an int8 embedding with a tuple of its `ENTRY_FIELDS`.

    There is one entry for the pooled exemplars of each script, and one for each single exemplar. The single entries
    serve to find copies, and to match an exemplar whose style differs from the rest.
    """
    scripts = [each.script for each in scope.populations] if scope else [""]
    groups: dict[tuple[str, bool], list[Writing]] = {}
    for writing in (Writing.of(profile, scope) for profile in exemplars):
        groups.setdefault((writing.check.script, not writing.check.reason), []).append(writing)
    for (script, _), group in groups.items():
        for each in (pool(group), *(group if len(group) > 1 else ())):
            step = float(np.abs(each.vector).max()) / 127 + 1e-12
            figures = step, each.amount, each.check.penalty, writer, scripts.index(script)
            yield (each.vector / step).round().astype(np.int8), figures


def approximate_scores(codes: np.ndarray, figures: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return the dot products of int8 index embeddings (`codes`) with query `vectors`, with shape (entries, vectors).

    `figures` holds each entry's quantisation step. The results are accurate to about 0.001.
    """
    return np.asarray(codes.astype(np.float32) @ vectors.T * figures["step"][:, None])


def best_first(scores: np.ndarray, figures: np.ndarray, profile: Profile, scope: Scope | None) -> np.ndarray:
    """Return the indices of the search index's entries that best match a document, by descending calibrated score.

    `scores` holds each entry's similarity to the document, and `figures` holds each entry's `ENTRY_FIELDS`, such as its
    amount of writing and its script.
    """
    lengths, chosen = np.log2(np.clip(figures["amount"], 1, 60)).astype(np.int8), [np.zeros(0, int)]
    for length in np.flatnonzero(np.bincount(lengths)):
        alike = np.flatnonzero(lengths == length)
        chosen.append(alike[np.argpartition(-scores[alike], min(BY_SCORE, len(alike) - 1))[: BY_SCORE + 1]])
    entries, questioned = np.concatenate(chosen), Writing.of(profile, scope)
    strengths, figures, script = scores[entries].astype(float), figures[entries], questioned.check.script
    for number, population in enumerate(scope.populations) if scope else ():
        assert scope
        own, calibration = figures["script"] == number, scope.between(script, population.script) or scope.within(script)
        penalties = novelty_penalties(questioned, figures["penalty"][own])
        strengths[own] = calibration.strength(strengths[own], questioned.amount, figures["amount"][own], penalties)
    return np.asarray(entries[np.argsort(-strengths, kind="stable")])
