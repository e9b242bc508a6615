"""Setting questioned signatures against each person's known ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from ..text import counted
from .card import Calibration
from .copies import LEAST_RIVALS, Fit, copies_among
from .guard import MORE_WEAR, MUCH_CROSSED, OVERLAID, WORN, WORN_FLOOR, is_overlaid
from .likeness import References, likeness_of
from .model import SignatureModel
from .results import Comparison, Copy, Remark, Signer
from .specimen import Specimen

Found = Sequence[Specimen]
"""What may be the signature in one document, the likeliest first."""

SAME_FORM, PLAINLY_SAME_FORM = 0.5, 0.58
"""Scores. 95% of signatures of another name stay under the first, and more genuine ones pass the second."""
HEAD_START = 0.04
"""In score, for the find that looks most like a signature, and for the way up that it was scanned."""
ODD = -1.6
"""A reference is odd when its unbounded log10 ratio against the person's others is below this."""
REPEAT = 0.88
"""References that score less against each other are no copies, and are not fitted."""
AMPLE = 6
"""References. Fewer say little of how a person's signature varies."""
DETAILED = 12
"""The candidates whose references and differences are listed."""
LIKELIEST = 16
"""A copy is sought among this many of the most alike, and as many with the most alike spread of ink."""
ODD_REFERENCE = "odd-reference"
TOO_EXACT = (
    "The questioned signature fits this one more exactly than two acts of signing do. One was pasted or traced from "
    "the other, or both from a third, or one signature was scanned twice."
)
NOTHING_FOUND = "No signature was found."
UNCALIBRATED = "This model is not calibrated, so it gives no ratio."
NO_REFERENCE = "There is no usable known signature of this person."
COPIED = (
    "It seems to be a copy of another signature, or the original of one. Its likeness then says nothing of who signed."
)


@dataclass(frozen=True, eq=False)
class _Known:
    writer: str
    specimens: list[Specimen]
    """Those that count."""

    @cached_property
    def references(self) -> References:
        return References.of([each.features for each in self.specimens])

    def is_sounder_than(self, specimen: Specimen) -> bool:
        return bool((specimen.wear > np.max([each.wear for each in self.specimens], 0) + MORE_WEAR).any())


def _closest(specimen: Specimen, others: Iterable[Specimen]) -> float:
    """Its score against the most alike of the others."""
    known = sorted((each.features for each in others), key=lambda each: -float(each.whole @ specimen.features.whole))
    return float(likeness_of(specimen.features, known[:LIKELIEST]).scores.max()) if known else 0.0


