"""Importing, examining and comparing within a case, without a window."""

import io
from unittest import mock

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.edits import page_edits
from examiner_app.case.figures.pictures import crop
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import PageSize, WordPlace
from examiner_app.engine.crops import WordCrop
from examiner_app.engine.model import Model
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.layout.geometry import box_corners, rotation_matrix, transform_points
from examiner_app.scans import images
from examiner_app.scans.page import Page
from examiner_app.workflow import examine, inference, overlays
from examiner_app.workflow.describe import describe_scan
from examiner_app.workflow.intake import Arrival, enrolments, import_files
from examiner_training.synthetic import write_page


@pytest.fixture(scope="module")
def model():
    return Model.load()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for name, writer, seed in (("A", 1, 1), ("B", 2, 2), ("Q", 2, 3)):
        out = io.BytesIO()
        Image.fromarray(write_page(writer, seed, lines=2, width=1500).pixels).save(out, "PNG")
        (folder / f"{name}.png").write_bytes(out.getvalue())
    return folder


@pytest.fixture
def holdings(tmp_path, files, model):
    with Case.create(tmp_path / "case.examiner") as case:
        scans = [Arrival(files / "Q.png"), *(Arrival(files / f"{name}.png", name) for name in "AB")]
        examine.import_and_examine(held := Holdings(case), model, scans)
        yield held


def result_of(holdings):
    return holdings.case.contents.rankings[holdings.case.contents.questioned[0].id]


def test_a_case_gives_the_same_numbers_as_the_bare_pipeline(holdings, files, model):
    profiles = {name: describe_scan(model, (files / f"{name}.png").read_bytes()).profile for name in "ABQ"}
    bare = KnownWriters({name: {name: profiles[name]} for name in "AB"}, model.card.scope).rank(profiles["Q"])
    result = result_of(holdings)
    assert [holdings.case.contents.name(each.writer) for each in result.candidates] == [
        each.writer for each in bare.candidates
    ]
    assert [each.score for each in result.candidates] == pytest.approx([each.score for each in bare.candidates])
    assert result.provenance.model == model.sha256
    assert {each.original for each in (*holdings.case.inputs(result), result.questioned)} == {
        each.sha256 for each in holdings.case.contents.exhibits.values()
    }


def test_only_what_an_edit_touched_is_read_again(holdings, model):
    case, exemplar = holdings.case, holdings.snapshot().known.inputs[0].document
    case.apply(page_edits.mask_region(case.contents, exemplar, 0, (0, 0, 300, 900)))
    assert "known writing" in holdings.snapshot().out_of_date(result_of(holdings))
    with mock.patch.object(inference, "describe_scan", wraps=describe_scan) as describe:
        examine.examine(holdings, model)
        entries = len(case.trail())
        examine.examine(holdings, model)
    assert describe.call_count == 1 and len(case.trail()) == entries
    assert holdings.snapshot().out_of_date(result_of(holdings), model.sha256) == ""


def test_a_reading_that_a_result_rests_on_outlives_later_edits(holdings, files, model):
    case, exemplar = holdings.case, holdings.snapshot().known.inputs[0].document
    examine.import_and_examine(holdings, model, [Arrival(files / "A.png")])  # against the same exemplars as before
    used = set(case.contents.model_outputs)
    for width in (200, 300):
        for document in (exemplar, case.contents.questioned[-1].id):
            case.apply(page_edits.mask_region(case.contents, document, 0, (0, 0, width, 900)))
        examine.examine(holdings, model)
        assert len(case.contents.model_outputs) == len(used) + 2
        used |= set(case.contents.model_outputs)
    assert len(used) == 8 and all(case.profile(key) for key in used)


def test_a_writer_without_exemplars_is_listed_last(holdings, model):
    holdings.case.apply(edits.add_writer(holdings.case.contents, "C"))
    assert holdings.snapshot().out_of_date(result_of(holdings))
    examine.examine(holdings, model)
    last = result_of(holdings).candidates[-1]
    assert (holdings.case.contents.name(last.writer), last.score) == ("C", None)


def test_a_collection_out_of_reach_is_named_in_the_result(holdings, model, tmp_path):
    holdings.case.apply(edits.add_collection(holdings.case.contents, tmp_path / "share" / "Lab.examiner"))
    examine.examine(holdings, model)
    assert any("Lab was not searched" in each.message for each in result_of(holdings).warnings)


