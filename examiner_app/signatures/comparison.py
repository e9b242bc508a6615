"""Compares questioned signatures with each person's known signatures, which are called references."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from ..evidence.results import ResultWarning, WarningKind
from ..evidence.wording import NEUTRAL
from ..text import counted
from .capture_notes import (
    LOST_INK_WARNING,
    WITHHELD_FOR_PROPORTIONS,
    capture_warnings,
    defect_text,
    placed_text,
    reason_for_unlikeness,
)
from .card import SignatureCalibration
from .copy_detection import MIN_TRACING_REFERENCES, AffineFit, find_copies
from .detection import in_reading_order
from .grouping import MarkKind
from .model import SignatureModel
from .results import SignatureComparison, SignerCandidate, SuspectedCopy
from .scope import DEGRADED_FLOOR, DEGRADED_WARNING, TYPED
from .signature import Origin
from .signer import KnownSigner, Match
from .similarity import ReferenceSet, measure_similarity
from .specimen import SignatureSpecimen
from .wording import is_low_ratio

Detections = Sequence[SignatureSpecimen]
"""The possible signatures that were detected in one document, the most prominent first."""

SAME_NAME_SCORE = 0.5
"""The score from which two signatures are taken to be of the same name. 95% of other names score lower."""
CLEAR_SAME_NAME_SCORE = 0.58
"""The stricter score from which a rotated signature is taken to be upright."""
OTHER_NAME_COSINE = 0.48
"""Against the nearest reference, 98% of other names and a fifth of imitations have a lower whole-image cosine."""
UPRIGHT_BONUS = 0.04
"""A score bonus for the orientation in which a signature was scanned."""
ADJUSTED_CANDIDATES = 2
"""A cut or a stretch is allowed for in the comparisons with this many of the most similar signers."""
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
CHECK_CHOICE = "There are several possible signatures here. Check on the sheet which of them were used."
NOTHING_FOUND = "No signature was found."
UNCALIBRATED = "This model is not calibrated, so it gives no ratio."
NO_REFERENCE = "There is no usable known signature of this person."
MEANT_FOR_ANOTHER = "The examiner has recorded that this is meant to be another person's signature."
UNKNOWN_NAME = "This signature resembles none of the known signatures, so it may be another person's own."
SOURCE_FOUND = "It also fits another of the compared signatures too exactly to have been written separately."
WITHHELD_AS_COPY = (
    "The questioned signature seems to be a copy of another signature, or the original of a copy. Its similarity to "
    "the known signatures therefore does not show who signed the document."
)


def _best_score(specimen: SignatureSpecimen, others: Iterable[SignatureSpecimen]) -> float:
    """Return the specimen's score against the most similar of the others."""
    known = sorted((each.features for each in others), key=lambda each: -float(each.whole @ specimen.features.whole))
    return float(measure_similarity(specimen.features, known[:SHORTLIST_SIZE]).scores.max()) if known else 0.0


