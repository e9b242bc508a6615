"""Comparing every document of a series with every other, and grouping them by hand, conservatively."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from ..engine.description import Profile
from ..engine.fingerprint import are_duplicates
from ..engine.scope import Scope
from . import result_warnings
from .background import Exemplars, backgrounds_of
from .duplicates import duplicate_pairs
from .gallery import Gallery
from .outcome import surplus_over_threshold
from .pasting import as_pasted, is_pasted_from
from .results import ResultWarning, SeriesComparison, WarningKind
from .writing import Writing, writings_of

MIN_PAIR_LOG10_LR = 0.5
"""No two documents share a group unless their own log10 ratio is at least this."""
SHORT_PAGE = 30
"""The amount of writing, in average words, at which the scores of two scripts are brought to one scale."""


def link(
    profiles: Mapping[str, Profile | None], scope: Scope | None, background: Exemplars | None = None
) -> SeriesComparison:
    """Compare every document with every other, and group those that probably have the same writer.

    The documents are given by key. Each pair gets the likelihood ratio that it would get with a single suspect.
    """
    keys, backgrounds = tuple(profiles), backgrounds_of(background or {}, scope)
    places = [index for index, profile in enumerate(profiles.values()) if profile is not None]
    written, writings = list(filter(None, profiles.values())), writings_of(profiles, scope)
    vectors = np.array([profile.vector for profile in written])
    writings = [
        as_pasted(writing) if is_pasted_from(profile, written, vectors) else writing
        for profile, writing in zip(written, writings, strict=True)
    ]
    gallery, (scores, log10_lrs, surplus) = (
        Gallery(writings, scope, backgrounds),
        np.zeros((3, len(places), len(places))),
    )
    copies = list(duplicate_pairs(written))
    fullest_copy = _fullest_copies(written, copies)
    for row, writing in enumerate(writings):
        found = gallery.compare(writing)
        scores[row], log10_lrs[row] = found.scores, found.log10_lrs
        surplus[row] = surplus_over_threshold(found, len(set(fullest_copy)) - 1)
    counted = np.unique(fullest_copy)
    linked = _groups(*(each[np.ix_(counted, counted)] for each in (log10_lrs, surplus)))
    groups = [[places[i] for i in np.flatnonzero(np.isin(fullest_copy, counted[group]))] for group in linked]
    groups += [[index] for index, key in enumerate(keys) if profiles[key] is None]
    _to_one_scale(scores, writings, scope)
    np.fill_diagonal(scores, 1)
    np.fill_diagonal(log10_lrs, np.nan)
    warnings = list(_warnings(profiles, writings, scope))
    for first, second in copies:
        for matrix in (scores, log10_lrs):
            matrix[first, second] = matrix[second, first] = np.nan
        message = "These documents are copies of the same writing, and count as one."
        warnings.append(
            ResultWarning(WarningKind.DUPLICATE, message, None, (keys[places[first]], keys[places[second]]))
        )
    warnings += result_warnings.about_background(background or {}, backgrounds)
    for each in writings:
        warnings += result_warnings.about_look_alikes(each, backgrounds, "this document", each.documents)
    all_scores, all_log10_lrs = np.full((2, len(keys), len(keys)), np.nan)
    all_scores[np.ix_(places, places)], all_log10_lrs[np.ix_(places, places)] = np.clip(scores, -1, 1), log10_lrs
    return SeriesComparison(keys, all_scores, all_log10_lrs, tuple(sorted(map(tuple, groups))), tuple(warnings))


def _fullest_copies(profiles: Sequence[Profile], copies: Sequence[tuple[int, int]]) -> np.ndarray:
    """Return for each document the index of the fullest document that it is a copy of, which may be itself."""
    fullest = np.arange(len(profiles))
    for pair in sorted(copies, key=lambda pair: -max(profiles[index].amount for index in pair)):
        smaller, larger = sorted(pair, key=lambda index: (profiles[index].amount, -index))
        original = profiles[fullest[larger]]
        if fullest[smaller] == smaller and are_duplicates(original.fingerprint, profiles[smaller].fingerprint):
            fullest[smaller] = fullest[larger]
    return fullest


def _to_one_scale(scores: np.ndarray, writings: Sequence[Writing], scope: Scope | None) -> None:
    """Stretch the scores between two scripts in place, so that they read like those within one. A hand scores lower."""
    for calibration in (each for each in scope.calibrations if len(set(each.scripts)) == 2) if scope else ():
        assert scope
        rows, columns = (
            np.flatnonzero([each.check.script == name for each in writings]) for name in calibration.scripts
        )
        (low, high), (usual_low, usual_high) = (
            each.histogram(SHORT_PAGE).means for each in (calibration, scope.within(calibration.scripts[0]))
        )
        scores[np.ix_(rows, columns)] = usual_low + (scores[np.ix_(rows, columns)] - low) * (usual_high - usual_low) / (
            high - low
        )
        scores[np.ix_(columns, rows)] = scores[np.ix_(rows, columns)].T


def _warnings(
    profiles: Mapping[str, Profile | None], writings: Sequence[Writing], scope: Scope | None
) -> Iterator[ResultWarning]:
    for key, profile in profiles.items():
        if profile is None:
            yield ResultWarning(WarningKind.NO_HANDWRITING, "No handwriting was found in this document.", None, (key,))
        else:
            yield from result_warnings.about_document(profile, None, (key,))
    by_script: dict[str, list[str]] = {}
    for writing in writings:
        yield from result_warnings.about_reliability(writing, "This document", None, writing.documents)
        if not (reason := writing.reason):
            by_script.setdefault(writing.check.script, []).extend(writing.documents)
        elif reason.kind:
            message = (
                f"This document {reason.fault}, so it is not grouped with any other document, and its scores may "
                "be misleading."
            )
            yield ResultWarning(reason.kind, f"{message} {reason.remedy}", None, writing.documents)
    for fewer, more in combinations(sorted(by_script, key=lambda script: len(by_script[script])), 2):
        if scope and not scope.between(fewer, more):
            message = (
                f"Comparing {fewer} script with {more} script has not been validated, so documents in these two "
                "scripts are never grouped as the work of one writer."
            )
            yield ResultWarning(WarningKind.TWO_SCRIPTS, message, None, tuple(by_script[fewer]))


def _groups(log10_lrs: np.ndarray, surplus: np.ndarray) -> list[list[int]]:
    """Join the strongest links first, and never chain: every pair must support its group, and on average strongly.

    The threshold is that of a lead among all the other documents, so a false link is as rare as a false lead.
    """
    members = {index: [index] for index in range(len(log10_lrs))}
    group = np.arange(len(log10_lrs))
    first, second = np.nonzero(np.triu(surplus >= 0, 1))
    for pair in np.argsort(-surplus[first, second], kind="stable"):
        a, b = int(group[first[pair]]), int(group[second[pair]])
        between = np.ix_(members[a], members[b])
        if a != b and log10_lrs[between].min() >= MIN_PAIR_LOG10_LR and surplus[between].mean() >= 0:
            group[members[b]] = a
            members[a] += members.pop(b)
    return list(members.values())
