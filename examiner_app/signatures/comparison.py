"""Compares questioned signatures with each person's known signatures, which are called references."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from ..evidence.results import ResultWarning, WarningKind
from ..text import counted
from .card import SignatureCalibration
from .copy_detection import MIN_TRACING_REFERENCES, AffineFit, find_copies
from .model import SignatureModel
from .results import SignatureComparison, SignerCandidate, SuspectedCopy
from .scope import (
    CROSSED_WARNING_FRACTION,
    DEGRADATION_MARGINS,
    DEGRADED_FLOOR,
    DEGRADED_WARNING,
    WITHHELD_FOR_EXCESS_STROKES,
    has_excess_strokes,
)
from .similarity import ReferenceSet, measure_similarity
from .specimen import SignatureSpecimen

Detections = Sequence[SignatureSpecimen]
"""The possible signatures that were detected in one document, the most prominent first."""

SAME_NAME_SCORE = 0.5
"""The score from which two signatures are taken to be of the same name. 95% of other names score lower."""
CLEAR_SAME_NAME_SCORE = 0.58
"""The stricter score from which a second signature on a questioned page is compared too."""
DEFAULT_CHOICE_BONUS = 0.04
"""A score bonus for the most prominent detection on a page, and for the orientation in which it was scanned."""
OUTLIER_LOG10_LR = -1.6
"""A reference is an outlier if its unclamped log10 ratio against the person's other references is below this."""
DUPLICATE_COSINE = 0.88
"""Two references are tested for being copies only if their whole-image vectors have a larger cosine than this."""
RECOMMENDED_REFERENCES = 6
"""Fewer references than this say little about how a person's signature varies."""
DETAILED_CANDIDATES = 12
"""The number of top candidates for which the references and the differences are recorded."""
SHORTLIST_SIZE = 16
"""The number of signatures that are shortlisted by a cheap measure before a costly comparison."""
COPY_WARNING = (
    "The questioned signature matches this one more exactly than two separately written signatures do. One was pasted "
    "or traced from the other, both were copied from a third, or the same signature was scanned twice."
)
NOTHING_FOUND = "No signature was found."
UNCALIBRATED = "This model is not calibrated, so it gives no ratio."
NO_REFERENCE = "There is no usable known signature of this person."
WITHHELD_AS_COPY = (
    "The questioned signature seems to be a copy of another signature, or the original of a copy. Its similarity to "
    "the known signatures therefore does not show who signed the document."
)
CROSSED_WARNING = (
    "Print or a stamp crosses much of the questioned signature. Removing it can leave gaps and fragments, which can "
    "lower the ratio."
)


@dataclass(frozen=True, eq=False)
class _KnownSigner:
    """One person's references."""

    writer: str
    specimens: list[SignatureSpecimen]
    """The references that are used: those without a defect, with copies counted once."""

    @cached_property
    def references(self) -> ReferenceSet:
        return ReferenceSet.of([each.features for each in self.specimens])

    def is_clearer_than(self, specimen: SignatureSpecimen) -> bool:
        """Return whether the specimen is a clearly poorer copy than every reference."""
        worst = np.max([each.degradation for each in self.specimens], 0)
        return bool((specimen.degradation > worst + DEGRADATION_MARGINS).any())


def _best_score(specimen: SignatureSpecimen, others: Iterable[SignatureSpecimen]) -> float:
    """Return the specimen's score against the most similar of the others."""
    known = sorted((each.features for each in others), key=lambda each: -float(each.whole @ specimen.features.whole))
    return float(measure_similarity(specimen.features, known[:SHORTLIST_SIZE]).scores.max()) if known else 0.0


