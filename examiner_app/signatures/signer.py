"""One person's references, and the comparison of a questioned signature with them that allows for its capture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .capture import cut_like, edge_proportion, piece_count, unstretched
from .model import SignatureModel
from .scope import DEGRADATION_MARGINS
from .signature import Signature
from .similarity import ReferenceSet, SignatureFeatures, SignatureSimilarity, measure_similarity
from .specimen import SignatureSpecimen

CUT_SHARES = (0.0, 0.08, 0.17, 0.27, 0.38)
"""The shares of their ink by which references are cut, to find how much of a questioned signature is missing."""
CUT_SEARCH_REFERENCES = 3
"""That search uses this many references."""
MIN_STRETCH, MIN_UNSEEN_STRETCH = 0.15, 0.35
"""The least log difference in proportion that is put down to a stretch, with and without a sign in the pixels."""
MIN_EDGE_CHANGE = 0.27
"""The pixels show a stretch if `edge_proportion` differs this much from that of the references."""
USUAL_PROPORTION_ERROR = 0.15
"""This log difference in proportion is as common in genuine signatures as in imitations."""
SHORT_FORM_SHARE = 0.7
"""Initials have less than this share of the turns, and of the width for their height, of any full signature."""
GAP_FACTOR, GAP_ALLOWANCE = 1.7, 3
"""A signature has gaps if it has more marks than this multiple of any reference's, plus this many."""


@dataclass(frozen=True, eq=False)
class Match:
    """The comparison of one questioned signature with a set of known signatures: its features and its similarity."""

    features: SignatureFeatures
    references: ReferenceSet
    stretch: float = 1.0
    """How many times too wide the signature was taken to be."""
    cut_share: float = 0.0
    """The share of each reference's ink that was cut off, to match what is left of the signature."""

    @cached_property
    def likeness(self) -> SignatureSimilarity:
        """The similarity to each reference."""
        return measure_similarity(self.features, self.references.features)

    @property
    def score(self) -> float:
        """The mean similarity to the references."""
        return float(self.likeness.scores.mean())

    @property
    def inputs(self) -> tuple[np.ndarray, int, bool]:
        """The arguments for `SignatureCalibration.unbounded`."""
        references, features = self.references, self.features
        return references.terms(features, self.likeness), len(references.features), references.is_bilevel(features)


@dataclass(frozen=True, eq=False)
class KnownSigner:
    """One person's known signatures, against which questioned signatures are scored."""

    writer: str
    specimens: Sequence[SignatureSpecimen]
    """The references that are used: those without a defect, with copies counted once."""
    model: SignatureModel
    _cut: dict[tuple[int, tuple[str, ...], float], SignatureFeatures] = field(default_factory=dict)

    @cached_property
    def references(self) -> ReferenceSet:
        """The references' features and natural variation."""
        return ReferenceSet.of([each.features for each in self.specimens])

    def is_clearer_than(self, specimen: SignatureSpecimen) -> bool:
        """Return whether the specimen is a clearly poorer copy than every reference."""
        worst = np.max([each.degradation for each in self.specimens], 0)
        return bool((specimen.degradation > worst + DEGRADATION_MARGINS).any())

    def has_fewer_gaps_than(self, signature: Signature) -> bool:
        """Return whether the signature's strokes are in far more pieces than those of any reference."""
        return piece_count(signature.strokes) > GAP_FACTOR * self._most_pieces + GAP_ALLOWANCE

    def is_much_longer_than(self, signature: Signature) -> bool:
        """Return whether every reference is far wider for its height, and far more intricate, than the signature."""
        own, theirs = signature.strokes, [each.signature.strokes for each in self.specimens]
        is_plainer = own.turns < SHORT_FORM_SHARE * min(each.turns for each in theirs)
        return (
            not signature.cut
            and is_plainer
            and own.proportion < SHORT_FORM_SHARE * min(each.proportion for each in theirs)
        )

    @cached_property
    def _most_pieces(self) -> int:
        return max(piece_count(each.signature.strokes) for each in self.specimens)

    @cached_property
    def _edges(self) -> float:
        return float(np.median([edge_proportion(each.signature.ink) for each in self.specimens]))

    def plain_match(self, specimen: SignatureSpecimen) -> Match:
        """Compare the specimen as it is."""
        return Match(specimen.features, self.references)

    def adjusted_match(self, specimen: SignatureSpecimen) -> Match | None:
        """Compare what is left of a signature that is cut off, or undo a stretch that its pixels show.

        Returns None if the signature needs neither.
        """
        if sides := specimen.signature.cut:

            def score(share: float) -> float:
                some = list(self._cut_features(sides, share, CUT_SEARCH_REFERENCES))
                return float(measure_similarity(specimen.features, some).scores.mean())

            share = max(CUT_SHARES, key=score)
            references = ReferenceSet.of(list(self._cut_features(sides, share, len(self.specimens))))
            return Match(specimen.features, references, cut_share=share)
        excess = specimen.features.proportion - self.references.proportion
        if abs(excess) > MIN_STRETCH:
            change = edge_proportion(specimen.signature.ink) - self._edges
            if np.sign(excess) * change > MIN_EDGE_CHANGE:
                return self._unstretched(specimen, excess)
        return None

    def match_if_stretched(self, specimen: SignatureSpecimen) -> Match | None:
        """Compare the specimen in the references' proportions, or return None if its own are not far from those."""
        excess = specimen.features.proportion - self.references.proportion
        return self._unstretched(specimen, excess) if abs(excess) > MIN_UNSEEN_STRETCH else None

    def _unstretched(self, specimen: SignatureSpecimen, excess: float) -> Match:
        stretch = float(np.exp(excess))
        features = self.model.describe(Signature(unstretched(specimen.signature.ink, stretch)))
        # The true proportions and size are lost, so neither may count for or against the signer.
        return Match(
            replace(features, proportion=self.references.proportion + USUAL_PROPORTION_ERROR, size=None),
            self.references,
            stretch,
        )

    def _cut_features(self, sides: tuple[str, ...], share: float, count: int) -> Iterator[SignatureFeatures]:
        for index, each in enumerate(self.specimens[:count]):
            if share and (index, sides, share) not in self._cut:
                cut = Signature(cut_like(each.signature.ink, sides, share), dpi=each.signature.dpi)
                self._cut[index, sides, share] = self.model.describe(cut)
            yield self._cut.get((index, sides, share), each.features)
