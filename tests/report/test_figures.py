"""Figures are drawn again from their originals, at the scale that they state, and never show what is masked."""

import csv
import io

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from examiner_app.bench.enhancement import Adjustment
from examiner_app.case import edits
from examiner_app.case.edits import dividing, figure_edits, page_edits
from examiner_app.case.edits.bulk_edits import describe_many
from examiner_app.case.edits.removal import remove
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.excerpts import NOT_IN_DOCUMENT, ExcerptImage, ExcerptRenderer, excerpt_of
from examiner_app.case.figures.measure_table import manual_measurements
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Measurement
from examiner_app.case.records.bench import MAX_EXCERPTS, Excerpt, Figure, Pose, Superimposed
from examiner_app.case.verify import verify
from examiner_app.layout.elements import FreehandShape
from examiner_app.layout.geometry import transform_points
from examiner_app.report.elements import GUTTER, PLATE_HEIGHT, TEXT_WIDTH
from examiner_app.report.figure_layout import arrange_figure
from examiner_app.report.measurements import write_measurements
from examiner_app.report.pdf import write_pdf
from examiner_app.workflow.intake import Arrival, import_files

pytestmark = pytest.mark.usefixtures("qapp")
SECRET = (255, 0, 255)
"""The colour of a square an inch across, half an inch from the top left of each page."""