class KnownSignatures:
    """Safe to use from several threads."""

    def __init__(self, model: SignatureModel, signers: Mapping[str, Mapping[str, Found]]) -> None:
        self._model, self._signers = model, list[_Known]()
        self._owners: dict[Specimen, str] = {}
        self.warnings: list[Remark] = []
        for writer, documents in signers.items():
            chosen = list(self._chosen(writer, documents))
            self._owners |= dict.fromkeys(chosen, writer)
            self._signers.append(known := _Known(writer, self._counted(writer, chosen)))
            self.warnings += self._about(known)

    def _chosen(self, writer: str, documents: Mapping[str, Found]) -> Iterator[Specimen]:
        """Of several finds on a page, those in the form of the person's other signatures.

        On a cheque that is one, and on a sheet of specimens all.
        """
        for key, found in documents.items():
            if not found:
                self.warnings.append(Remark("no-signature", NOTHING_FOUND, writer, (key,)))
            elif len(found) == 1:
                yield found[0]
            else:
                others = [own for name, own in documents.items() if name != key and own]
                patterns = [own[0] for own in others if len(own) == 1] or [own[0] for own in others] or found[:1]
                scores = [_closest(each, patterns) for each in found]
                taken = [
                    each for each, score in zip(found, scores, strict=True) if score >= min(SAME_FORM, max(scores))
                ]
                message = f"{len(found)} things on this page may be signatures. Check the {len(taken)} taken."
                self.warnings.append(Remark("several-signatures", message, writer, (key,)))
                yield from taken

    def _counted(self, writer: str, chosen: Sequence[Specimen]) -> list[Specimen]:
        """Without those that cannot be weighed, and with a copy of another counted once."""
        counting: list[Specimen] = []
        for specimen in chosen:
            alike = [each for each in counting if each.features.whole @ specimen.features.whole > REPEAT]
            if obstacle := specimen.obstacle:
                message = f"This known signature {obstacle.fault}. It is left out. {obstacle.remedy}"
                self.warnings.append(Remark(obstacle.kind, message, writer, (specimen.document,)))
            elif same := next(_copies(specimen, dict.fromkeys(alike)), None):
                message = "These known signatures are copies of one signature. It counts once."
                self.warnings.append(Remark("duplicate", message, writer, (same[0].document, specimen.document)))
            else:
                counting.append(specimen)
        return counting

    def _about(self, known: _Known) -> Iterator[Remark]:
        count, calibration = len(known.specimens), self._model.card.calibration
        if 0 < count < AMPLE:
            message = f"{counted(count, 'known signature')} cannot show how much a signature varies."
            yield Remark("few-references", f"{message} {AMPLE} or more are wanted.", known.writer)
        if calibration is None or count < 2:
            return
        ratios = odd_one_out(known.references, calibration)
        odd = [each.document for each, ratio in zip(known.specimens, ratios, strict=True) if ratio < ODD]
        advice = "Check who signed, when, and in what state."
        if odd and count == 2:
            both = tuple(each.document for each in known.specimens)
            yield Remark(ODD_REFERENCE, f"The two known signatures are unlike each other. {advice}", known.writer, both)
            return
        for key in odd:
            yield Remark(ODD_REFERENCE, f"This known signature is unlike the others. {advice}", known.writer, (key,))

    def pick(self, found: Found) -> list[Specimen]:
        """Of a questioned document's finds, the most like a known signature, and any others plainly in such a form.

        One that is only in such a form when it is turned was scanned sideways or upside down.
        """
        if not found or not self._owners:
            return list(found[:1])
        scores = {each: _closest(each, self._owners) for each in found}
        best = max(found, key=lambda each: scores[each] + HEAD_START * (each is found[0]))
        if scores[best] < SAME_FORM + HEAD_START:
            turned = [Specimen.of(best.document, best.signature, self._model, quarters) for quarters in (1, 2, 3)]
            upright = max(turned, key=lambda each: _closest(each, self._owners))
            return [upright if _closest(upright, self._owners) > PLAINLY_SAME_FORM + HEAD_START else best]
        return [best, *(each for each in found if each is not best and scores[each] > PLAINLY_SAME_FORM)]

    def compare(self, specimen: Specimen | None, questioned: Iterable[Specimen] = ()) -> Comparison:
        """`questioned` are the other questioned signatures, of which this one might be a copy."""
        if specimen is None:
            return Comparison(
                None, warnings=(Remark("no-signature", f"{NOTHING_FOUND} If there is one, draw round it."),)
            )
        width, copies, warnings = specimen.signature.strokes.mask.shape[1], [], []
        for other, fit in _copies(specimen, self._owners | {each: None for each in questioned if each is not specimen}):
            writer, figures = (
                self._owners.get(other),
                (round(fit.misfit / width, 5), round(fit.scale, 3), round(fit.turn, 1)),
            )
            copies.append(Copy(other.measured(), writer, *figures))
            warnings.append(Remark("copied", TOO_EXACT, writer, (other.document,)))
        withheld = COPIED if copies else "" if self._model.card.calibration else UNCALIBRATED
        if obstacle := specimen.obstacle:
            sentence = f"The questioned signature {obstacle.fault}, so no ratio can be given."
            warnings.append(Remark(obstacle.kind, f"{sentence} {obstacle.remedy}"))
            withheld = COPIED if copies else sentence
        elif specimen.signature.crossed > MUCH_CROSSED:
            message = "Print or a stamp crosses much of it. Gaps and scraps from removing that can lower the ratio."
            warnings.append(Remark("crossed", message))
        if specimen.quarters:
            warnings.append(Remark("turned", f"It was turned by {90 * specimen.quarters}° to set it upright."))
        weighed = [(self._weigh(specimen, known, withheld), known) for known in self._signers]
        weighed.sort(key=lambda pair: np.inf if pair[0].score is None else -pair[0].score)
        if weighed and (first := weighed[0][0]).at_limit and first.log10_lr == WORN_FLOOR:
            warnings.append(Remark("worn-copy", WORN, first.writer))
        candidates = [_with_references(*pair) for pair in weighed[:DETAILED]]
        candidates += [replace(each, differences=()) for each, _ in weighed[DETAILED:]]
        return Comparison(specimen.measured(), tuple(candidates), tuple(copies), tuple(warnings))

    def _weigh(self, specimen: Specimen, known: _Known, withheld: str) -> Signer:
        if not known.specimens:
            return Signer(known.writer, None, None, 0, NO_REFERENCE)
        features, references, calibration = specimen.features, known.references, self._model.card.calibration
        likeness, count = likeness_of(features, references.features), len(known.specimens)
        score, differences = round(float(likeness.scores.mean()), 4), likeness.differences.round(2)
        signer = Signer(known.writer, score, None, count, withheld, differences=tuple(differences.tolist()))
        if withheld or calibration is None:
            return signer
        unbounded = calibration.unbounded(references.terms(features, likeness), count, references.is_bilevel(features))
        if unbounded < 0 and is_overlaid(specimen.signature, [each.signature for each in known.specimens]):
            return replace(signer, withheld=OVERLAID)
        lowest = WORN_FLOOR if unbounded < WORN_FLOOR and known.is_sounder_than(specimen) else calibration.lowest
        ratio = min(max(unbounded, lowest), calibration.highest)
        return replace(signer, log10_lr=round(ratio, 3), at_limit=ratio != unbounded)


def odd_one_out(references: References, calibration: Calibration) -> Iterator[float]:
    """Each reference's unbounded log10 ratio against the others."""
    for index, features in enumerate(references.features):
        rest = references.others_than(index)
        others = references.some(rest)
        terms = others.terms(features, references.among[index].of(rest))
        yield calibration.unbounded(terms, len(rest), others.is_bilevel(features))


def _with_references(signer: Signer, known: _Known) -> Signer:
    scores = zip_longest(known.specimens, (float(each.scores.mean()) for each in known.references.against_the_others))
    return replace(signer, references=tuple(each.measured(score) for each, score in scores))


def _copies(specimen: Specimen, owners: Mapping[Specimen, str | None]) -> Iterator[tuple[Specimen, Fit]]:
    others, groups = list(owners), dict[str | None, list[Specimen]]()
    if len(others) > 2 * LIKELIEST:
        by_looks = np.argsort(np.array([each.features.whole for each in others]) @ -specimen.features.whole)
        by_spread = np.argsort(np.abs([each.trace.radii for each in others] - specimen.trace.radii).sum(1))
        others = [others[index] for index in sorted({*by_looks[:LIKELIEST], *by_spread[:LIKELIEST]})]
    counts = Counter(owners[each] for each in others)
    for each in others:
        groups.setdefault(owners[each] if counts[owners[each]] >= LEAST_RIVALS else None, []).append(each)
    for owner, own in groups.items():
        found = copies_among(specimen.trace, [each.trace for each in own], one_signer=owner is not None)
        yield from ((own[index], fit) for index, fit in found.items())
