"""A search of very many writers: a quick look at all of them picks the few who are then scored exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.description import Profile
from ..engine.scope import Scope
from .basis import together
from .guard import standing_of

LISTED, SCORED = 20, 24
"""So many of a large collection's writers are listed, out of so many who are scored exactly."""
BY_SCORE = 1000
"""For each length of known writing, the entries with the highest scores that go on to have a ratio worked out."""
SAMPLE = 400
FIGURES = np.dtype(
    [(name, "<f4") for name in ("step", "offset", "amount", "oddness")] + [("writer", "<i4"), ("script", "i1")]
)
NO_SCRIPT = -1


@dataclass(frozen=True, eq=False)
class Rest:
    """The writers who were searched, and not scored exactly."""

    count: int
    picked: frozenset[str]
    """Those who were."""
    scores: np.ndarray
    amounts: np.ndarray
    """Of a sample of all that were searched. They show whether the questioned writing resembles everyone."""


def entries_of(writer: int, exemplars: Sequence[Profile], scope: Scope | None) -> Iterator[tuple[np.ndarray, tuple]]:
    """Vectors in whole numbers, each with its `FIGURES`: a writer's exemplars of one script together, and alone.

    An exemplar is scored alone where the others are in another style, and is how a copy of it is found.
    """
    standings = {profile: standing_of(profile, scope) for profile in exemplars}
    scripts, by_script = [each.script for each in scope.populations] if scope else [], dict[int, list[Profile]]()
    for profile, standing in standings.items():
        by_script.setdefault(scripts.index(standing.script) if standing.script else NO_SCRIPT, []).append(profile)
    for script, profiles in by_script.items():
        for group in [profiles, *([each] for each in profiles if len(profiles) > 1)]:
            pooled, oddness = together(group, standings)
            step = float(np.abs(pooled.vector[:-1]).max()) / 127 + 1e-12
            yield (
                (pooled.vector[:-1] / step).round().astype(np.int8),
                (step, pooled.vector[-1], pooled.amount, oddness, writer, script),
            )


def rough_scores(codes: np.ndarray, figures: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """(entries, vectors): `pooling.scores_of`, to within about a thousandth."""
    products = codes.astype(np.float32) @ vectors[:, :-1].T
    return np.asarray(products * figures["step"][:, None] - figures["offset"][:, None] - vectors[:, -1])


def best_first(scores: np.ndarray, figures: np.ndarray, questioned: Profile, scope: Scope | None) -> np.ndarray:
    """The closest entries, in the order that `field_of` would give them."""
    lengths, chosen = np.log2(np.clip(figures["amount"], 1, 60)).astype(np.int8), [np.zeros(0, int)]
    for length in np.flatnonzero(np.bincount(lengths)):
        alike = np.flatnonzero(lengths == length)
        chosen.append(alike[np.argpartition(-scores[alike], min(BY_SCORE, len(alike) - 1))[: BY_SCORE + 1]])
    entries = np.concatenate(chosen)
    order, figures = scores[entries].astype(float), figures[entries]
    if scope:
        standing, usual = standing_of(questioned, scope), scope.nearest_calibration(questioned.suitability)
        for script in np.unique(figures["script"]).tolist():
            own, validated = figures["script"] == script, standing.script and script != NO_SCRIPT
            calibration = (
                validated and scope.between(standing.script or "", scope.populations[script].script)
            ) or usual
            shared = np.minimum(figures["oddness"][own], standing.oddness)
            order[own] = calibration.unbounded(order[own], questioned.amount, figures["amount"][own], shared)
    return np.asarray(entries[np.argsort(-order, kind="stable")])


def sample_of(scores: np.ndarray, figures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For `Rest`."""
    spread = slice(None, None, max(1, len(scores) // SAMPLE))
    return scores[spread].astype(float), figures["amount"][spread].astype(float)
