"""The figures on a signature model's card. All are measured on signers whom the network was not trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from examiner_app.scans.page import Page
from examiner_app.signatures.card import SignatureCalibration
from examiner_app.signatures.comparison import KnownSignatures
from examiner_app.signatures.copy_detection import CentreLine, find_copies
from examiner_app.signatures.detection import extract_ink, find_signatures
from examiner_app.signatures.frame import frame_transform
from examiner_app.signatures.model import SignatureModel
from examiner_app.signatures.references import OUTLIER_LOG10_LR, leave_one_out_ratios
from examiner_app.signatures.rendering import difference_map, most_different_ink
from examiner_app.signatures.signature import Signature
from examiner_app.signatures.similarity import ReferenceSet, measure_similarity
from examiner_app.signatures.specimen import SignatureSpecimen
from examiner_app.signatures.strokes import SignatureStrokes
from examiner_app.signatures.wording import error_rate_text

from ..data.flaws import FLAWS, smooth_noise
from ..fitting.measures import cllr
from .collection import SignerSamples
from .pasting import simulate_paste_up, simulate_tracing
from .printed_forms import place_on_form
from .trials import AS_SCANNED, COPIED, OTHER_PEN, DescribedSigner, SignatureTrial, equal_error_rate

USUAL_REFERENCES = 6
"""The number of reference signatures, unless a row gives another."""
SLOW_TEST_SIGNATURES = 2
"""How many signatures of each kind and signer the slower tests use."""
CardRow = tuple[str, str]
"""The title and the text of one row of the card's validation table."""


def _figures(genuine: Sequence[float], imitated: Sequence[float]) -> str:
    own, other = np.array(genuine), np.array(imitated)
    misleading = float(np.mean(other >= 1)), float(np.mean(own <= -1))
    return error_rate_text(equal_error_rate(genuine, imitated), cllr(own, other), *misleading)


def _of(
    trials: Sequence[SignatureTrial], ratios: np.ndarray, kind: str, references: int, condition: str
) -> list[float]:
    wanted = kind, references, condition
    return [ratio for e, ratio in zip(trials, ratios, strict=True) if (e.kind, e.references, e.condition) == wanted]


def error_rows(trials: Sequence[SignatureTrial], ratios: np.ndarray, prefix: str = "") -> Iterator[CardRow]:
    """Yield the model card's rows of error rates, given the log10 likelihood ratio of each trial.

    If `prefix` is given, it starts each row's title, and only two rows are produced: those for comparisons with six and
    with two known signatures.
    """
    for title, references, condition in (
        ("Six known signatures", USUAL_REFERENCES, AS_SCANNED),
        ("Two known signatures", 2, AS_SCANNED),
        ("One known signature", 1, AS_SCANNED),
        ("Six known signatures, questioned signature in another pen", USUAL_REFERENCES, OTHER_PEN),
        ("Six known signatures, questioned signature photocopied", USUAL_REFERENCES, COPIED),
    )[: 2 if prefix else None]:
        genuine, imitated = (_of(trials, ratios, kind, references, condition) for kind in ("genuine", "forged"))
        if genuine and imitated:
            yield prefix + title, _figures(genuine, imitated)


def with_disguise_rate(
    calibration: SignatureCalibration, trials: Sequence[SignatureTrial], ratios: np.ndarray
) -> SignatureCalibration:
    """Return the calibration with the results for disguised signatures added.

    These are how many were tested, and the share whose likelihood ratio was 1/10 or less.
    """
    if not (found := _of(trials, ratios, "disguised", USUAL_REFERENCES, AS_SCANNED)):
        return calibration
    count = sum(len(signer.disguised) for signer in {each.signer for each in trials})
    return calibration.model_copy(
        update={"disguised": count, "disguised_low": float(np.mean(np.less_equal(found, -1)))}
    )


def _page(pixels: np.ndarray) -> Page:
    return Page(pixels, pixels.shape[1], pixels.shape[0])


def copy_rows(signers: Sequence[SignerSamples], rng: np.random.Generator) -> Iterator[CardRow]:
    """Yield the model card's rows on how often simulated pasted and traced signatures are detected.

    Each copy is compared with six genuine signatures, including the one from which it was made.
    """
    flags, pairs, caught = 0, 0, {simulate_paste_up: list[bool](), simulate_tracing: list[bool]()}
    for signer in signers:
        traces = [CentreLine(SignatureStrokes.of(ink)) for ink in signer.genuine[: 2 * USUAL_REFERENCES]]
        known, rest = traces[:USUAL_REFERENCES], traces[USUAL_REFERENCES:]
        for asked, others in ((known, rest), (rest, known)):
            flags += sum(len(find_copies(each, others, one_signer=True)) for each in asked)
        pairs += len(known) * len(rest)
        for make, found in caught.items():
            for index, ink in enumerate(signer.genuine[: 2 * SLOW_TEST_SIGNATURES]):
                copy = extract_ink(_page(255 - make(ink, rng)))
                found.append(
                    copy is not None
                    and index in find_copies(CentreLine(SignatureStrokes.of(copy)), known, one_signer=True)
                )
    paste_ups, tracings = caught.values()
    yield "Paste-ups", (
        f"{np.mean(paste_ups):.1%} of {len(paste_ups):,} simulated pasted copies were flagged as copies. The "
f"program wrongly flagged {flags} of {2 * pairs:,} comparisons of one genuine signature with another."
    )  # fmt: skip
    yield "Tracings", f"{np.mean(tracings):.0%} of {len(tracings):,} simulated tracings were flagged."


