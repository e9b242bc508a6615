"""What is said of a questioned signature, and when nothing is."""

import itertools
import json
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from examiner_app.models.files import ModelError
from examiner_app.signatures import rendering
from examiner_app.signatures.card_wording import printed_limits, printed_validation
from examiner_app.signatures.comparison import KnownSignatures
from examiner_app.signatures.detection import find_signatures
from examiner_app.signatures.independent_tests import independent_test
from examiner_app.signatures.model import SignatureModel
from examiner_app.signatures.ranges import SignatureRange
from examiner_app.signatures.results import SuspectedCopy
from examiner_app.signatures.similarity import REGRESSION_TERMS, measure_similarity
from examiner_app.signatures.specimen import SignatureSpecimen
from examiner_app.signatures.wording import UNLIKE, low_ratio_caveat, signature_wording
from examiner_training.data.flaws import FLAWS
from examiner_training.signatures.augment import simulate_photocopy
from examiner_training.signatures.pasting import simulate_paste_up
from examiner_training.synthetic import sign, write_page


def kinds(warnings):
    return {each.kind for each in warnings}


def test_the_genuine_is_supported_and_the_imitation_is_not(compare, model):
    genuine, imitated = ([compare(sign(0, seed, imitated=kind)) for seed in range(50, 56)] for kind in (False, True))
    assert all([each.writer for each in result.candidates] == ["A", "B"] for result in (*genuine, *imitated))
    own, other = ([result.candidates[0].log10_lr for result in kind] for kind in (genuine, imitated))
    assert np.median(own) > 0.5 and np.median(other) < -0.5 and max(other) < 0
    stranger = genuine[0].candidates[1]
    assert stranger.at_limit and stranger.log10_lr == pytest.approx(model.card.calibration.lowest, abs=1e-3)


