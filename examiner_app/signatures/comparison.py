"""Compares questioned signatures with each person's known signatures, which are called references."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from ..evidence.results import ResultWarning, WarningKind
from ..evidence.wording import NEUTRAL
from ..scans.placed import Origin
from .capture_notes import (
    LOST_INK_WARNING,
    WITHHELD_FOR_INITIALS,
    WITHHELD_FOR_PROPORTIONS,
    capture_warnings,
    defect_text,
    is_short_form,
    placed_text,
    reason_for_unlikeness,
)
from .detection import in_reading_order
from .grouping import MarkKind
from .model import SignatureModel
from .references import (
    NOTHING_FOUND,
    SAME_NAME_SCORE,
    Detections,
    best_score,
    copies_of,
    reference_warnings,
    select_references,
    usable_references,
)
from .results import SignatureComparison, SignerCandidate, SuspectedCopy
from .scope import DEGRADED_FLOOR, DEGRADED_WARNING
from .signer import KnownSigner, Match
from .specimen import SignatureSpecimen

CLEAR_SAME_NAME_SCORE = 0.58
"""The stricter score from which a rotated signature is taken to be upright."""
OTHER_NAME_COSINE = 0.48
"""Against the nearest reference, 98% of other names and a fifth of imitations have a lower whole-image cosine."""
UPRIGHT_BONUS = 0.04
"""A score bonus for the orientation in which a signature was scanned."""
ADJUSTED_CANDIDATES = 2
"""A cut or a stretch is allowed for in the comparisons with this many of the most similar signers."""
DETAILED_CANDIDATES = 12
"""The number of top candidates for which the references and the differences are recorded."""
COPY_WARNING = (
    "The questioned signature matches this one more exactly than two separately written signatures do. One was pasted "
    "or traced from the other, both were copied from a third, or the same signature was scanned twice."
)
UNCALIBRATED = "This model is not calibrated, so it gives no likelihood ratio."
NO_REFERENCE = "There is no usable known signature of this person."
MEANT_FOR_ANOTHER = "The examiner has recorded that this is meant to be another person's signature."
UNKNOWN_NAME = (
    "This signature resembles none of the known signatures, so it may be the usual signature of someone else."
)
SOURCE_FOUND = (
    "The questioned signature is also almost identical to another of the compared signatures, so one of the two seems "
    "to be a copy."
)
WITHHELD_AS_COPY = (
    "The questioned signature and another are so alike that one seems to be copied from the other. Its similarity to "
    "the known signatures therefore does not show who signed the document."
)


class KnownSignatures:
    """Every known signer's references, ready to be compared. It is safe to use from several threads."""

    def __init__(self, model: SignatureModel, signers: Mapping[str, Mapping[str, Detections]]) -> None:
        """`signers` maps each person's key to their documents' keys, and those to what was detected there."""
        self._model, self._signers = model, list[KnownSigner]()
        self._owners: dict[SignatureSpecimen, str] = {}
        self.warnings: list[ResultWarning] = []
        """The warnings about the references themselves."""
        for writer, documents in signers.items():
            chosen = list(select_references(writer, documents, self.warnings))
            self._owners |= dict.fromkeys(chosen, writer)
            self._signers.append(known := KnownSigner(writer, usable_references(writer, chosen, self.warnings), model))
            self.warnings += reference_warnings(known)

    def pick(self, found: Detections) -> list[SignatureSpecimen]:
        """Return every signature and set of initials among a document's detections, upright and in reading order.

        Other writing is included if it resembles a reference. If there is only other writing, the first is returned.
        """
        chosen = [
            each
            for each in found
            if each.signature.kind is not MarkKind.OTHER or best_score(each, self._owners) > SAME_NAME_SCORE
        ]
        specimens = {each.signature: each for each in chosen or found[:1]}
        return [self._upright(specimens[each]) for each in in_reading_order(specimens)]

    def _upright(self, specimen: SignatureSpecimen) -> SignatureSpecimen:
        """Rotate a signature that resembles a reference only when it is rotated, because it was scanned that way."""
        if not self._owners or best_score(specimen, self._owners) >= SAME_NAME_SCORE + UPRIGHT_BONUS:
            return specimen
        turned = (SignatureSpecimen.of(specimen.document, specimen.signature, self._model, n) for n in (1, 2, 3))
        scores = {each: best_score(each, self._owners) for each in turned}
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
        else gets a likelihood ratio.
        """
        if specimen is None:
            message = f"{NOTHING_FOUND} If the document has one, draw around it. A typed name is not compared."
            return SignatureComparison(None, warnings=(ResultWarning(WarningKind.NO_SIGNATURE, message),))
        copies = list(self._copies(specimen, questioned))
        warnings = [ResultWarning(WarningKind.COPIED, COPY_WARNING, e.writer, (e.other.document,)) for e in copies]
        withheld = self._reason_to_withhold(specimen, is_copy=bool(copies))
        matches = {known: known.plain_match(specimen) for known in self._signers if known.specimens}

        def rank(known: KnownSigner) -> tuple[bool, float]:
            return known.writer != meant_for, -matches[known].score if known in matches else np.inf

        nearest = sorted(matches, key=rank)[:ADJUSTED_CANDIDATES]
        matches |= {known: match for known in nearest if (match := known.adjusted_match(specimen))}
        compared = []
        for known in sorted(self._signers, key=rank):
            signer = self._candidate(specimen, known, matches.get(known), withheld, known in nearest)
            if meant_for not in (None, known.writer):
                signer = without_ratio(signer, withheld or MEANT_FOR_ANOTHER)
            elif specimen.is_typed:
                signer = without_ratio(signer, withheld)
            elif known.specimens and (signer.log10_lr or 0) < NEUTRAL and is_short_form(specimen, known):
                is_plain = not copies and specimen.signature.origin is Origin.PAGE
                signer = without_ratio(signer, WITHHELD_FOR_INITIALS if is_plain else withheld)
            compared.append((signer, known))
        first, measured = matches.get(compared[0][1]) if compared else None, specimen.measured()
        warnings += capture_warnings(specimen, first)
        if first and first.stretch != 1:
            measured = replace(measured, doubt="The picture of the signature is stretched.")
        if first and not withheld:
            warnings += _ratio_warnings(specimen, compared[0][0], first, is_attributed=meant_for is not None)
        candidates = [_with_references(*pair) for pair in compared[:DETAILED_CANDIDATES]]
        candidates += [replace(each, differences=()) for each, _ in compared[DETAILED_CANDIDATES:]]
        return SignatureComparison(measured, tuple(candidates), tuple(copies), tuple(warnings))

    def _copies(self, specimen: SignatureSpecimen, questioned: Iterable[SignatureSpecimen]) -> Iterator[SuspectedCopy]:
        others, width = (
            {each: None for each in questioned if each is not specimen},
            specimen.signature.strokes.mask.shape[1],
        )
        for other, fit in copies_of(specimen, self._owners | others):
            figures = round(fit.misfit / width, 5), round(fit.scale, 3), round(fit.turn, 1)
            yield SuspectedCopy(other.measured(), self._owners.get(other), *figures)

    def _reason_to_withhold(self, specimen: SignatureSpecimen, is_copy: bool) -> str:
        """Return why nobody gets a ratio for this signature, or "" if there is no such reason."""
        if specimen.signature.origin is not Origin.PAGE and not specimen.is_typed:
            return placed_text(specimen.signature.origin) + f" {SOURCE_FOUND}" * is_copy
        if is_copy and not specimen.is_typed:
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


def _ratio_warnings(
    specimen: SignatureSpecimen, best: SignerCandidate, match: Match, *, is_attributed: bool
) -> Iterator[ResultWarning]:
    """Yield what must be known beside the ratio of the first candidate."""
    if best.at_limit and best.log10_lr == DEGRADED_FLOOR:
        message = LOST_INK_WARNING if specimen.signature.may_have_lost_ink else DEGRADED_WARNING
        yield ResultWarning(WarningKind.WORN_COPY, message, best.writer)
    is_unlike = best.is_comparable and (best.log10_lr or 0) < NEUTRAL
    if is_unlike and not is_attributed and match.likeness.whole.max() < OTHER_NAME_COSINE:
        yield ResultWarning(WarningKind.UNKNOWN_NAME, UNKNOWN_NAME)


def without_ratio(signer: SignerCandidate, cause: str) -> SignerCandidate:
    """Return a candidate signer's result with its likelihood ratio withheld for the given reason."""
    return replace(signer, log10_lr=None, at_limit=False, withheld=cause, is_comparable=False)


def _with_references(signer: SignerCandidate, known: KnownSigner) -> SignerCandidate:
    scores = zip_longest(known.specimens, (float(each.scores.mean()) for each in known.references.leave_one_out))
    return replace(signer, references=tuple(each.measured(score) for each, score in scores))