def add(case, name, dpi, writer=None, pages=1):
    pixels = np.full((3 * dpi[1], 4 * dpi[0], 3), 240 - len(case.contents.documents), np.uint8)
    pixels[dpi[1] // 2 : 3 * dpi[1] // 2, dpi[0] // 2 : 3 * dpi[0] // 2] = SECRET
    image, path = Image.fromarray(pixels), case.path.with_name(name)
    image.save(path, dpi=dpi, save_all=True, append_images=[image] * (pages - 1))
    assert not import_files(case, [Arrival(path, writer)])
    return list(case.contents.documents)[-1]


@pytest.fixture
def pair(empty):
    """A letter at 300 dpi, and a fax of a known writer."""
    return empty, add(empty, "letter.tif", (300, 300), pages=2), add(empty, "fax.tif", (200, 100), "Writer A")


def chart(case, *excerpts, **fields):
    case.apply(figure_edits.add_figure(case.contents, figure := Figure(excerpts=excerpts, **fields)))
    return figure.id


def whole(case, document, page=0, **fields):
    return excerpt_of(case.contents, document, page, (0, 0, 9999, 9999), **fields)


def cut(case, excerpt):
    return ExcerptRenderer(Holdings(case), case.contents).cut(excerpt)


def secret_in(pixels):
    pixels = pixels.astype(int)
    return (pixels[..., 0] > pixels[..., 1] + 100) & (pixels[..., 2] > pixels[..., 1] + 100)


def report(case):
    """Its text, every picture that can be lifted out of it, and its pages as printed at 100 dpi."""
    write_pdf(case, path := case.path.with_suffix(".pdf"))
    with pypdfium2.PdfDocument(path) as pdf:
        texts = [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]
        pictures = [each for page in pdf for each in page.get_objects() if isinstance(each, pypdfium2.PdfImage)]
        lifted = [np.array(each.get_bitmap().to_pil().convert("RGB")) for each in pictures]
        return texts, lifted, [np.array(page.render(100 / 72).to_pil().convert("RGB")) for page in pdf]


def test_a_chart_is_printed_at_one_true_scale_and_says_what_it_is(pair):
    case, letter, fax = pair
    excerpts = (
        excerpt_of(case.contents, letter, 0, (100, 100, 400, 400)),
        excerpt_of(case.contents, fax, 0, (50, 25, 300, 150)),
    )
    key = chart(
        case,
        excerpts[0].changed(adjustment=Adjustment(black=10)),
        excerpts[1],
        caption="Two <b>squares",
        enlargement=1.5,
    )
    case.apply(figure_edits.add_arrow(case.contents, key, 0, 1, (110, 110), (140, 140)))
    case.apply(figure_edits.write_note(case.contents, key, 1, "A sharp corner"))
    case.apply(edits.set_details(case.contents, left_out=["pictures"]))  # so that only the chart has the squares
    texts, _, printed = report(case)
    (number,) = (number for number, text in enumerate(texts) if "Figure 1. Two <b>squares" in text)
    said = (
        "A sharp corner",
        "1.5 times true size",
        "400 by 400 pixels from 100, 100",
        "levels 10 to 255",
        "200 × 100 dpi",
    )
    assert [each for each in (*said, excerpts[1].original[:16]) if each not in texts[number]] == []
    squares = secret_in(printed[number])
    assert squares.sum() == pytest.approx(2 * 150**2, rel=0.03) and squares.any(axis=0).sum() == pytest.approx(
        300, abs=4
    )


@pytest.mark.parametrize(
    "mask",
    [(140, 140, 320, 320), FreehandShape(((100, 100), (900, 100), (100, 900))), FreehandShape(((300, 300),), 440)],
)
def test_what_is_masked_afterwards_is_in_no_picture_of_the_report(empty, mask):
    case, letter = empty, add(empty, "letter.tif", (300, 300))
    over = Superimposed(
        document=letter, original="", page=0, pose=Pose(pivot=(0, 0), onto=(500, 100), degrees=9), blend="plain"
    )
    chart(case, whole(case, letter, quarter_turns=1), whole(case, letter, over=over), placement="plate")
    assert any(secret_in(each).any() for each in report(case)[1])
    case.apply(
        (page_edits.mask_shape if isinstance(mask, FreehandShape) else page_edits.mask_region)(
            case.contents, letter, 0, mask
        )
    )
    texts, lifted, _ = report(case)
    assert len(lifted) == 4 and not any(secret_in(each).any() for each in lifted)
    (plate,) = (each for each in texts if "Plate 1" in each)
    assert plate.startswith("3 Figures and plates") and "Masked regions are hatched" in plate
    assert "signatures" not in plate  # The next section starts on another page.


@pytest.mark.parametrize("turns", [0, 1, 2, -1])
def test_a_point_of_the_page_is_found_in_a_turned_cut_of_a_fax(pair, turns):
    case, _, fax = pair
    made = cut(case, excerpt_of(case.contents, fax, 0, (20, 10, 700, 200), quarter_turns=turns))
    rows, columns = np.nonzero(secret_in(made.pixels))
    assert transform_points(made.from_page, np.array([200, 100]))[0] == pytest.approx(
        (columns.mean(), rows.mean()), abs=1.5
    )
    assert len(rows) == pytest.approx(made.dpi**2, rel=0.03)


def test_a_page_that_left_its_document_and_its_masks_is_not_shown(pair):
    case, letter, _ = pair
    key = chart(case, whole(case, letter, 1))
    case.apply(page_edits.mask_region(case.contents, letter, 1, (0, 0, 600, 600)))
    excerpt = case.contents.figures[key].excerpts[0]
    case.apply(dividing.choose_pages(case.contents, letter, [[0]]))
    made = cut(case, excerpt)  # An earlier release kept such a figure.
    assert key not in case.contents.figures
    assert made.absent == NOT_IN_DOCUMENT and made.pixels.min() == 255


def test_a_figure_follows_its_region_and_goes_with_its_document(pair):
    case, letter, fax = pair
    key = chart(case, excerpt_of(case.contents, letter, 0, (200, 200, 100, 100)), whole(case, fax))
    case.apply(dividing.separate_region(case.contents, letter, 0, (100, 100, 400, 400)))
    assert secret_in(cut(case, case.contents.figures[key].excerpts[0]).pixels).all()
    case.apply(removal := remove(case.contents, [case.contents.documents[fax].writer]))
    assert not case.contents.figures
    case.apply(removal.undone())
    figures = case.contents.figures
    case.close()
    with Case.open(case.path) as again:
        assert again.contents.figures == figures and key in figures and not verify(case.path).problems


def test_numbers_notes_and_order_follow_the_edits(pair):
    case, letter, fax = pair
    first, left_out, last = (
        chart(case, whole(case, letter), whole(case, fax), placement=e) for e in ("plate", "none", "figure")
    )
    case.apply(figure_edits.swap_figures(case.contents, first, last))
    assert list(figure_edits.figure_names(case.contents).values()) == ["Figure 1", "Not in the report", "Plate 2"]
    case.apply(figure_edits.add_arrow(case.contents, left_out, 1, 4, (1, 1), (9, 9)))
    case.apply(figure_edits.write_note(case.contents, left_out, 4, "Only here"))
    case.apply(figure_edits.remove_excerpt(case.contents, left_out, 1))
    assert case.contents.figures[left_out].notes == {}
    full = chart(case, *[whole(case, letter)] * MAX_EXCERPTS)
    with pytest.raises(CaseError, match="at most"):
        figure_edits.add_excerpt(case.contents, full, whole(case, fax))


SIDES = st.integers(3, 4000)


@given(
    st.lists(st.tuples(SIDES, SIDES, st.sampled_from([None, 72, 300, 1200])), min_size=1, max_size=14),
    st.sampled_from([None, 1, 40]),
    st.integers(0, 9),
    st.sampled_from(["figure", "plate"]),
)
def test_any_regions_fit_the_page_at_one_scale(shapes, enlargement, columns, placement):
    cuts = [ExcerptImage(np.broadcast_to(np.uint8(0), shape), np.eye(3), dpi) for *shape, dpi in shapes]
    excerpts = [Excerpt(document="", original="", page=0, box=(0, 0, 9, 9), starts_row=e[0] % 4 == 0) for e in shapes]
    figure = Figure(excerpts=excerpts, enlargement=enlargement, columns=columns, placement=placement)
    grid = arrange_figure(figure, cuts, PLATE_HEIGHT)
    assert sum(grid.widths) + GUTTER * (len(grid.widths) - 1) == pytest.approx(TEXT_WIDTH)
    places = [column for row in grid.rows for column in range(len(row))]
    assert not any(column and each.starts_row for column, each in zip(places, excerpts, strict=True))
    for column, (width, height), each in zip(places, grid.sizes, cuts, strict=True):
        assert width <= grid.widths[column] + 1e-6 and height <= PLATE_HEIGHT + 1e-6
        assert not each.dpi or width == pytest.approx(each.pixels.shape[1] / each.dpi * 72 * grid.enlargement)


def test_named_measurements_are_set_against_the_writers_range_and_exported(pair):
    case, letter, fax = pair
    drawn = [(letter, 300, "=Height of t"), (fax, 100, "=height  of T"), (fax, 150, "=Height of t"), (fax, 70, "")]
    for document, length, name in drawn:
        measurement = Measurement(document=document, page=0, points=[(0, 0), (length, 0)], note=name)
        case.apply(edits.add_measurement(case.contents, measurement))
    measures = manual_measurements(case.contents)
    (quantity,) = measures.quantities
    known = measures.spread([fax], quantity)
    assert (known.count, known.range_text, known.holds(measures.spread([letter], quantity))) == (
        2,
        "12.7 to 19.0",
        False,
    )
    assert "*15.9 12.7 to 19.0 (2)" in " ".join(report(case)[0])
    write_measurements(case, path := case.path.with_suffix(".csv"))
    rows = {row["kind"]: row for row in csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))}
    assert (rows["questioned"]["mean"], rows["writer"]["highest"]) == ("25.4", "19.05")
    assert not rows["writer"]["measure"].startswith("=") and case.trail()[-1].action == "Write measurements"