def test_pen_paper_and_copying_do_not_decide(compare):
    for imitated in (False, True):
        ink = 255 - sign(0, 52, imitated=imitated)
        broad, copied = cv2.dilate(ink, np.ones((3, 3), np.uint8)), simulate_photocopy(ink, np.random.default_rng(0))
        tinted = ((255 - ink // 2)[..., None] * np.array([0.95, 0.9, 0.7])).astype(np.uint8)
        for pixels in (255 - broad, 255 - copied, tinted):
            assert (compare(pixels).candidates[0].log10_lr < 0) == imitated


def test_another_size_counts_a_little_against_and_an_enlargement_for_nothing(model, page, references):
    known = KnownSignatures(model, references)

    def ratio(factor, dpi):
        pixels = cv2.resize(sign(0, 52, imitated=True), None, fx=factor, fy=factor)
        specimen = SignatureSpecimen.of("q", find_signatures(page(pixels, (dpi, dpi)))[0], model)
        features, references = specimen.features, known._signers[0].references
        terms = references.terms(features, measure_similarity(features, references.features))
        return model.card.calibration.unbounded(terms, 6, False), terms[REGRESSION_TERMS.index("size")]

    usual, finer, larger, enlarged = ratio(1, 300), ratio(1.3, 390), ratio(1.3, 300), ratio(2.5, 300)
    assert finer[1] == pytest.approx(usual[1], abs=0.05) and enlarged[1] == pytest.approx(0, abs=0.01)
    assert 0 < finer[0] - larger[0] < 1


def test_a_flaw_that_passes_the_guard_does_not_speak_strongly_against_the_signer(compare):
    results = []
    for flaw, seed in itertools.product(("banded", "streaked", "feathered"), range(50, 54)):
        ink = FLAWS[flaw](np.pad(1 - sign(0, seed) / np.float32(255), 40), 0.6, np.random.default_rng(seed))
        results.append(compare(255 - cv2.convertScaleAbs(ink, alpha=255)))
    own = [next(each for each in result.candidates if each.writer == "A").log10_lr or 0 for result in results]
    assert min(own) > -1 and any("worn-copy" in kinds(result.warnings) for result in results)


def test_a_signer_who_varies_is_allowed_more(compare, found):
    varied = {"A": {str(seed): found(sign(0, seed, imitated=True), str(seed)) for seed in range(6)}}
    asked = sign(0, 51, imitated=True)
    assert compare(asked, varied).candidates[0].log10_lr > compare(asked).candidates[0].log10_lr + 0.5


@settings(max_examples=8)
@given(st.integers(0, 5), st.integers(0, 1000))
def test_a_paste_up_is_flagged_and_never_scored(compare, source, seed):
    result = compare(255 - simulate_paste_up(255 - sign(0, source), np.random.default_rng(seed)))
    assert [(each.writer, each.other.document) for each in result.copies] == [("A", f"A{source}")]
    assert "copied" in kinds(result.warnings) and all(each.log10_lr is None for each in result.candidates)


def test_two_questioned_copies_of_an_unknown_model_are_both_flagged(model, found, references):
    known = KnownSignatures(model, references)
    pair = found(sign(0, 60), "first") + found(
        255 - simulate_paste_up(255 - sign(0, 60), np.random.default_rng(1)), "second"
    )
    assert [known.compare(each, pair).copies[0].other.document for each in pair] == ["second", "first"]
    assert not known.compare(pair[0], pair[:1]).copies


def test_the_overlay_of_a_copy_has_hardly_any_colour_and_that_of_another_signing_has(found):
    def coloured(other):
        pixels, _ = rendering.render_overlay(found(sign(0, 0))[0].signature, found(other)[0].signature)
        return np.mean(pixels.max(2)[pixels.min(2) < 90] > 150)

    assert coloured(np.rot90(sign(0, 0))) < 0.1 < 0.4 < coloured(sign(0, 1))


def test_a_signature_upside_down_is_set_upright(compare):
    upright, turned = compare(sign(0, 50)), compare(np.rot90(sign(0, 50), 2))
    assert "turned" in kinds(turned.warnings)
    assert turned.candidates[0].log10_lr == pytest.approx(upright.candidates[0].log10_lr, abs=0.1)


def _cross():
    pixels = np.full((260, 300), 255, np.uint8)
    return cv2.line(cv2.line(pixels, (40, 40), (250, 210), 20, 5), (50, 215), (255, 45), 20, 5)


@pytest.mark.parametrize(
    "pixels",
    [
        _cross(),
        cv2.resize(sign(0, 50), None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA),
        cv2.GaussianBlur(sign(0, 50), (0, 0), 6),
        (255 - 255 * FLAWS["broken"](1 - sign(0, 50) / np.float32(255), 1, np.random.default_rng(0))).astype(np.uint8),
        write_page(0, 0, lines=4, width=1500).pixels,
    ],
    ids=["cross", "tiny", "blurred", "broken", "paragraph"],
)
def test_what_was_not_validated_gets_no_ratio_and_a_reason(compare, pixels):
    result = compare(pixels)
    assert result.warnings and all(each.log10_lr is None and each.withheld for each in result.candidates)


def test_with_no_reference_there_is_no_ratio(compare, found):
    (candidate,) = compare(sign(0, 50), {"A": {"blank": [], "cross": found(_cross(), "cross")}}).candidates
    assert (candidate.score, candidate.log10_lr, candidate.compared) == (None, None, 0)


def test_an_odd_reference_is_flagged_and_a_repeated_one_counts_once(model, found, references):
    extra = {"other": found(sign(1, 9), "other"), "again": found(np.pad(sign(0, 0), 9, "edge"), "again")}
    known = KnownSignatures(model, {"A": references["A"] | extra})
    assert {(each.kind, each.documents) for each in known.warnings} == {
        ("odd-reference", ("other",)),
        ("duplicate", ("A0", "again")),
    }
    assert known.compare(found(sign(0, 50))[0]).candidates[0].compared == 7
    assert not KnownSignatures(model, references).warnings


def test_the_marked_strokes_are_those_that_were_changed(compare, found):
    def on_the_change(seed):
        pixels = sign(0, seed).copy()
        left = int(0.7 * pixels.shape[1])
        pixels[:, left:] = pixels[::-1, left:]
        marked = rendering.render_differences(found(pixels)[0].signature, compare(pixels).candidates[0].differences)
        columns = np.nonzero(marked[..., 0].astype(int) - marked[..., 2] > 100)[1]
        return np.mean(columns > 0.62 * marked.shape[1])

    assert np.mean([on_the_change(seed) for seed in range(50, 56)]) > 0.8


@given(st.floats(-6, 6))
def test_a_low_ratio_never_says_that_someone_else_signed(log10_lr):
    text = signature_wording(log10_lr)
    assert (text == UNLIKE) == (log10_lr <= -0.3)
    assert "different" not in text and "someone" not in text
    assert ("genuine signature rather than an imitation" in text) == (log10_lr >= 0.3)


def test_the_rate_for_disguise_is_that_of_the_test_signers_or_is_said_not_to_be(model):
    caveat, tuned = low_ratio_caveat(model.card), f"{model.card.calibration.disguised_low:.0%}"
    assert f"{independent_test(model.card.validation).disguised_low:.0%}" in caveat and tuned not in caveat
    assert "illness, age and an awkward writing position have not been measured" in caveat
    untested = low_ratio_caveat(model.card.model_copy(update={"validation": {}}))
    assert tuned in untested and "on whom the model was calibrated" in untested


def test_the_shipped_card_is_printed_with_the_error_rates_of_the_test_signers(model):
    limits, rows = printed_limits(model.card.limits), printed_validation(model.card.validation)
    assert "have not been measured" in limits[0] and "score as low" not in limits[0]
    assert "the rates to expect" in rows.pop("Test signers") and "too favourable" in rows.pop("Calibration signers")
    for text in rows.values():
        assert ("test signers" if "equal error" in text else "calibration signers") in text and " to 1" not in text
    assert not any(tuned in text for text in rows.values() for tuned in ("was 5.9%", "was 8.5%"))
    manual = (Path(__file__).parents[2] / "docs" / "signatures.md").read_text()
    for each in independent_test(model.card.validation).rates:
        assert f"was {each.equal_error:.1%}" in rows[each.condition]
        assert f"| {each.equal_error:.1%} | {each.cllr:.2f} | {each.misleading_imitations:.1%} |" in manual


def test_a_card_without_an_independent_test_says_that_its_figures_are_too_favourable(model):
    rows = printed_validation({key: text for key, text in model.card.validation.items() if key != "Tracings"})
    assert "54 signers" in rows["Signers"] and "too favourable" in rows.pop("Signers")
    assert all("calibration signers" in text and " to 1" not in text for text in rows.values())
    assert "10 or more for 0.7% of imitations, and 1/10 or less for 0.5% of genuine" in rows["Six known signatures"]


def test_a_figure_from_an_unseen_collection_is_not_put_down_to_the_calibration_signers():
    rows = printed_validation({"Unseen collection x: Six known signatures": "Text.", "Tracings": "Text."})
    assert rows["Unseen collection x: Six known signatures"] == "Text." and "unseen collections" in rows["Tracings"]


@given(st.lists(st.integers(1, 99), min_size=2, max_size=9), st.integers(1, 99))
def test_a_value_is_outside_only_beyond_every_known_one(known, value):
    span = SignatureRange("Width", "{:.0f} mm", tuple(known), value)
    assert span.is_outside == (not min(known) <= value <= max(known))
    assert 0 <= span.share(value) <= 1


def test_a_suspected_copy_is_read_with_the_field_names_that_releases_stored():
    other = {"document": "d", "page": 0, "box": [0, 0, 9, 3], "width": None, "height": None}
    stored = {"other": other | {"proportion": 3, "slant": 0, "rise": 0}, "writer": None, "misfit": 0.002}
    assert TypeAdapter(SuspectedCopy).validate_python(stored | {"scale": 1, "turn": 0}).misfit == 0.002


def test_a_damaged_or_foreign_model_is_refused():
    data = bytearray(SignatureModel.default_path().read_bytes())
    data[len(data) // 2] ^= 1
    for refused in (bytes(data), b"text", SignatureModel.default_path().with_name("ink.onnx").read_bytes()):
        with pytest.raises(ModelError):
            SignatureModel.from_bytes(refused)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([None, (10, 10), (200, 100), (20000, 20000)]), st.booleans())
def test_any_scribble_gets_an_answer_that_json_can_hold(model, page, references, seed, dpi, colour):
    rng = np.random.default_rng(seed)
    pixels = np.full((*np.exp(rng.uniform(0, 6.3, 2)).astype(int), 3), rng.choice([0, 255, 255, 200]), np.uint8)
    for _ in range(rng.integers(8)):
        ends = rng.integers(0, pixels.shape[1::-1], (2, 2)).tolist()
        rng.choice([cv2.line, cv2.rectangle])(pixels, *ends, rng.integers(0, 200, 3).tolist(), int(rng.integers(1, 9)))
    known = KnownSignatures(model, {"A": {"A0": references["A"]["A0"]}})
    found = [
        SignatureSpecimen.of("q", each, model)
        for each in find_signatures(page(pixels if colour else pixels[..., 0], dpi))
    ]
    result = known.compare(next(iter(known.pick(found)), None))
    json.dumps(asdict(result), allow_nan=False)
    assert all(each.log10_lr is None or each.log10_lr < 0 for each in result.candidates)
