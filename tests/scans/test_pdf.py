import hashlib
import io
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pikepdf
import pytest

from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import ExclusionReason
from examiner_app.scans.page import ScanError
from examiner_app.scans.read import count_pages, read_page, read_pages, skipped_embedded_files
from examiner_training.synthetic import write_page

SCAN = np.random.default_rng(0).integers(0, 256, (400, 300), dtype=np.uint8)  # 72 by 96 points at 300 dpi
WHOLE_PAGE = "72 0 0 96 0 0 cm /I0 Do"


def stream(entries, data):
    return f"<< {entries} /Length {len(data)} >>\nstream\n".encode() + data + b"\nendstream"


def pdf(content=WHOLE_PAGE, pictures=(SCAN,), *, size=(72, 96), page="", trailer="", pages=1):
    """Object 4 is a form that draws picture 0 at half size."""
    names = " ".join(f"/I{i} {5 + i} 0 R" for i in range(len(pictures)))
    kids = " ".join(f"{5 + len(pictures) + i} 0 R" for i in range(pages))
    resources = f"/Resources << /XObject << {names} /Half 4 0 R >> >>"
    image = "/Subtype /Image /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /FlateDecode /Height {} /Width {}"
    page_size = (
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size[0]} {size[1]}] /Contents 3 0 R {resources} {page} >>"
    )
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {pages} /Kids [{kids}] >>".encode(),
        stream("", content.encode()),
        stream("/Subtype /Form /BBox [0 0 36 48]", b"36 0 0 48 0 0 cm /I0 Do"),
        *(stream(image.format(*picture.shape), zlib.compress(picture.tobytes())) for picture in pictures),
        *[page_size.encode()] * pages,
    ]
    data, table = b"%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(data)}\n%%EOF\n"
    return data + (table + end).encode()


@pytest.mark.parametrize(
    "data",
    [
        pdf(),
        pdf("q 72 0 0 48 0 48 cm /I0 Do Q 72 0 0 48 0 0 cm /I1 Do", [SCAN[:200], SCAN[200:]]),
        pdf("2 0 0 2 0 0 cm /Half Do"),
        pdf("96 0 0 72 0 0 cm /I0 Do", [np.rot90(SCAN)], size=(96, 72), page="/Rotate 90"),
        b"Content-Type: application/pdf\r\n\r\n" + pdf() + b"\0" * 2000,
    ],
    ids=["plain", "in strips", "inside a form", "rotated", "with junk around it"],
)
def test_the_scan_inside_comes_out_pixel_for_pixel(data):
    (page,) = read_pages(data)
    assert page.dpi == (300, 300)
    assert np.array_equal(page.pixels, SCAN)


def test_a_fax_gets_square_pixels():
    page = read_page(pdf(pictures=[SCAN[::2]]), 0)
    assert (page.width, page.height, page.dpi) == (300, 400, (300, 300))


def test_ink_added_on_a_tablet_is_drawn_finely_even_on_a_coarse_scan():
    ink = "/Annots [<< /Subtype /Ink /F 4 /Rect [0 0 72 96] /C [0 0 0] /BS << /W 2 >> /InkList [[10 48 60 48]] >>]"
    page = read_page(pdf(pictures=[np.full((96, 72), 255, np.uint8)], page=ink), 0)
    assert page.dpi == (300, 300)
    assert page.pixels[200, 150] == 0
    assert page.pixels[100, 150] == 255


def test_a_small_dense_logo_does_not_set_the_resolution():
    page = read_page(pdf("q 72 0 0 96 0 0 cm /I0 Do Q 6 0 0 8 0 0 cm /I0 Do"), 0)
    assert page.dpi == (300, 300)


def test_a_page_of_one_point_a_pixel_is_not_enlarged():
    page = read_page(pdf("300 0 0 400 0 0 cm /I0 Do", size=(300, 400)), 0)
    assert page.dpi is None
    assert np.array_equal(page.pixels, SCAN)


def test_a_password_is_named_as_the_cause():
    owner, user = (hashlib.sha256(word).hexdigest() for word in (b"owner", b"user"))
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{owner}> /U <{user}> >> /ID [<00> <00>]"
    with pytest.raises(ScanError, match="password"):
        count_pages(pdf(trailer=lock))


def test_a_file_that_breaks_off_in_a_later_revision_is_refused():
    with pytest.raises(ScanError, match="truncated"):
        count_pages(pdf() + b"9 0 obj\n<< /Length 900 >>\nstream\nabc")


def test_limits_are_refused_from_the_headers():
    with pytest.raises(ScanError, match="1,000 pages"):
        count_pages(pdf(pages=1001))
    with pytest.raises(ScanError, match="300 megapixels"):
        read_page(pdf().replace(b"/Height 400 /Width 300", b"/Height 20000 /Width 20000"), 0)


def edited(data, edit, **options):
    file = io.BytesIO()
    with pikepdf.open(io.BytesIO(data)) as document:
        edit(document)
        document.save(file, **options)
    return file.getvalue()


def test_a_portfolio_s_scans_follow_its_cover_sheet():
    def attach(document):
        document.Root.Collection = pikepdf.Dictionary()
        document.attachments["letter.pdf"] = pdf(pictures=[255 - SCAN], pages=2)
        document.attachments["seal.xml"] = b"<seal/>"

    data = edited(pdf(), attach, object_stream_mode=pikepdf.ObjectStreamMode.generate)
    pages = list(read_pages(data))
    assert [(page.index, page.part) for page in pages] == [(0, ""), (1, "letter.pdf"), (2, "letter.pdf")]
    assert np.array_equal(pages[2].pixels, 255 - SCAN)
    assert [(each.name, each.harmless) for each in skipped_embedded_files(data)] == [("seal.xml", True)]