def _asked(own: DescribedSigner) -> Iterator[tuple[str, np.ndarray]]:
    yield from (("genuine", ink) for ink in own.signer.genuine[USUAL_REFERENCES:][:SLOW_TEST_SIGNATURES])
    yield from (("forged", ink) for ink in own.signer.forged[:SLOW_TEST_SIGNATURES])


def _ratio(model: SignatureModel, pixels: np.ndarray, known: KnownSignatures) -> float | None:
    """Find and compare the signature in a picture, as in a case.

    Return its log10 ratio, or None if that is withheld.
    """
    picked = known.pick([SignatureSpecimen.of("", each, model) for each in find_signatures(_page(pixels))])
    return known.compare(picked[0]).candidates[0].log10_lr if picked else None


def page_rows(
    model: SignatureModel, described: Sequence[DescribedSigner], rng: np.random.Generator
) -> Iterator[CardRow]:
    """Yield the model card's rows of error rates for questioned signatures on a printed form or in a poor copy."""

    def flawed(ink: np.ndarray) -> np.ndarray:
        flaw = list(FLAWS.values())[rng.integers(len(FLAWS))]
        return np.uint8(255) - np.clip(255 * flaw(np.pad(ink, 40) / np.float32(255), rng.random(), rng), 0, 255).astype(
            np.uint8
        )

    for title, make in (
        ("on a printed page", lambda ink: place_on_form(ink, rng, stamped=rng.random() < 0.3)[0]),
        ("on a poor copy", flawed),
    ):
        found: dict[str, list[float | None]] = {"genuine": [], "forged": []}
        for own in (each for each in described if len(each.signer.genuine) > USUAL_REFERENCES):
            first = enumerate(own.signatures["genuine", AS_SCANNED][:USUAL_REFERENCES])
            known = KnownSignatures(
                model, {"": {str(n): [SignatureSpecimen(str(n), *each, None)] for n, each in first}}
            )
            for kind, ink in _asked(own):
                found[kind].append(_ratio(model, make(ink), known))
        genuine, imitated = ([each for each in own if each is not None] for own in found.values())
        if genuine and imitated:
            withheld = np.mean([each is None for own in found.values() for each in own])
            text = f"No likelihood ratio was given for {withheld:.0%}, and the figures are for the rest. "
            yield f"Six known signatures, questioned signature {title}", text + _figures(genuine, imitated)


def outlier_rows(calibration: SignatureCalibration, described: Sequence[DescribedSigner]) -> Iterator[CardRow]:
    """Test the check for a stray signature among a person's known signatures, and yield a row for the model card.

    The row says how often a planted imitation is flagged, and how often a genuine signature is wrongly flagged.
    """
    genuine, planted = list[float](), list[float]()
    for own in (each for each in described if len(each.signer.genuine) >= USUAL_REFERENCES):
        known = own.features("genuine")[:USUAL_REFERENCES]
        genuine += leave_one_out_ratios(ReferenceSet.of(known), calibration)
        planted += [
            next(leave_one_out_ratios(ReferenceSet.of([each, *known[1:]]), calibration))
            for each in own.features("forged")[:SLOW_TEST_SIGNATURES]
        ]
    if planted:
        yield "Imitations among the known signatures", (
            "In this test, one imitation was mixed into a set of six known signatures. The program flagged "
f"{np.mean(np.less(planted, OUTLIER_LOG10_LR)):.0%} of those imitations as unlike the rest, and "
f"wrongly flagged {np.mean(np.less(genuine, OUTLIER_LOG10_LR)):.1%} of the genuine signatures."
        )  # fmt: skip


def deletion_rows(
    model: SignatureModel, described: Sequence[DescribedSigner], rng: np.random.Generator
) -> Iterator[CardRow]:
    """Test the heat map that shows where a signature differs from known ones, and yield a row for the model card.

    The highlighted strokes are deleted from imitations. The test passes if this lowers the similarity score
    significantly less than deleting the same amount of ink elsewhere.
    """
    falls = []
    for own in described:
        known = own.features("genuine")[:USUAL_REFERENCES]
        for signature, features in own.signatures["forged", AS_SCANNED][:SLOW_TEST_SIGNATURES]:
            ink, before = signature.ink, measure_similarity(features, known)
            maps = (
                difference_map(signature, before.differences.tolist()),
                smooth_noise(rng, ink.shape, *[ink.shape[1] / 8] * 2),
            )
            rests: list[Signature] = [replace(signature, ink=ink * ~most_different_ink(each, ink)) for each in maps]
            after = [
                measure_similarity(model.describe(each, frame_transform(ink)), known).scores.mean() for each in rests
            ]
            falls.append(before.scores.mean() - after)
    marked, random = np.array(falls).T
    passed = np.mean(random - marked) > 3 * np.std(random - marked) / np.sqrt(len(falls))
    yield "The strokes that differ most", (
        f"Deleting the marked strokes from {len(falls)} imitations changed the score by {-marked.mean():+.3f}, "
f"and deleting as much ink elsewhere by {-random.mean():+.3f}. The overlay "
f"{'passes' if passed else 'fails'} this test."
    )  # fmt: skip
