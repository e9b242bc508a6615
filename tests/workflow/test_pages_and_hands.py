"""What a document's own pages show: a repeat, a mirror image, a second hand."""

import io
import json

import cv2
import numpy as np
import pytest
from PIL import Image

from examiner_app.cli.main import main
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.workflow.describe import describe_scan
from examiner_training.synthetic import write_page


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu")


def hand(writer, seed, lines=4):
    return write_page(writer, seed, lines=lines, width=1700).pixels


def tiff(*pages):
    file, (first, *more) = io.BytesIO(), [Image.fromarray(np.ascontiguousarray(each)) for each in pages]
    first.save(file, "TIFF", save_all=True, append_images=more)
    return file.getvalue()


def test_a_repeated_page_counts_once_and_its_finer_copy_stays(model):
    first, second = hand(1, 1), hand(1, 2)
    preview = cv2.resize(first, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    once = describe_scan(model, tiff(second, first)).profile
    found = describe_scan(model, tiff(preview, second, first, second))
    assert (once.repeats, found.profile.repeats, found.profile.words) == ((), (0, 3), once.words)
    assert np.allclose(found.profile.vector, once.vector) and {page for page, _ in found.words} == {1, 2}
    (warning,) = KnownWriters({}, model.card.scope).rank(found.profile).warnings
    assert warning.kind == "repeated-page" and "pages 1, 4" in warning.message


def test_pages_that_only_overlap_or_share_a_text_are_both_kept(model):
    page = hand(1, 1, lines=9)
    assert describe_scan(model, tiff(page[: len(page) * 6 // 10], page[len(page) * 4 // 10 :])).profile.repeats == ()
    text = "the same words were written out again by the same hand on another sheet of paper"
    again = [write_page(1, seed, text=text, width=1700).pixels for seed in (1, 2)]
    assert describe_scan(model, tiff(*again)).profile.repeats == ()


@pytest.mark.parametrize("flip", [np.fliplr, np.flipud, np.transpose])
def test_a_mirror_image_is_read_the_right_way_round_and_gets_no_ratio(model, flip):
    plain, mirrored = (describe_scan(model, tiff(each)).profile for each in (hand(1, 1), flip(hand(1, 1))))
    other = describe_scan(model, tiff(hand(1, 2))).profile
    assert (plain.mirrored, mirrored.mirrored, mirrored.words) == (False, True, plain.words)
    assert plain.vector @ mirrored.vector > plain.vector @ other.vector
    ranking = KnownWriters({"W": {"a": other}}, model.card.scope).rank(mirrored)
    assert ranking.candidates[0].log10_lr is None and "mirror image" in ranking.reason


def test_the_back_of_a_written_sheet_holds_no_writing(model):
    back = 250 - (255 - cv2.GaussianBlur(np.fliplr(hand(1, 1)), (0, 0), 1)) // 4
    assert describe_scan(model, tiff(back)).profile is None


def test_two_inserted_lines_are_located(model, tmp_path, capsys):
    above, inserted, below = hand(1, 1), hand(2, 2, lines=2), hand(1, 3, lines=3)
    for name, pixels in (("known/W/a.tif", hand(1, 9)), ("will.tif", np.vstack([above, inserted, below]))):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(tiff(pixels))
    assert main(["identify", "--known", str(tmp_path / "known"), str(tmp_path / "will.tif"), "--json"]) == 0
    (warning,) = json.loads(capsys.readouterr().out)["results"][0]["warnings"]
    assert warning["kind"] == "two-hands" and [each["hand"] for each in warning["regions"]] == [1, 2, 1]
    _, top, _, height = warning["regions"][1]["box"]
    assert len(above) < top < top + height < len(above) + len(inserted) and height > len(inserted) / 3


def test_two_columns_and_two_pages_are_told_apart(model):
    left, right = hand(1, 1), hand(2, 2)
    rows = min(len(left), len(right))
    profile = describe_scan(model, tiff(np.hstack([left[:rows], right[:rows]]))).profile
    assert sorted((each.box[0] > 1700, each.box[0] + each.box[2] > 1700) for each in profile.hands) == [(0, 0), (1, 1)]
    assert Profile.from_bytes(profile.to_bytes()).hands == profile.hands
    pages = describe_scan(model, tiff(left, hand(1, 5), right)).profile.hands
    assert [(each.page, each.hand) for each in pages] == [(0, 1), (1, 1), (2, 2)]
    assert describe_scan(model, tiff(left, hand(1, 5))).profile.hands == ()
