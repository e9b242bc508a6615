"""Chooses which of the signatures in a person's documents serve as references, and warns of doubtful ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ..evidence.results import ResultWarning, WarningKind
from .card import SignatureCalibration
from .copy_detection import MIN_TRACING_REFERENCES, AffineFit, find_copies
from .signer import KnownSigner
from .similarity import ReferenceSet, measure_similarity
from .specimen import SignatureSpecimen

Detections = Sequence[SignatureSpecimen]
"""The possible signatures that were detected in one document, the most prominent first."""

SAME_NAME_SCORE = 0.5
"""The score from which two signatures are taken to be of the same name. 95% of other names score lower."""
OUTLIER_LOG10_LR = -1.6
"""A reference is an outlier if its unclamped log10 ratio against the person's other references is below this."""
DUPLICATE_COSINE = 0.88
"""Two references are tested for being copies only if their whole-image vectors have a larger cosine than this."""
RECOMMENDED_REFERENCES = 6
"""Fewer references than this say little about how a person's signature varies."""
SHORTLIST_SIZE = 16
"""The number of signatures that are shortlisted by a cheap measure before a costly comparison."""
CHECK_CHOICE = "There are several possible signatures here. Check on the Sheet tab which of them were used."
NOTHING_FOUND = "No signature was found."


def best_score(specimen: SignatureSpecimen, others: Iterable[SignatureSpecimen]) -> float:
    """Return a signature's highest similarity score against any of the other signatures given."""
    known = sorted((each.features for each in others), key=lambda each: -float(each.whole @ specimen.features.whole))
    return float(measure_similarity(specimen.features, known[:SHORTLIST_SIZE]).scores.max()) if known else 0.0


def select_references(
    writer: str, documents: Mapping[str, Detections], warnings: list[ResultWarning]
) -> Iterator[SignatureSpecimen]:
    """Yield the signatures found in a writer's known documents that are to serve as that writer's known signatures.

    If a document has several, those that resemble the writer's signatures in the other documents are chosen, and always
    at least the best match. On a cheque this is typically one signature, and on a specimen sheet all of them. A warning
    is appended to `warnings` if a document has no signature or the choice is uncertain.
    """
    for key, found in documents.items():
        if not found:
            warnings.append(ResultWarning(WarningKind.NO_SIGNATURE, NOTHING_FOUND, writer, (key,)))
        elif len(found) == 1:
            yield found[0]
        else:
            others = [own for name, own in documents.items() if name != key and own]
            patterns = [own[0] for own in others if len(own) == 1] or [own[0] for own in others] or found[:1]
            scores = [best_score(each, patterns) for each in found]
            threshold = min(SAME_NAME_SCORE, max(scores))
            taken = [each for each, score in zip(found, scores, strict=True) if score >= threshold]
            if max(scores) < SAME_NAME_SCORE or len(taken) > 1 or not others:
                warnings.append(ResultWarning(WarningKind.SEVERAL_SIGNATURES, CHECK_CHOICE, writer, (key,)))
            yield from taken


def usable_references(
    writer: str, chosen: Sequence[SignatureSpecimen], warnings: list[ResultWarning]
) -> list[SignatureSpecimen]:
    """Return those of a writer's `chosen` known signatures that can be used in a comparison.

    A signature is left out if it has a defect or is a copy of an earlier one. For each signature that is left out, a
    warning is appended to `warnings`.
    """
    usable: list[SignatureSpecimen] = []
    for specimen in chosen:
        alike = [each for each in usable if each.features.whole @ specimen.features.whole > DUPLICATE_COSINE]
        if obstacle := specimen.obstacle:
            message = f"This known signature {obstacle.fault}, so it was not used. {obstacle.remedy}"
            warnings.append(ResultWarning(obstacle.kind, message, writer, (specimen.document,)))
        elif same := next(copies_of(specimen, dict.fromkeys(alike)), None):
            message = "These known signatures are copies of one signature, which is counted only once."
            documents = same[0].document, specimen.document
            warnings.append(ResultWarning(WarningKind.DUPLICATE, message, writer, documents))
        else:
            usable.append(specimen)
    return usable


def reference_warnings(known: KnownSigner) -> Iterator[ResultWarning]:
    """Yield a warning if a person has few references, and one for each reference that is unlike the others."""
    count, calibration = len(known.specimens), known.model.card.calibration
    if 0 < count < RECOMMENDED_REFERENCES:
        message = f"There are too few known signatures ({count}) to show how much this person's signature varies."
        message += f" At least {RECOMMENDED_REFERENCES} are recommended."
        yield ResultWarning(WarningKind.FEW_REFERENCES, message, known.writer)
    if calibration is None or count < 2:
        return
    ratios = leave_one_out_ratios(known.references, calibration)
    odd = [each.document for each, ratio in zip(known.specimens, ratios, strict=True) if ratio < OUTLIER_LOG10_LR]
    advice = "Check who signed, when, and under what conditions."
    if odd and count == 2:
        both = tuple(each.document for each in known.specimens)
        message = f"The two known signatures are unlike each other. {advice}"
        yield ResultWarning(WarningKind.ODD_REFERENCE, message, known.writer, both)
        return
    for key in odd:
        message = f"This known signature is unlike the others. {advice}"
        yield ResultWarning(WarningKind.ODD_REFERENCE, message, known.writer, (key,))


def leave_one_out_ratios(references: ReferenceSet, calibration: SignatureCalibration) -> Iterator[float]:
    """Yield the unclamped log10 likelihood ratio of each of a person's known signatures against the remaining ones."""
    for index, features in enumerate(references.features):
        rest = references.others_than(index)
        others = references.some(rest)
        terms = others.terms(features, references.among[index].of(rest))
        yield calibration.unbounded(terms, len(rest), others.is_bilevel(features))


def copies_of(
    specimen: SignatureSpecimen, owners: Mapping[SignatureSpecimen, str | None]
) -> Iterator[tuple[SignatureSpecimen, AffineFit]]:
    """Yield each signature that coincides so exactly with `specimen` that one may be a copy, with the affine fit.

    `owners` maps each signature to check to the id of its signer, or to None. If there are many, only those most like
    `specimen` in their network features or in their distribution of ink are checked.
    """
    others, groups = list(owners), dict[str | None, list[SignatureSpecimen]]()
    if len(others) > 2 * SHORTLIST_SIZE:
        by_looks = np.argsort(np.array([each.features.whole for each in others]) @ -specimen.features.whole)
        by_spread = np.argsort(np.abs([each.centre_line.radii for each in others] - specimen.centre_line.radii).sum(1))
        others = [others[index] for index in sorted({*by_looks[:SHORTLIST_SIZE], *by_spread[:SHORTLIST_SIZE]})]
    counts = Counter(owners[each] for each in others)
    for each in others:
        groups.setdefault(owners[each] if counts[owners[each]] >= MIN_TRACING_REFERENCES else None, []).append(each)
    for owner, own in groups.items():
        found = find_copies(specimen.centre_line, [each.centre_line for each in own], one_signer=owner is not None)
        yield from ((own[index], fit) for index, fit in found.items())