class KnownSignatures:
    """Every known signer's references, ready to be compared. It is safe to use from several threads."""

    def __init__(self, model: SignatureModel, signers: Mapping[str, Mapping[str, Detections]]) -> None:
        """`signers` maps each person's key to their documents' keys, and those to what was detected there."""
        self._model, self._signers = model, list[KnownSigner]()
        self._owners: dict[SignatureSpecimen, str] = {}
        self.warnings: list[ResultWarning] = []
        """The warnings about the references themselves."""
        for writer, documents in signers.items():
            chosen = list(self._select_references(writer, documents))
            self._owners |= dict.fromkeys(chosen, writer)
            self._signers.append(known := KnownSigner(writer, self._usable_references(writer, chosen), model))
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
                if max(scores) < SAME_NAME_SCORE or len(taken) > 1 or not others:
                    self.warnings.append(ResultWarning(WarningKind.SEVERAL_SIGNATURES, CHECK_CHOICE, writer, (key,)))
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

    def _reference_warnings(self, known: KnownSigner) -> Iterator[ResultWarning]:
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
        """Return every signature and set of initials among a document's detections, upright and in reading order.

        Other writing is included if it resembles a reference. If there is only other writing, the first is returned.
        """
        chosen = [
            each
            for each in found
            if each.signature.kind is not MarkKind.OTHER or _best_score(each, self._owners) > SAME_NAME_SCORE
        ]
        specimens = {each.signature: each for each in chosen or found[:1]}
        return [self._upright(specimens[each]) for each in in_reading_order(specimens)]

    def _upright(self, specimen: SignatureSpecimen) -> SignatureSpecimen:
        """Rotate a signature that resembles a reference only when it is rotated, because it was scanned that way."""
        if not self._owners or _best_score(specimen, self._owners) >= SAME_NAME_SCORE + UPRIGHT_BONUS:
            return specimen
        turned = (SignatureSpecimen.of(specimen.document, specimen.signature, self._model, n) for n in (1, 2, 3))
        scores = {each: _best_score(each, self._owners) for each in turned}
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] > CLEAR_SAME_NAME_SCORE + UPRIGHT_BONUS else specimen

    def compare(
        self,
        specimen: SignatureSpecimen | None,
        questioned: Iterable[SignatureSpecimen] = (),
        meant_for: str | None = None,
    ) -> SignatureComparison:
        """Compare a questioned signature with every known signer. `specimen` is None if none was found.

        `questioned` holds the other questioned signatures, because this one might be a copy of one of them.
        `meant_for` is the key of the person whose signature it purports to be. That person then comes first, and nobody
        else gets a ratio.
        """
        if specimen is None:
            message = f"{NOTHING_FOUND} If the document has one, draw around it. A typed name is not compared."
            return SignatureComparison(None, warnings=(ResultWarning(WarningKind.NO_SIGNATURE, message),))
        width, copies, warnings = specimen.signature.strokes.mask.shape[1], [], []
        for other, fit in _copies_of(
            specimen, self._owners | {each: None for each in questioned if each is not specimen}
        ):
            writer = self._owners.get(other)
            figures = (round(fit.misfit / width, 5), round(fit.scale, 3), round(fit.turn, 1))
            copies.append(SuspectedCopy(other.measured(), writer, *figures))
            warnings.append(ResultWarning(WarningKind.COPIED, COPY_WARNING, writer, (other.document,)))
        withheld = self._reason_to_withhold(specimen, is_copy=bool(copies))
        matches = {known: known.plain_match(specimen) for known in self._signers if known.specimens}

        def rank(known: KnownSigner) -> tuple[bool, float]:
            return known.writer != meant_for, -matches[known].score if known in matches else np.inf

        nearest = sorted(matches, key=rank)[:ADJUSTED_CANDIDATES]
        matches |= {known: match for known in nearest if (match := known.adjusted_match(specimen))}
        compared = []
        for known in sorted(self._signers, key=rank):
            cause = withheld or MEANT_FOR_ANOTHER * (meant_for not in (None, known.writer))
            compared.append((self._candidate(specimen, known, matches.get(known), cause, known in nearest), known))
        first, measured = matches.get(compared[0][1]) if compared else None, specimen.measured()
        warnings += capture_warnings(specimen, first)
        if first and first.stretch != 1:
            measured = replace(measured, doubt="The picture of the signature is stretched.")
        if compared and (best := compared[0][0]).at_limit and best.log10_lr == DEGRADED_FLOOR:
            message = LOST_INK_WARNING if specimen.signature.may_have_lost_ink else DEGRADED_WARNING
            warnings.append(ResultWarning(WarningKind.WORN_COPY, message, best.writer))
        if (
            first
            and meant_for is None
            and is_low_ratio(best.log10_lr)
            and first.likeness.whole.max() < OTHER_NAME_COSINE
        ):
            warnings.append(ResultWarning(WarningKind.UNKNOWN_NAME, UNKNOWN_NAME))
        candidates = [_with_references(*pair) for pair in compared[:DETAILED_CANDIDATES]]
        candidates += [replace(each, differences=()) for each, _ in compared[DETAILED_CANDIDATES:]]
        return SignatureComparison(measured, tuple(candidates), tuple(copies), tuple(warnings))

    def _reason_to_withhold(self, specimen: SignatureSpecimen, is_copy: bool) -> str:
        """Return why nobody gets a ratio for this signature, or "" if there is no such reason."""
        if specimen.signature.origin is not Origin.PAGE and specimen.obstacle is not TYPED:
            return placed_text(specimen.signature.origin) + f" {SOURCE_FOUND}" * is_copy
        if is_copy:
            return WITHHELD_AS_COPY
        if specimen.obstacle:
            return defect_text(specimen.obstacle)
        return "" if self._model.card.calibration else UNCALIBRATED

    def _candidate(
        self, specimen: SignatureSpecimen, known: KnownSigner, match: Match | None, withheld: str, is_near: bool
    ) -> SignerCandidate:
        """`is_near` says whether this is one of the most similar signers, for whom a stretch is worth testing."""
        if match is None:
            return SignerCandidate(known.writer, None, None, withheld=NO_REFERENCE)
        calibration, differences = self._model.card.calibration, tuple(match.likeness.differences.round(2).tolist())
        signer = SignerCandidate(
            known.writer,
            round(match.score, 4),
            None,
            withheld=withheld,
            compared=len(known.specimens),
            differences=differences,
        )
        if withheld or calibration is None:
            return signer
        unbounded = calibration.unbounded(*match.inputs)
        if unbounded < NEUTRAL and (cause := reason_for_unlikeness(specimen, known, unbounded)):
            return replace(signer, withheld=cause)
        undone = known.match_if_stretched(specimen) if is_near and unbounded < 0 and match.stretch == 1 else None
        if undone and calibration.unbounded(*undone.inputs) > 0:
            return replace(signer, withheld=WITHHELD_FOR_PROPORTIONS)
        is_limited = unbounded < DEGRADED_FLOOR and (
            specimen.signature.may_have_lost_ink or known.is_clearer_than(specimen)
        )
        lowest = DEGRADED_FLOOR if is_limited else calibration.lowest
        ratio = min(max(unbounded, lowest), calibration.highest)
        return replace(signer, log10_lr=round(ratio, 3), at_limit=ratio != unbounded)


def leave_one_out_ratios(references: ReferenceSet, calibration: SignatureCalibration) -> Iterator[float]:
    """Yield each reference's unclamped log10 ratio against the person's other references."""
    for index, features in enumerate(references.features):
        rest = references.others_than(index)
        others = references.some(rest)
        terms = others.terms(features, references.among[index].of(rest))
        yield calibration.unbounded(terms, len(rest), others.is_bilevel(features))


def _with_references(signer: SignerCandidate, known: KnownSigner) -> SignerCandidate:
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
