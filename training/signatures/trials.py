"""Comparisons whose answer is known: genuine, imitated and disguised signatures against genuine references."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.layout.geometry import resize_image
from examiner_app.signatures.model import SignatureModel
from examiner_app.signatures.signature import Signature
from examiner_app.signatures.similarity import ReferenceSet, SignatureFeatures, measure_similarity

from .augment import add_line_remnants, change_pen, simulate_photocopy
from .collection import KINDS, SignerSamples

REFERENCE_COUNTS = (1, 2, 3, 4, 6, 9)
"""The numbers of reference signatures that are tried."""
DRAWS = 4
"""How many different sets of references are tried for each number."""
MIN_TRIAL_SCALE = 0.5
"""A quarter of the altered signatures are also reduced, to no less than this scale."""
MAX_PER_KIND = 14
"""The most signatures of each kind that are used for one signer."""
AS_SCANNED, OTHER_PEN, COPIED = CONDITIONS = "as scanned", "in another pen", "photocopied"


@dataclass(frozen=True, eq=False)
class DescribedSigner:
    """A signer's signatures under each simulated condition, with the model's features for each."""

    signer: SignerSamples
    signatures: dict[tuple[str, str], list[tuple[Signature, SignatureFeatures]]]
    """The signatures and their features, keyed by kind and condition."""

    def features(self, kind: str, condition: str = AS_SCANNED) -> list[SignatureFeatures]:
        """Return the features of the signatures of one kind, under one condition."""
        return [features for _, features in self.signatures[kind, condition]]


@dataclass(frozen=True, eq=False)
class SignatureTrial:
    """One test comparison of a questioned signature with a signer's known signatures.

    `references` is the number of known signatures, and `kind` says whether the questioned one is genuine, forged or
    disguised. `terms` holds the values from which the calibration computes a likelihood ratio.
    """

    signer: SignerSamples
    kind: str
    condition: str
    """The simulated condition of the questioned signature."""
    references: int
    bilevel: bool
    terms: np.ndarray


def _under(condition: str, ink: np.ndarray, rng: np.random.Generator) -> Signature:
    if condition != AS_SCANNED:
        ink = change_pen(ink, rng)
        scale = rng.choice([1, 1, 1, rng.uniform(MIN_TRIAL_SCALE, 1)])
        ink = resize_image(ink, scale, scale)[0]
    if condition == COPIED:
        ink = simulate_photocopy(add_line_remnants(ink, rng) if rng.random() < 0.3 else ink, rng)
    return Signature(ink)


def describe_signer(model: SignatureModel, signer: SignerSamples) -> DescribedSigner:
    """Compute the features of a signer's signatures as they were scanned, in another pen, and photocopied."""
    rng, signatures = np.random.default_rng(list(signer.name.encode(errors="replace"))), {}
    for kind in KINDS:
        for condition in CONDITIONS:
            own = [_under(condition, ink, rng) for ink in getattr(signer, kind)[:MAX_PER_KIND]]
            signatures[kind, condition] = [(each, model.describe(each)) for each in own]
    return DescribedSigner(signer, signatures)


def signer_trials(described: DescribedSigner) -> Iterator[SignatureTrial]:
    """Yield the comparisons of one signer's signatures that are used for calibration and validation.

    In each, consecutive genuine signatures are the references, as if from one sitting, and another signature is
    questioned.
    """
    genuine = len(described.signer.genuine[:MAX_PER_KIND])
    sides = [(AS_SCANNED, each, range(DRAWS)) for each in CONDITIONS] + [
        (COPIED, COPIED, range(1)),
        (COPIED, AS_SCANNED, range(1, 2)),
    ]
    for known_as, asked_as, draws in sides:
        everything = ReferenceSet.of(described.features("genuine", known_as))
        asked = [
            (kind, number, each, measure_similarity(each, everything.features))
            for kind in KINDS
            for number, each in enumerate(described.features(kind, asked_as))
        ]
        condition = asked_as if known_as == AS_SCANNED else "against photocopies"
        for count, draw in ((count, draw) for count in REFERENCE_COUNTS if count < genuine for draw in draws):
            chosen = [(draw * genuine // DRAWS + step) % genuine for step in range(count)]
            references = everything.some(chosen)
            for kind, number, each, likeness in asked:
                if kind != "genuine" or number not in chosen:
                    terms = references.terms(each, likeness.of(chosen))
                    yield SignatureTrial(described.signer, kind, condition, count, references.is_bilevel(each), terms)


def equal_error_rate(genuine: Sequence[float], imitated: Sequence[float]) -> float:
    """Return the equal error rate of these scores, with one threshold for all signers."""
    cuts = np.unique([*genuine, *imitated, np.inf])
    missed = np.searchsorted(np.sort(genuine), cuts) / len(genuine)
    return float(np.maximum(missed, 1 - np.searchsorted(np.sort(imitated), cuts) / len(imitated)).min())
