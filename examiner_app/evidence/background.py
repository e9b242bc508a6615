"""Background writers: people who learned to write as the suspects did, and who become the reference population.

Whatever they have in common, and whatever they differ in, is projected out of both sides of a comparison. What is left
is the likeness that their background does not explain.
"""

from collections.abc import Mapping

import numpy as np

from ..engine.description import Profile
from ..engine.scope import Scope
from .writing import Writing, pool, writings_of

MIN_WRITERS, ADVISED_WRITERS = 5, 10
MAX_WRITERS = 60
"""More would take away too much of every hand. Of a larger group, those with the most writing are used."""
LOOK_ALIKE = 0.33
"""A background writer whose score lies this far above the others' may be the document's own writer."""
MAX_SHARED_LIKENESS = 0.25
"""The most likeness to the background that earns credit. No population that was measured shares more."""
RIDGE = 0.02
"""Keeps the projection stable when two background writers are almost the same."""
Exemplars = Mapping[str, Mapping[str, Profile | None]]
"""Profiles by writer and then by document. A profile is None for a document that holds no handwriting."""


class Background:
    """A reference sample of writers who use one script and learned to write in the same way as the suspects.

    Features that are common among these writers count for less in similarity scores.
    """

    def __init__(self, writers: Mapping[str, Writing]) -> None:
        self.writers = sorted(writers, key=lambda writer: -writers[writer].amount)[:MAX_WRITERS]
        self._writings = {writer: writers[writer] for writer in self.writers}
        self._vectors = np.array([each.vector for each in self._writings.values()])
        self._gram = self._vectors @ self._vectors.T + RIDGE * np.eye(len(self.writers))

    def scores(self, vector: np.ndarray) -> np.ndarray:
        """Return the score of a document against each background writer."""
        return np.asarray(self._vectors @ vector)

    def look_alikes(self, vector: np.ndarray) -> np.ndarray:
        """Return a mask of the background writers who match this document far better than the others do."""
        scores = self.scores(vector)
        return np.asarray(scores > np.median(scores) + LOOK_ALIKE)

    def held_out_scores(self, vector: np.ndarray) -> tuple[float, ...]:
        """Return the score of a document against each background writer, as if that writer were a suspect.

        For each score, the other background writers serve as the background, so that it is comparable with a suspect's.
        """
        scores = []
        for writer, writing in self._writings.items():
            others = Background({key: each for key, each in self._writings.items() if key != writer})
            scores.append(float(others.remove_from(vector)[0] @ others.remove_from(writing.vector)[0]))
        return tuple(scores)

    def remove_from(self, vector: np.ndarray) -> tuple[np.ndarray, float]:
        """Project the background writers' embeddings out of a document's embedding, and restore its norm.

        Return the new embedding, and the document's median score against those writers, clipped. A writer who matches
        the document unusually well is not projected out, in case the true writer was included by mistake.
        """
        scores, used = self.scores(vector), ~self.look_alikes(vector)
        rest = vector - np.linalg.solve(self._gram[np.ix_(used, used)], scores[used]) @ self._vectors[used]
        rest *= np.linalg.norm(vector) / (np.linalg.norm(rest) + 1e-9)
        return rest.astype(np.float32), float(np.clip(np.median(scores), 0, MAX_SHARED_LIKENESS))


def backgrounds_of(writers: Exemplars, scope: Scope | None) -> dict[str, Background]:
    """Group the background (reference) writers by script, for scripts with at least `MIN_WRITERS` usable writers."""
    by_script: dict[str, dict[str, Writing]] = {}
    for writer, profiles in writers.items():
        usable = [each for each in writings_of(profiles, scope) if not each.check.reason]
        for script in {each.check.script for each in usable}:
            if not (writing := pool([each for each in usable if each.check.script == script])).reason:
                by_script.setdefault(script, {})[writer] = writing
    return {script: Background(own) for script, own in by_script.items() if len(own) >= MIN_WRITERS}
