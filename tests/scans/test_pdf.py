import hashlib
import io
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2 as pdfium
import pytest

from examiner_app.scans.page import ScanError
from examiner_app.scans.read import count_pages, read_page, read_pages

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


def test_a_portfolio_s_cover_sheet_is_not_taken_for_its_scans():
    document, file = pdfium.PdfDocument(pdf(page="/Collection << >>")), io.BytesIO()
    document.new_attachment("letter.pdf").set_data(pdf())
    document.save(file)
    document.close()
    with pytest.raises(ScanError, match="portfolio"):
        count_pages(file.getvalue())


def test_many_threads_read_at_once_and_may_abandon_a_file():
    data = pdf(pages=6)

    def read(count):
        return [np.array_equal(page.pixels, SCAN) for _, page in zip(range(count), read_pages(data), strict=False)]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(read, [2, 6] * 9)) == [[True] * 2, [True] * 6] * 9
