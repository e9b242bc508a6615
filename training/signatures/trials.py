"""Comparisons whose answer is known: each signer's genuine, imitated and disguised signatures against some genuine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.layout.geometry import resize
from examiner_app.signatures.finding import Signature
from examiner_app.signatures.likeness import Features, References, likeness_of
from examiner_app.signatures.model import SignatureModel

from .augment import in_another_pen, photocopied, with_remnants
from .collection import KINDS, Signer

COUNTS = (1, 2, 3, 4, 6, 9)
"""The numbers of references that are tried."""
DRAWS = 4
COARSEST = 0.5
"""A quarter of the altered signatures are also reduced, to no less than this."""
MOST = 14
"""Of each kind, for one signer."""
AS_SCANNED, OTHER_PEN, COPIED = CONDITIONS = "as scanned", "in another pen", "photocopied"


@dataclass(frozen=True, eq=False)
class Described:
    signer: Signer
    signatures: dict[tuple[str, str], list[tuple[Signature, Features]]]
    """By kind and condition."""

    def features(self, kind: str, condition: str = AS_SCANNED) -> list[Features]:
        return [features for _, features in self.signatures[kind, condition]]


@dataclass(frozen=True, eq=False)
class Trial:
    signer: Signer
    kind: str
    condition: str
    """Of the questioned signature."""
    references: int
    bilevel: bool
    terms: np.ndarray


def _under(condition: str, ink: np.ndarray, rng: np.random.Generator) -> Signature:
    if condition != AS_SCANNED:
        ink = in_another_pen(ink, rng)
        scale = rng.choice([1, 1, 1, rng.uniform(COARSEST, 1)])
        ink = resize(ink, scale, scale)[0]
    if condition == COPIED:
        ink = photocopied(with_remnants(ink, rng) if rng.random() < 0.3 else ink, rng)
    return Signature(ink)


def describe(model: SignatureModel, signer: Signer) -> Described:
    rng, signatures = np.random.default_rng(list(signer.name.encode(errors="replace"))), {}
    for kind in KINDS:
        for condition in CONDITIONS:
            own = [_under(condition, ink, rng) for ink in getattr(signer, kind)[:MOST]]
            signatures[kind, condition] = [(each, model.describe(each)) for each in own]
    return Described(signer, signatures)


def trials_of(described: Described) -> Iterator[Trial]:
    """The references of a draw follow one another, as those of one sitting would, and the rest are questioned."""
    genuine = len(described.signer.genuine[:MOST])
    sides = [(AS_SCANNED, each, range(DRAWS)) for each in CONDITIONS] + [
        (COPIED, COPIED, range(1)),
        (COPIED, AS_SCANNED, range(1, 2)),
    ]
    for known_as, asked_as, draws in sides:
        everything = References.of(described.features("genuine", known_as))
        asked = [
            (kind, number, each, likeness_of(each, everything.features))
            for kind in KINDS
            for number, each in enumerate(described.features(kind, asked_as))
        ]
        condition = asked_as if known_as == AS_SCANNED else "against photocopies"
        for count, draw in ((count, draw) for count in COUNTS if count < genuine for draw in draws):
            chosen = [(draw * genuine // DRAWS + step) % genuine for step in range(count)]
            references = everything.some(chosen)
            for kind, number, each, likeness in asked:
                if kind != "genuine" or number not in chosen:
                    terms = references.terms(each, likeness.of(chosen))
                    yield Trial(described.signer, kind, condition, count, references.is_bilevel(each), terms)


def equal_error(genuine: Sequence[float], imitated: Sequence[float]) -> float:
    """With one threshold for every signer."""
    cuts = np.unique([*genuine, *imitated, np.inf])
    missed = np.searchsorted(np.sort(genuine), cuts) / len(genuine)
    return float(np.maximum(missed, 1 - np.searchsorted(np.sort(imitated), cuts) / len(imitated)).min())
