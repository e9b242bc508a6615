"""Signatures are found on pages, and separated from the lines, print and stamps that cross them."""

import cv2
import numpy as np
import pytest

from examiner_app.layout.elements import PageEdits
from examiner_app.layout.geometry import pairwise_iou
from examiner_app.scans.read import read_page
from examiner_app.signatures.copy_detection import CentreLine, fit_all
from examiner_app.signatures.detection import extract_ink, find_signatures
from examiner_app.signatures.strokes import SignatureStrokes
from examiner_training.signatures.printed_forms import place_on_form
from examiner_training.synthetic import sign


def test_a_cut_out_is_taken_whole_and_untouched(page):
    (signature,) = find_signatures(page(sign(1, 0)))
    assert np.array_equal(signature.ink, extract_ink(page(sign(1, 0))))
    assert (signature.dpi, signature.crossed) == (300, 0)


@pytest.mark.parametrize("seed", range(4))
def test_it_is_separated_from_the_line_the_print_and_a_stamp(page, seed):
    ink = 255 - sign(seed, 0)
    pixels, box = place_on_form(ink, np.random.default_rng(seed), stamped=seed == 3)
    signature, *_ = find_signatures(page(pixels))
    assert pairwise_iou([signature.box], [box]).item() > 0.8
    assert fit_all(CentreLine(signature.strokes), [CentreLine(SignatureStrokes.of(ink))])[0].misfit < 1


def test_print_and_bare_paper_hold_none(page):
    printed, _ = place_on_form(np.zeros((200, 500), np.uint8), np.random.default_rng(0))
    for pixels in (printed, np.full((400, 900), 250, np.uint8), np.zeros((1, 1), np.uint8)):
        assert find_signatures(page(pixels)) == []


def test_two_signers_on_a_page_stay_apart_and_the_examiner_can_choose(page):
    pixels, first, second = np.full((2000, 2400), 255, np.uint8), sign(0, 0), sign(1, 0)
    pixels[1500 : 1500 + len(first), 200 : 200 + first.shape[1]] = first
    pixels[1500 : 1500 + len(second), 1400 : 1400 + second.shape[1]] = second
    assert sorted(each.box[0] // 1000 for each in find_signatures(page(pixels))) == [0, 1]
    for edits in (PageEdits(keep=((1300, 1400, 1000, 500),)), PageEdits(masks=((100, 1400, 1000, 500),))):
        (chosen,) = find_signatures(page(pixels), edits)
        assert chosen.box[0] > 1400


def test_a_fine_scan_of_a_cut_out_that_states_no_resolution_is_one_signature(page):
    pixels = cv2.resize(sign(2, 0), None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC)
    (signature,) = find_signatures(page(pixels, None))
    assert signature.dpi is None and signature.box[2] > 0.8 * pixels.shape[1]


def test_a_fax_gets_square_pixels_and_its_true_size(page):
    whole = sign(0, 0)
    (true,) = find_signatures(page(whole))
    (faxed,) = find_signatures(
        page(cv2.resize(whole, None, fx=2 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA), (200, 100))
    )
    assert np.divide(faxed.strokes.extent, faxed.dpi) == pytest.approx(np.divide(true.strokes.extent, 300), rel=0.04)


def test_the_signature_of_a_real_typed_letter_comes_first(shared_data):
    letter = read_page((shared_data / "messy" / "typed-letter-signed.jpg").read_bytes(), 0)
    assert pairwise_iou([find_signatures(letter)[0].box], [(1365, 1275, 1120, 490)]).item() > 0.8


@pytest.mark.parametrize("writer", range(3))
def test_the_slant_follows_a_shear_and_is_steady_between_signings(writer):
    slants = [SignatureStrokes.of(255 - sign(writer, seed)).slant for seed in range(5)]
    ink = np.pad(255 - sign(writer, 0), 100)
    leaning = cv2.warpAffine(ink, np.array([[1, -0.2, 40], [0, 1, 0]]), ink.shape[::-1])
    assert np.ptp(slants) < 20 and 4 < SignatureStrokes.of(leaning).slant - slants[0] < 14