def test_the_page_s_unit_of_length_counts():
    assert read_page(pdf("36 0 0 48 0 0 cm /I0 Do", size=(36, 48), page="/UserUnit 2"), 0).dpi == (300, 300)


def test_a_mask_finer_than_its_picture_sets_the_resolution():
    def mask(document):
        pictures = document.pages[0].Resources.XObject
        pictures.I0.SMask = pictures.I1

    page = read_page(edited(pdf(pictures=[np.zeros((2, 2), np.uint8), SCAN]), mask), 0)
    assert page.dpi == (300, 300) and np.abs(page.pixels.astype(int) - (255 - SCAN)).max() <= 1


def test_a_scan_in_a_signature_field_is_read():
    field = "/Annots [<< /Subtype /Widget /FT /Sig /T (s) /F 4 /Rect [0 0 72 96] /AP << /N 4 0 R >> >>]"
    assert np.array_equal(read_page(pdf("", page=field), 0).pixels, SCAN)


def test_a_page_that_is_too_large_is_refused_before_any_is_drawn():
    data = pdf(pictures=[SCAN, SCAN[:7]]).replace(b"/Height 7 /Width 300", b"/Height 20000 /Width 20000")
    with pytest.raises(ScanError, match="300 megapixels"):
        count_pages(data)


def written(content, **options):
    """A page of 6 by 4 inches, and the words found on it. Picture 0 is handwriting of 5 by 1.5 inches."""
    hand = write_page(1, 1, lines=2, width=1500).pixels
    hand = np.pad(hand, ((0, max(0, 450 - len(hand))), (0, 0)), constant_values=255)[:450]

    def add_font(document):
        font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1, "/BaseFont": pikepdf.Name("/Times-Italic")}
        document.pages[0].Resources.Font = pikepdf.Dictionary(F=pikepdf.Dictionary(font))

    page = read_page(edited(pdf(content, [hand], size=(432, 288), **options), add_font), 0)
    return page, analyse_layout(page)


HAND = "q 360 0 0 108 20 20 cm /I0 Do Q "


@pytest.mark.parametrize("turn", ["", "/Rotate 90"])
def test_a_pdf_s_own_text_and_mark_up_are_shown_and_never_taken_for_writing(turn):
    _, alone = written(HAND, page=turn)
    marker = "/Annots [<< /Subtype /Highlight /C [1 1 0] /Rect [20 20 380 128] "
    marker += "/QuadPoints [20 128 380 128 20 20 380 20] >>]"
    page, layout = written(HAND + "BT /F 22 Tf 40 85 Td (typed across the writing) Tj ET", page=marker + turn)
    assert len(alone.words) > 5 and [word.box for word in layout.words] == [word.box for word in alone.words]
    assert page.pixels.ndim == 3 and ExclusionReason.PRINT in [part.reason for part in layout.left_out]


def test_redacted_writing_stays_covered():
    cover = "/Annots [<< /Subtype /Square /C [0 0 0] /IC [0 0 0] /Rect [0 0 432 288] >>]"
    assert written(HAND + "BT /F 9 Tf 40 250 Td (a) Tj ET", page=cover)[1].words == ()


def test_a_small_photograph_on_a_large_page_keeps_its_resolution():
    _, full = written(HAND)
    page, small = written("q 90 0 0 27 20 20 cm /I0 Do Q")
    assert page.dpi == (1200, 1200) and len(small.words) == len(full.words)


SCRIBBLE = "1 w 20 20 m 40 60 l 60 20 l 80 60 l 100 20 l 120 60 l 140 20 l S"


@pytest.mark.parametrize("size", [(595, 9000), (9000, 595), (9000, 9000)], ids=str)
def test_a_tablet_s_endless_page_keeps_the_resolution_of_its_strokes(size):
    usual, endless = (read_page(pdf(SCRIBBLE, size=each), 0, max_pixels=10**6) for each in ((595, 842), size))
    assert endless.handwriting_layer.pixels.shape == pytest.approx(usual.handwriting_layer.pixels.shape, abs=2)
    assert endless.width / size[0] * 72 == pytest.approx(300 if 595 in size else 80, abs=1)


def test_a_drawing_that_fills_a_huge_page_is_not_enlarged_without_need():
    page = read_page(pdf("20 0 0 60 0 0 cm " + SCRIBBLE, size=(3000, 4000)), 0, max_pixels=10**5)
    assert page.width * page.height < 60e6


@pytest.mark.parametrize(("writer", "count"), [("016", 65), ("025", 55)])
def test_a_real_endless_page_gives_its_words(shared_data, writer, count):
    data = (shared_data / "digital" / f"tablet-endless-page-writer-{writer}.pdf").read_bytes()
    assert len(analyse_layout(read_page(data, 0, max_pixels=10**7)).words) == pytest.approx(count, rel=0.1)


def test_many_threads_read_at_once_and_may_abandon_a_file():
    data = pdf(pages=6)

    def read(count):
        return [np.array_equal(page.pixels, SCAN) for _, page in zip(range(count), read_pages(data), strict=False)]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(read, [2, 6] * 9)) == [[True] * 2, [True] * 6] * 9
