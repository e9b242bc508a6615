"""The figures on a signature model's card. All are measured on signers whom the network never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from examiner_app.scans.page import Page
from examiner_app.signatures.card import Calibration
from examiner_app.signatures.comparing import ODD, KnownSignatures, odd_one_out
from examiner_app.signatures.copies import Trace, copies_among
from examiner_app.signatures.finding import Signature, cut_out, find_signatures
from examiner_app.signatures.frame import placing
from examiner_app.signatures.likeness import References, likeness_of
from examiner_app.signatures.model import SignatureModel
from examiner_app.signatures.pictures import difference_map, highest_share
from examiner_app.signatures.specimen import Specimen
from examiner_app.signatures.strokes import Strokes

from ..data.flaws import FLAWS, smooth_noise
from ..fitting.measures import cllr
from .collection import Signer
from .forms import on_a_page
from .pasting import pasted, traced
from .trials import AS_SCANNED, COPIED, OTHER_PEN, Described, Trial, equal_error

USUAL = 6
"""References, where a row does not say."""
EACH = 2
"""Signatures of each kind and signer, in the slower tests."""
Row = tuple[str, str]


def _figures(genuine: Sequence[float], imitated: Sequence[float]) -> str:
    own, other = np.array(genuine), np.array(imitated)
    return (
        f"Equal error {equal_error(genuine, imitated):.1%}, Cllr {cllr(own, other):.2f}. {np.mean(other >= 1):.1%} of "
        f"imitations got 10 to 1 or more, and {np.mean(own <= -1):.1%} of genuine signatures 1 to 10 or less."
    )


def _of(trials: Sequence[Trial], ratios: np.ndarray, kind: str, references: int, condition: str) -> list[float]:
    wanted = kind, references, condition
    return [ratio for e, ratio in zip(trials, ratios, strict=True) if (e.kind, e.references, e.condition) == wanted]


def error_rows(trials: Sequence[Trial], ratios: np.ndarray, prefix: str = "") -> Iterator[Row]:
    for title, references, condition in (
        ("Six known signatures", USUAL, AS_SCANNED),
        ("Two known signatures", 2, AS_SCANNED),
        ("One known signature", 1, AS_SCANNED),
        ("Six, the questioned one in another pen", USUAL, OTHER_PEN),
        ("Six, the questioned one photocopied", USUAL, COPIED),
    )[: 2 if prefix else None]:
        genuine, imitated = (_of(trials, ratios, kind, references, condition) for kind in ("genuine", "forged"))
        if genuine and imitated:
            yield prefix + title, _figures(genuine, imitated)


def with_disguise(calibration: Calibration, trials: Sequence[Trial], ratios: np.ndarray) -> Calibration:
    if not (found := _of(trials, ratios, "disguised", USUAL, AS_SCANNED)):
        return calibration
    count = sum(len(signer.disguised) for signer in {each.signer for each in trials})
    return calibration.model_copy(
        update={"disguised": count, "disguised_low": float(np.mean(np.less_equal(found, -1)))}
    )


def _page(pixels: np.ndarray) -> Page:
    return Page(pixels, pixels.shape[1], pixels.shape[0])


def copy_rows(signers: Sequence[Signer], rng: np.random.Generator) -> Iterator[Row]:
    """Each is set against six known signatures, its model among them."""
    flags, pairs, caught = 0, 0, {pasted: list[bool](), traced: list[bool]()}
    for signer in signers:
        traces = [Trace(Strokes.of(ink)) for ink in signer.genuine[: 2 * USUAL]]
        known, rest = traces[:USUAL], traces[USUAL:]
        for asked, others in ((known, rest), (rest, known)):
            flags += sum(len(copies_among(each, others, one_signer=True)) for each in asked)
        pairs += len(known) * len(rest)
        for make, found in caught.items():
            for index, ink in enumerate(signer.genuine[: 2 * EACH]):
                copy = cut_out(_page(255 - make(ink, rng)))
                found.append(
                    copy is not None and index in copies_among(Trace(Strokes.of(copy)), known, one_signer=True)
                )
    yield "Paste-ups", (
        f"{np.mean(caught[pasted]):.1%} of {len(caught[pasted]):,} simulated paste-ups were flagged. So were "
        f"{flags} of {2 * pairs:,} comparisons of one genuine signature with another."
    )  # fmt: skip
    yield "Tracings", f"{np.mean(caught[traced]):.0%} of {len(caught[traced]):,} simulated tracings were flagged."


def _asked(own: Described) -> Iterator[tuple[str, np.ndarray]]:
    yield from (("genuine", ink) for ink in own.signer.genuine[USUAL:][:EACH])
    yield from (("forged", ink) for ink in own.signer.forged[:EACH])


def _ratio(model: SignatureModel, pixels: np.ndarray, known: KnownSignatures) -> float | None:
    """From the picture on, as in a case. None where it is withheld."""
    picked = known.pick([Specimen.of("", each, model) for each in find_signatures(_page(pixels))])
    return known.compare(picked[0]).candidates[0].log10_lr if picked else None


def page_rows(model: SignatureModel, described: Sequence[Described], rng: np.random.Generator) -> Iterator[Row]:
    def flawed(ink: np.ndarray) -> np.ndarray:
        flaw = list(FLAWS.values())[rng.integers(len(FLAWS))]
        return np.uint8(255) - np.clip(255 * flaw(np.pad(ink, 40) / np.float32(255), rng.random(), rng), 0, 255).astype(
            np.uint8
        )

    for title, make in (
        ("Six, the questioned one on a printed page", lambda ink: on_a_page(ink, rng, stamped=rng.random() < 0.3)[0]),
        ("Six, the questioned one with a flaw", flawed),
    ):
        found: dict[str, list[float | None]] = {"genuine": [], "forged": []}
        for own in (each for each in described if len(each.signer.genuine) > USUAL):
            first = enumerate(own.signatures["genuine", AS_SCANNED][:USUAL])
            known = KnownSignatures(model, {"": {str(n): [Specimen(str(n), *each, None)] for n, each in first}})
            for kind, ink in _asked(own):
                found[kind].append(_ratio(model, make(ink), known))
        genuine, imitated = ([each for each in own if each is not None] for own in found.values())
        if genuine and imitated:
            withheld = np.mean([each is None for own in found.values() for each in own])
            yield title, f"{withheld:.0%} got no ratio. The rest: {_figures(genuine, imitated)}"


def odd_rows(calibration: Calibration, described: Sequence[Described]) -> Iterator[Row]:
    genuine, planted = list[float](), list[float]()
    for own in (each for each in described if len(each.signer.genuine) >= USUAL):
        known = own.features("genuine")[:USUAL]
        genuine += odd_one_out(References.of(known), calibration)
        planted += [
            next(odd_one_out(References.of([each, *known[1:]]), calibration)) for each in own.features("forged")[:EACH]
        ]
    if planted:
        yield "Odd references", (
            f"Among six known signatures, {np.mean(np.less(planted, ODD)):.0%} of planted imitations were flagged, and "
            f"{np.mean(np.less(genuine, ODD)):.1%} of genuine ones."
        )  # fmt: skip


def deletion_rows(model: SignatureModel, described: Sequence[Described], rng: np.random.Generator) -> Iterator[Row]:
    """Deleting the strokes that differ most must cost the score less than deleting as much ink elsewhere."""
    falls = []
    for own in described:
        known = own.features("genuine")[:USUAL]
        for signature, features in own.signatures["forged", AS_SCANNED][:EACH]:
            ink, before = signature.ink, likeness_of(features, known)
            maps = (
                difference_map(signature, before.differences.tolist()),
                smooth_noise(rng, ink.shape, *[ink.shape[1] / 8] * 2),
            )
            rests: list[Signature] = [replace(signature, ink=ink * ~highest_share(each, ink)) for each in maps]
            after = [likeness_of(model.describe(each, placing(ink)), known).scores.mean() for each in rests]
            falls.append(before.scores.mean() - after)
    marked, random = np.array(falls).T
    passed = np.mean(random - marked) > 3 * np.std(random - marked) / np.sqrt(len(falls))
    yield "The strokes that differ most", (
        f"Deleting them from {len(falls)} imitations changed the score by {-marked.mean():+.3f}, and deleting as much "
        f"ink elsewhere by {-random.mean():+.3f}. The overlay {'passes' if passed else 'fails'} this test."
    )  # fmt: skip
