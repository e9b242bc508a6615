"""Grouping a series of documents by hand, conservatively."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from ..engine.calibration import Calibration
from ..engine.description import Profile
from ..engine.pooling import scores_of
from ..engine.scope import Scope
from .cautions import about_document
from .duplicates import duplicate_pairs
from .field import LEAST_WORDS, least_words
from .guard import Standing, standing_of
from .results import Caution, CautionKind, Series

DOUBT = 0.5
"""No two documents share a group unless their own log10 ratio is at least this."""
SHORT_PAGE = 30
"""In average words."""
MOST_CROWDING = 1.0
"""A document may resemble much of the series because one hand wrote it all, so the bar rises tenfold at most."""


def link(profiles: Mapping[str, Profile | None], scope: Scope | None, background: object = None) -> Series:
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
        for first, second in duplicate_pairs(found, scope):
            original[original == original[second]] = original[first]
            message = "These documents are copies of the same writing, and count as one."
            warnings.append(Caution(CautionKind.DUPLICATE, message, None, (keys[places[first]], keys[places[second]])))
        copies = [np.flatnonzero(original == label) for label in np.unique(original)]
        fullest = np.array([max(same, key=lambda index: found[index].amount) for same in copies])
        standings = [standing_of(profile, scope) for profile in found]
        counted = [found[index] for index in fullest], [standings[index] for index in fullest]
        for group in _groups(*_weighed(similar[np.ix_(fullest, fullest)], *counted, scope)):
            groups.append(sorted(places[index] for member in group for index in copies[member]))
        _to_one_scale(similar, standings, scope)
        similar[(original[:, None] == original) & ~np.eye(len(found), dtype=bool)] = np.nan
        scores[np.ix_(places, places)] = similar
        warnings += _warnings([keys[place] for place in places], found, standings, scope)
    return Series(keys, scores, tuple(sorted(map(tuple, groups))), tuple(warnings))


def _to_one_scale(scores: np.ndarray, standings: Sequence[Standing], scope: Scope | None) -> None:
    """A hand scores lower across two scripts. Such scores are stretched so that they read like those within one."""
    if scope is None:
        return
    scripts = [each.population and each.population.script for each in standings]
    for calibration in (each for each in scope.calibrations if len(set(each.scripts)) == 2):
        rows, columns = (np.flatnonzero([each == script for each in scripts]) for script in calibration.scripts)
        (low, high), (usual_low, usual_high) = (
            [each.spread(SHORT_PAGE, SHORT_PAGE, same=same)[0] for same in (False, True)]
            for each in (calibration, scope.general)
        )
        stretched = usual_low + (scores[np.ix_(rows, columns)] - low) * (usual_high - usual_low) / (high - low)
        scores[np.ix_(rows, columns)] = np.clip(stretched, -1, 1)
        scores[np.ix_(columns, rows)] = scores[np.ix_(rows, columns)].T


def _warnings(
    keys: Sequence[str], profiles: Sequence[Profile], standings: Sequence[Standing], scope: Scope | None
) -> Iterator[Caution]:
    by_script: dict[str, list[str]] = {}
    for key, profile, standing in zip(keys, profiles, standings, strict=True):
        yield from about_document(profile, None, (key,))
        if standing.script:
            by_script.setdefault(standing.script, []).append(key)
        elif (obstacle := standing.obstacle) and profile.amount >= LEAST_WORDS:
            message = f"This document {obstacle.fault}, so it joins no group, and its scores may mislead."
            yield Caution(obstacle.kind, f"{message} {obstacle.remedy}", None, (key,))
    for fewer, more in combinations(sorted(by_script, key=lambda script: len(by_script[script])), 2):
        if scope and not scope.between(fewer, more):
            message = f"Comparing {fewer} script with {more} was not validated, so no group holds both."
            yield Caution(CautionKind.TWO_SCRIPTS, message, None, tuple(by_script[fewer]))


def _weighed(
    scores: np.ndarray, profiles: Sequence[Profile], standings: Sequence[Standing], scope: Scope | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's unbounded log10 ratio, and its surplus over the bar for a link. Unvalidated pairs have -inf.

    The bar is that of a lead among all the other documents, so a false link is as rare as a false lead.
    """
    log10_lrs, surplus = np.full((2, *scores.shape), -np.inf)
    amounts, crowding = np.array([profile.amount for profile in profiles]), np.zeros(len(scores))
    oddness = np.array([standing.oddness for standing in standings])
    for calibration in scope.calibrations if scope else ():
        rows, columns = (
            np.flatnonzero([each.script == script for each in standings] & (amounts >= least_words(calibration)))
            for script in calibration.scripts
        )
        for row in rows:
            shared = np.minimum(oddness[row], oddness[columns])
            own = calibration.unbounded(scores[row, columns], amounts[row], amounts[columns], shared)
            bar = calibration.threshold(len(scores) - 1, np.minimum(amounts[row], amounts[columns]))
            log10_lrs[row, columns] = log10_lrs[columns, row] = own
            surplus[row, columns] = surplus[columns, row] = own - bar
        if len(set(calibration.scripts)) == 1:
            crowding[rows] = _crowding(log10_lrs[np.ix_(rows, rows)], amounts[rows], calibration)
    return log10_lrs, surplus - np.maximum.outer(crowding, crowding)


def _crowding(log10_lrs: np.ndarray, amounts: np.ndarray, calibration: Calibration) -> np.ndarray:
    """How much more each document resembles a quarter of the series than strangers would, as with a shared school."""
    excess = np.zeros(len(amounts))
    for index, amount in enumerate(amounts):
        if len(others := np.delete(log10_lrs[index], index)) >= 8:
            mean, deviation = calibration.spread(amount, other := float(np.median(amounts)), same=False)
            excess[index] = np.quantile(others, 0.75) - calibration.unbounded(mean + 0.67 * deviation, amount, other)
    return np.asarray(np.clip(excess, 0, MOST_CROWDING))


def _groups(log10_lrs: np.ndarray, surplus: np.ndarray) -> list[list[int]]:
    """Join the strongest links first, and never chain: every pair must support its group, on average strongly."""
    members = {index: [index] for index in range(len(log10_lrs))}
    group = np.arange(len(log10_lrs))
    first, second = np.nonzero(np.triu(surplus >= 0, 1))
    for pair in np.argsort(-log10_lrs[first, second], kind="stable"):
        a, b = int(group[first[pair]]), int(group[second[pair]])
        between = np.ix_(members[a], members[b])
        if a != b and log10_lrs[between].min() >= DOUBT and surplus[between].mean() >= 0:
            group[members[b]] = a
            members[a] += members.pop(b)
    return list(members.values())
