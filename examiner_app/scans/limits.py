"""What is refused before any decoding. Every limit lies well above real use."""

from examiner_app.scans.page import ScanError

MAX_FILE_BYTES = 1_000_000_000
"""Uncompressed 48-bit A4 at 1200 dpi takes 836 MB, and this is also the most that a case file can hold in one piece."""
MAX_PAGE_PIXELS = 300_000_000
"""A3 at 1200 dpi is 278 megapixels."""
MAX_PAGE_SIDE = 100_000
"""In pixels. A till roll of two metres at 1200 dpi has 94,000."""
MAX_PAGES = 1000
MAX_MEMBERS, MAX_NESTING = 5000, 5
"""Of the files inside a file. A scan in a Word file in a ZIP in an e-mail lies three deep."""


class Allowance:
    """What one file may still unpack to, at all depths together."""

    def __init__(self) -> None:
        self.size, self._members = MAX_FILE_BYTES, MAX_MEMBERS

    def take(self, size: int) -> None:
        self.size, self._members = self.size - size, self._members - 1
        if self.size < 0 or self._members < 0:
            limit = f"{MAX_FILE_BYTES / 1e6:,.0f} MB" if self.size < 0 else f"{MAX_MEMBERS:,} files"
            raise ScanError(f"The file unpacks to more than {limit}, which is the limit. Unpack it first.")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise ScanError(f"The file holds files within files more than {MAX_NESTING} deep. Unpack it first.")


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
    if max(width, height) > MAX_PAGE_SIDE:
        raise ScanError(f"A page is over the limit of {MAX_PAGE_SIDE:,} pixels a side. Scan it in parts.")


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise ScanError(f"The file has more than {MAX_PAGES:,} pages, which is the limit. Split it.")