class KnownSignatures:
    """Every known signer's references, ready to be compared. It is safe to use from several threads."""

    def __init__(self, model: SignatureModel, signers: Mapping[str, Mapping[str, Detections]]) -> None:
        """`signers` maps each person's key to their documents' keys, and those to what was detected there."""
        self._model, self._signers = model, list[_KnownSigner]()
        self._owners: dict[SignatureSpecimen, str] = {}
        self.warnings: list[ResultWarning] = []
        """The warnings about the references themselves."""
        for writer, documents in signers.items():
            chosen = list(self._select_references(writer, documents))
            self._owners |= dict.fromkeys(chosen, writer)
            self._signers.append(known := _KnownSigner(writer, self._usable_references(writer, chosen)))
            self.warnings += self._reference_warnings(known)

    def _select_references(self, writer: str, documents: Mapping[str, Detections]) -> Iterator[SignatureSpecimen]:
        """Yield each document's signatures. Of several, only those that resemble the person's others are used.

        On a cheque that is one signature, and on a sheet of specimens it is all of them.
        """
        for key, found in documents.items():
            if not found:
                self.warnings.append(ResultWarning(WarningKind.NO_SIGNATURE, NOTHING_FOUND, writer, (key,)))
            elif len(found) == 1:
                yield found[0]
            else:
                others = [own for name, own in documents.items() if name != key and own]
                patterns = [own[0] for own in others if len(own) == 1] or [own[0] for own in others] or found[:1]
                scores = [_best_score(each, patterns) for each in found]
                threshold = min(SAME_NAME_SCORE, max(scores))
                taken = [each for each, score in zip(found, scores, strict=True) if score >= threshold]
                message = f"The program found {len(found)} possible signatures in this document, and used {len(taken)}."
                message += " Check its choice."
                self.warnings.append(ResultWarning(WarningKind.SEVERAL_SIGNATURES, message, writer, (key,)))
                yield from taken

    def _usable_references(self, writer: str, chosen: Sequence[SignatureSpecimen]) -> list[SignatureSpecimen]:
        """Return the references without those that have a defect, and with copies counted once."""
        usable: list[SignatureSpecimen] = []
        for specimen in chosen:
            alike = [each for each in usable if each.features.whole @ specimen.features.whole > DUPLICATE_COSINE]
            if obstacle := specimen.obstacle:
                message = f"This known signature {obstacle.fault}, so it was not used. {obstacle.remedy}"
                self.warnings.append(ResultWarning(obstacle.kind, message, writer, (specimen.document,)))
            elif same := next(_copies_of(specimen, dict.fromkeys(alike)), None):
                message = "These known signatures are copies of one signature, which is counted only once."
                documents = same[0].document, specimen.document
                self.warnings.append(ResultWarning(WarningKind.DUPLICATE, message, writer, documents))
            else:
                usable.append(specimen)
        return usable

    def _reference_warnings(self, known: _KnownSigner) -> Iterator[ResultWarning]:
        count, calibration = len(known.specimens), self._model.card.calibration
        if 0 < count < RECOMMENDED_REFERENCES:
            message = f"{counted(count, 'known signature')} cannot show how much this person's signature varies."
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

    def pick(self, found: Detections) -> list[SignatureSpecimen]:
        """Choose which of a questioned document's detections to compare.

        Returns the one most similar to any reference, followed by any others that clearly resemble a reference. If the
        best resembles one only when it is rotated, it was scanned sideways or upside down, and is returned upright.
        """
        if not found or not self._owners:
            return list(found[:1])
        scores = {each: _best_score(each, self._owners) for each in found}
        best = max(found, key=lambda each: scores[each] + DEFAULT_CHOICE_BONUS * (each is found[0]))
        if scores[best] < SAME_NAME_SCORE + DEFAULT_CHOICE_BONUS:
            turned = [
                SignatureSpecimen.of(best.document, best.signature, self._model, quarters) for quarters in (1, 2, 3)
            ]
            upright = max(turned, key=lambda each: _best_score(each, self._owners))
            was_turned = _best_score(upright, self._owners) > CLEAR_SAME_NAME_SCORE + DEFAULT_CHOICE_BONUS
            return [upright if was_turned else best]
        return [best, *(each for each in found if each is not best and scores[each] > CLEAR_SAME_NAME_SCORE)]

    def compare(
        self, specimen: SignatureSpecimen | None, questioned: Iterable[SignatureSpecimen] = ()
    ) -> SignatureComparison:
        """Compare a questioned signature with every known signer. `specimen` is None if none was found.

        `questioned` holds the other questioned signatures, because this one might be a copy of one of them.
        """
        if specimen is None:
            message = f"{NOTHING_FOUND} If the document has one, draw around it."
            return SignatureComparison(None, warnings=(ResultWarning(WarningKind.NO_SIGNATURE, message),))
        width, copies, warnings = specimen.signature.strokes.mask.shape[1], [], []
        for other, fit in _copies_of(
            specimen, self._owners | {each: None for each in questioned if each is not specimen}
        ):
            writer = self._owners.get(other)
            figures = (round(fit.misfit / width, 5), round(fit.scale, 3), round(fit.turn, 1))
            copies.append(SuspectedCopy(other.measured(), writer, *figures))
            warnings.append(ResultWarning(WarningKind.COPIED, COPY_WARNING, writer, (other.document,)))
        withheld = WITHHELD_AS_COPY if copies else "" if self._model.card.calibration else UNCALIBRATED
        if obstacle := specimen.obstacle:
            sentence = f"The questioned signature {obstacle.fault}, so no ratio can be given."
            warnings.append(ResultWarning(obstacle.kind, f"{sentence} {obstacle.remedy}"))
            withheld = WITHHELD_AS_COPY if copies else sentence
        elif specimen.signature.crossed > CROSSED_WARNING_FRACTION:
            warnings.append(ResultWarning(WarningKind.CROSSED, CROSSED_WARNING))
        if specimen.quarters:
            message = f"The signature was rotated by {90 * specimen.quarters}° to make it upright."
            warnings.append(ResultWarning(WarningKind.TURNED, message))
        compared = [(self._compare_with(specimen, known, withheld), known) for known in self._signers]
        compared.sort(key=lambda pair: np.inf if pair[0].score is None else -pair[0].score)
        if compared and (first := compared[0][0]).at_limit and first.log10_lr == DEGRADED_FLOOR:
            warnings.append(ResultWarning(WarningKind.WORN_COPY, DEGRADED_WARNING, first.writer))
        candidates = [_with_references(*pair) for pair in compared[:DETAILED_CANDIDATES]]
        candidates += [replace(each, differences=()) for each, _ in compared[DETAILED_CANDIDATES:]]
        return SignatureComparison(specimen.measured(), tuple(candidates), tuple(copies), tuple(warnings))

    def _compare_with(self, specimen: SignatureSpecimen, known: _KnownSigner, withheld: str) -> SignerCandidate:
        if not known.specimens:
            return SignerCandidate(known.writer, None, None, withheld=NO_REFERENCE)
        features, references, calibration = specimen.features, known.references, self._model.card.calibration
        likeness, count = measure_similarity(features, references.features), len(known.specimens)
        score, differences = round(float(likeness.scores.mean()), 4), likeness.differences.round(2)
        signer = SignerCandidate(
            known.writer, score, None, withheld=withheld, compared=count, differences=tuple(differences.tolist())
        )
        if withheld or calibration is None:
            return signer
        unbounded = calibration.unbounded(references.terms(features, likeness), count, references.is_bilevel(features))
        if unbounded < 0 and has_excess_strokes(specimen.signature, [each.signature for each in known.specimens]):
            return replace(signer, withheld=WITHHELD_FOR_EXCESS_STROKES)
        lowest = (
            DEGRADED_FLOOR if unbounded < DEGRADED_FLOOR and known.is_clearer_than(specimen) else calibration.lowest
        )
        ratio = min(max(unbounded, lowest), calibration.highest)
        return replace(signer, log10_lr=round(ratio, 3), at_limit=ratio != unbounded)


def leave_one_out_ratios(references: ReferenceSet, calibration: SignatureCalibration) -> Iterator[float]:
    """Yield each reference's unclamped log10 ratio against the person's other references."""
    for index, features in enumerate(references.features):
        rest = references.others_than(index)
        others = references.some(rest)
        terms = others.terms(features, references.among[index].of(rest))
        yield calibration.unbounded(terms, len(rest), others.is_bilevel(features))


def _with_references(signer: SignerCandidate, known: _KnownSigner) -> SignerCandidate:
    scores = zip_longest(known.specimens, (float(each.scores.mean()) for each in known.references.leave_one_out))
    return replace(signer, references=tuple(each.measured(score) for each, score in scores))


def _copies_of(
    specimen: SignatureSpecimen, owners: Mapping[SignatureSpecimen, str | None]
) -> Iterator[tuple[SignatureSpecimen, AffineFit]]:
    """Yield each signature in `owners` that the specimen fits too exactly, with the fit.

    A long list is first reduced to the most similar in appearance and the most similar in distribution of ink.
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