def test_failures_are_returned_and_a_repeated_file_is_added_once(tmp_path, files):
    scans = [Arrival(tmp_path / "absent.png", "A"), Arrival(files / "Q.png"), Arrival(files / "Q.png")]
    with Case.create(tmp_path / "case.examiner") as case:
        assert [(each.path.name, each.repeated) for each in import_files(case, scans)] == [
            ("absent.png", False),
            ("Q.png", True),
        ]
        assert len(case.contents.documents) == 1 and not case.contents.writers
        assert "absent.png" in case.trail()[2].summary


def test_a_folder_of_scans_is_one_writer(files):
    assert {each.writer for each in enrolments(files)} == {files.name}


def turned_word(degrees):
    """A word's corners on a 600 by 500 page, and the point a quarter of the way along it."""
    turn = cv2.getRotationMatrix2D((300, 250), degrees, 1)
    points = np.array([[200, 220, 1], [400, 220, 1], [400, 280, 1], [200, 280, 1], [250, 250, 1]]) @ turn.T
    return points[:4], points[4]


@given(st.floats(-180, 180))
def test_a_map_lands_where_its_word_stands(degrees):
    quad, quarter = turned_word(degrees)
    word = WordCrop("", (0, 0, 1, 1), 0, np.zeros((30, 100), np.uint8), quad)
    page = overlays.spread([word], [np.array([[1.0] * 10 + [0.0] * 10])], PageSize(width=600, height=500))
    rows, columns = np.nonzero(page > 0.5)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(tuple(quarter), abs=1.5)


@given(st.floats(-180, 180))
def test_a_crop_has_the_page_s_own_pixels_turned_by_the_nearest_quarter(degrees):
    pixels = np.random.default_rng(0).integers(256, size=(250, 300), dtype=np.uint8)
    quad = transform_points(rotation_matrix(-degrees), box_corners((0, 0, 100, 30)))
    place = WordPlace(document="", original="", page=0, box=(200, 100, 100, 50), quad=quad.tolist())
    picture, quarters = crop(Page(pixels, 600, 500), place), degrees / 90
    turns = {round(quarters - 0.001), round(quarters + 0.001)}
    assert picture.share == 0.5
    assert any(np.array_equal(picture.pixels, np.rot90(pixels[45:80, 95:155], each)) for each in turns)


def test_a_collection_is_prepared_once_and_again_when_it_changes(holdings, files, model, tmp_path):
    path = tmp_path / "Lab.examiner"
    with Case.create(path) as lab:
        examine.import_and_examine(Holdings(lab), model, [Arrival(files / "A.png", "First")])
    holdings.case.apply(edits.add_collection(holdings.case.contents, path))
    examine.examine(holdings, model)
    prepared = examine.known_writers(holdings, model)
    examine.import_and_examine(holdings, model, [Arrival(files / "B.png")])
    assert examine.known_writers(holdings, model) is prepared

    with Case.open(path) as lab:
        examine.import_and_examine(Holdings(lab), model, [Arrival(files / "B.png", "Second")])
    examine.examine(holdings, model)
    names = {holdings.snapshot().contents.name(each.writer) for each in result_of(holdings).candidates}
    assert names == {"A", "B", "First (Lab)", "Second (Lab)"}


def test_a_new_style_or_writer_is_not_served_from_what_was_prepared(holdings, model):
    case, before = holdings.case, examine.known_writers(holdings, model)
    exemplar = holdings.snapshot().known.inputs[0].document
    case.apply(edits.describe_exhibit(case.contents, exemplar, name="", style="capitals"))
    styled = examine.known_writers(holdings, model)
    case.apply(edits.add_writer(case.contents, "C"))
    examine.examine(holdings, model)
    assert styled is not before and holdings.snapshot().known.inputs[0].style == "capitals"
    assert len(result_of(holdings).candidates) == 3


def test_a_dropped_page_is_decoded_once(holdings, files, model):
    with mock.patch.object(images, "_decode", wraps=images._decode) as decode:
        examine.import_and_examine(holdings, model, [Arrival(files / "A.png")])
    assert decode.call_count == 1
    assert holdings.case.contents.model_output(holdings.case.contents.questioned[-1].id).words > 4


def test_a_long_import_is_ranked_along_the_way(tmp_path, files, model, monkeypatch):
    monkeypatch.setattr(examine, "RANK_EVERY", 0.0)
    scans = [Arrival(files / "Q.png"), *(Arrival(files / f"{name}.png", name) for name in "AB")]
    with Case.create(tmp_path / "case.examiner") as case:
        examine.import_and_examine(Holdings(case), model, scans)
        assert [len(each.candidates) for each in case.history(case.contents.questioned[0].id)] == [1, 2]