def test_many_exhibits_change_in_one_step_and_only_as_asked(pair):
    case, letter, fax = pair
    case.apply(dividing.separate_pages(case.contents, letter, [1]))
    before = case.contents
    case.apply(change := describe_many(before, [fax, letter], numbering=("K", 9), dpi=(600, 600), style="capitals"))
    exhibits = [case.contents.exhibit_of(each) for each in (fax, letter)]
    assert [each.number for each in exhibits] == ["K9", "K10"]
    assert [each.resolution for each in exhibits[1].sheets] == [(600, 600), (300, 300)]
    assert [each.style for each in case.contents.documents.values()] == ["capitals", "capitals", ""]
    case.apply(change.undone())
    assert (case.contents.exhibits, case.contents.documents) == (before.exhibits, before.documents)
    with pytest.raises(CaseError, match="no scan has"):
        describe_many(before, [fax], dpi=(1, 1))


def test_a_figure_of_a_region_hides_what_its_parent_masks(empty):
    case, letter = empty, add(empty, "letter.tif", (300, 300))
    case.apply(dividing.separate_region(case.contents, letter, 0, (700, 0, 300, 300)))
    chart(case, whole(case, case.contents.questioned[-1].id))
    assert any(secret_in(each).any() for each in report(case)[1])
    case.apply(page_edits.mask_region(case.contents, letter, 0, (140, 140, 320, 320)))
    assert not any(secret_in(each).any() for each in report(case)[1])
