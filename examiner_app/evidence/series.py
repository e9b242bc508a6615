"""Grouping a series of documents by hand, conservatively."""

from collections.abc import Mapping

import numpy as np

from ..engine.card import Calibration
from ..engine.description import Profile
from ..engine.pooling import scores_of
from .cautions import two_hands
from .duplicates import duplicate_pairs
from .outcome import least_words
from .results import Caution, CautionKind, Series

DOUBT = 0.5
"""No two documents share a group unless their own log10 ratio is at least this."""
MOST_CROWDING = 1.0
"""A document may resemble much of the series because one hand wrote it all, so the bar rises tenfold at most."""


def link(profiles: Mapping[str, Profile | None], calibration: Calibration | None) -> Series:
    keys = tuple(profiles)
    written = {index: profile for index, profile in enumerate(profiles.values()) if profile is not None}
    places, found = list(written), list(written.values())
    warnings = [
        Caution(CautionKind.NO_HANDWRITING, "No handwriting was found in this document.", None, (key,))
        for index, key in enumerate(keys)
        if index not in written
    ]
    scores = np.full((len(keys), len(keys)), np.nan)
    groups = [[index] for index in range(len(keys)) if index not in written]
    if found:
        vectors = np.array([profile.vector for profile in found], float)
        similar = np.clip(scores_of(vectors, vectors), -1, 1)
        np.fill_diagonal(similar, 1)
        original = np.arange(len(found))
        for first, second in duplicate_pairs(found, calibration):
            original[original == original[second]] = original[first]
            message = "These documents are copies of the same writing, and count as one."
            warnings.append(Caution(CautionKind.DUPLICATE, message, None, (keys[places[first]], keys[places[second]])))
        copies = [np.flatnonzero(original == label) for label in np.unique(original)]
        fullest = np.array([max(same, key=lambda index: found[index].amount) for same in copies])
        amounts = np.array([found[index].amount for index in fullest])
        for group in _groups(similar[np.ix_(fullest, fullest)], amounts, calibration):
            groups.append(sorted(places[index] for member in group for index in copies[member]))
        similar[(original[:, None] == original) & ~np.eye(len(found), dtype=bool)] = np.nan
        scores[np.ix_(places, places)] = similar
        for index, profile in written.items():
            warnings += two_hands(profile, calibration, None, (keys[index],))
    return Series(keys, scores, tuple(sorted(map(tuple, groups))), tuple(warnings))


def _crowding(strengths: np.ndarray, amounts: np.ndarray, calibration: Calibration) -> np.ndarray:
    """How much more each document resembles a quarter of the series than strangers would, as with a shared script."""
    excess = np.zeros(len(amounts))
    for index, amount in enumerate(amounts):
        others = np.delete(strengths[index], index)
        if len(others := others[np.isfinite(others)]) >= 8:
            mean, deviation = calibration.spread(amount, other := float(np.median(amounts)), same=False)
            excess[index] = np.quantile(others, 0.75) - calibration.unbounded(mean + 0.67 * deviation, amount, other)
    return np.asarray(np.clip(excess, 0, MOST_CROWDING))


def _groups(scores: np.ndarray, amounts: np.ndarray, calibration: Calibration | None) -> list[list[int]]:
    """Join the strongest links first, and never chain: every pair in a group must support it, and on average strongly.

    The threshold is that of a lead among all the other documents, so a false link is as rare as a false lead.
    """
    members = {index: [index] for index in range(len(scores))}
    if calibration is None:
        return list(members.values())
    strengths = np.array(
        [calibration.unbounded(row, amount, amounts) for row, amount in zip(scores, amounts, strict=True)]
    )
    short = amounts < least_words(calibration)
    strengths[short], strengths[:, short] = -np.inf, -np.inf
    surplus = strengths - calibration.threshold(len(scores) - 1, np.minimum.outer(amounts, amounts))
    crowding = _crowding(strengths, amounts, calibration)
    surplus -= np.maximum.outer(crowding, crowding)
    group = np.arange(len(scores))
    first, second = np.nonzero(np.triu(surplus >= 0, 1))
    for pair in np.argsort(-strengths[first, second], kind="stable"):
        a, b = int(group[first[pair]]), int(group[second[pair]])
        between = np.ix_(members[a], members[b])
        if a != b and strengths[between].min() >= DOUBT and surplus[between].mean() >= 0:
            group[members[b]] = a
            members[a] += members.pop(b)
    return list(members.values())
