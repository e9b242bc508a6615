"""What a pad, a signing service, a scanner or the program's own cleaning does never counts against the signer."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from examiner_app.signatures.comparison import KnownSignatures
from examiner_app.signatures.detection import find_signatures, signatures_and_initials
from examiner_app.signatures.ranges import measurement_ranges, range_note
from examiner_app.signatures.specimen import SignatureSpecimen
from examiner_training.signatures.augment import add_gaps, simulate_capture
from examiner_training.signatures.contracts import contract_page
from examiner_training.synthetic import sign, write_page


def bracketed(pixels):
    pixels = np.pad(pixels, 30, constant_values=255)
    foot = len(pixels) - 35
    path = [(150, 35), (50, 35), (38, 47), (38, foot - 12), (50, foot), (150, foot)]
    return cv2.polylines(pixels, [np.int32(path)], False, 60, 3, cv2.LINE_AA)


def framed(pixels):
    return cv2.rectangle(pixels.copy(), (15, 15), (pixels.shape[1] - 15, len(pixels) - 15), 40, 2)


def stretched(pixels):
    return cv2.resize(pixels, None, fx=1.8, fy=1)


def cut_off(pixels):
    return pixels[: int(np.quantile(np.nonzero(pixels < 128)[0], 0.7))]


def gapped(pixels):
    rng = np.random.default_rng(0)
    return 255 - add_gaps(add_gaps(255 - pixels, rng), rng)


def touched_by_a_palm(pixels):
    pixels, (y, x) = np.pad(pixels, ((0, 220), (0, 220)), constant_values=255), np.argwhere(pixels < 99)[900].tolist()
    return cv2.line(pixels, (x, y), (pixels.shape[1] - 20, len(pixels) - 20), 40, 3, cv2.LINE_AA)


def own(result):
    return next(each for each in result.candidates if each.writer == "A")


@pytest.mark.parametrize("capture", [bracketed, framed, stretched, cut_off, gapped, touched_by_a_palm])
def test_capture_neither_speaks_against_the_signer_nor_for_an_imitator(compare, capture):
    for seed in (50, 52):
        genuine = own(compare(capture(sign(0, seed))))
        assert genuine.withheld if genuine.log10_lr is None else genuine.log10_lr > -0.3
        assert (own(compare(capture(sign(0, seed, imitated=True)))).log10_lr or 0) < 0.5


@pytest.mark.parametrize("capture", [bracketed, framed])
def test_a_frame_changes_neither_the_ratio_nor_the_measurements(compare, capture):
    clean, result = compare(sign(0, 50)), compare(capture(sign(0, 50)))
    assert own(result).log10_lr == pytest.approx(own(clean).log10_lr, abs=0.1)
    assert result.questioned.width == pytest.approx(clean.questioned.width, abs=0.3) and not result.questioned.doubt


@pytest.mark.parametrize(("capture", "cause"), [(stretched, "stretched"), (cut_off, "cut off at the bottom")])
def test_a_stretch_or_a_cut_is_named_and_its_measurements_are_not_given_as_fact(compare, capture, cause):
    result = compare(capture(sign(0, 50)))
    assert any(cause in each.message for each in result.warnings)
    assert {each.verdict for each in measurement_ranges(result.questioned, own(result))} == {"Uncertain"}


def test_a_tight_crop_is_not_taken_for_a_cut(found):
    for seed in range(4):
        x, y, width, height = cv2.boundingRect(np.uint8(sign(0, seed) < 200))
        assert not found(sign(0, seed)[y : y + height, x : x + width])[0].signature.cut


def test_a_stamp_over_the_end_makes_the_width_uncertain_and_a_line_does_not(compare):
    stamped, plain = (compare(contract_page([255 - sign(0, 50)], stamped=each)[0]) for each in (True, False))
    assert "may have removed a part" in range_note(stamped.questioned, own(stamped))
    assert next(measurement_ranges(stamped.questioned, own(stamped))).value_text.endswith("mm?")
    assert not plain.questioned.doubt
    assert plain.questioned.width == pytest.approx(compare(sign(0, 50)).questioned.width, abs=0.5)


def test_a_known_signature_that_may_be_incomplete_is_left_out_of_the_range(compare):
    result = compare(sign(0, 50))
    first, *rest = own(result).references
    signer = replace(own(result), references=(replace(first, width=1.0, doubt="It is cut off."), *rest))
    assert len(known := next(measurement_ranges(result.questioned, signer)).known) == 5 and min(known) > 20
    assert "leaves out 1 known signature" in range_note(result.questioned, signer)


@pytest.mark.parametrize("dpi", [200, 260, 400, 600])
def test_a_wrong_resolution_moves_the_ratio_less_than_twofold(model, page, references, dpi):
    known = KnownSignatures(model, references)
    ratios = [
        own(known.compare(SignatureSpecimen.of("q", find_signatures(page(sign(0, 52), (e, e)))[0], model))).log10_lr
        for e in (300, dpi)
    ]
    assert np.ptp(ratios) < np.log10(2)


def test_initials_are_not_compared_with_full_signatures(compare):
    result = compare(contract_page(initials=255 - sign(0, 50)[20:150, 25:215])[0])
    assert result.questioned.kind == "initials" and "only with known initials" in own(result).withheld
    assert not list(measurement_ranges(result.questioned, own(result)))


def test_a_name_in_a_font_is_not_compared(compare):
    picture = Image.new("L", (1100, 260), 255)
    ImageDraw.Draw(picture).text((40, 40), "Hanna Maddalena", 0, ImageFont.load_default(130))
    result = compare(np.asarray(picture))
    assert result.warnings[0].kind in ("typed-name", "no-signature")
    assert all(each.log10_lr is None for each in result.candidates)


def test_the_text_of_a_handwritten_letter_is_kept_apart_from_its_signature(page):
    text, signature = write_page(0, 0, lines=5, width=2200).pixels, sign(0, 50)
    pixels = np.pad(text, ((0, 700), (0, 0)), constant_values=255)
    pixels[len(text) + 200 :, 1200:][: len(signature), : signature.shape[1]] = signature
    (found,) = signatures_and_initials(find_signatures(page(pixels)))
    assert found.box[1] > len(text)


def test_training_copies_of_each_kind_of_capture_differ_and_keep_most_of_the_ink():
    ink = 255 - sign(0, 0)
    for seed in range(16):
        copy = simulate_capture(ink, np.random.default_rng(seed))
        assert not np.array_equal(copy, ink) and copy.dtype == np.uint8 and (copy > 99).sum() > (ink > 99).sum() / 2
