"""What is refused before any decoding. Every limit lies well above real use."""

from examiner_app.scans.page import ScanError

MAX_FILE_BYTES = 1_000_000_000
"""Uncompressed 48-bit A4 at 1200 dpi takes 836 MB, and this is also the most that a case file can hold in one piece."""
MAX_PAGE_PIXELS = 300_000_000
"""A3 at 1200 dpi is 278 megapixels."""
MAX_PAGES = 1000


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ScanError(
            f"The file is {size / 1e6:,.0f} MB, over the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Split it, or save it with compression."
        )


def page_too_large() -> ScanError:
    return ScanError(
        f"A page is over the limit of {MAX_PAGE_PIXELS // 10**6} megapixels. Scan it at a lower resolution."
    )


def check_page_size(width: int, height: int) -> None:
    if width * height > MAX_PAGE_PIXELS:
        raise page_too_large()


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise ScanError(f"The file has more than {MAX_PAGES:,} pages, which is the limit. Split it.")
