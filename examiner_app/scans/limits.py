"""Limits that are checked before anything is decoded. Every limit lies well above real use."""

from examiner_app.scans.page import ScanError

MAX_FILE_BYTES = 1_000_000_000
"""Uncompressed 48-bit A4 at 1200 dpi takes 836 MB. This is also the most that a case file can store in one piece."""
MAX_PAGE_PIXELS = 300_000_000
"""A3 at 1200 dpi is 278 megapixels."""
MAX_PAGE_SIDE = 100_000
"""The limit on a page's width and height in pixels. A receipt of two metres at 1200 dpi has 94,000."""
MAX_XML_BYTES = 100_000_000
"""The limit on one XML part of an office document, which takes many times its size in memory once it is parsed."""
MAX_PAGES = 1000
MAX_EMBEDDED_FILES = 5000
MAX_NESTING = 5
"""The limit on levels of files inside files. A scan in a Word file in a ZIP in an e-mail is at level three."""


class UnpackBudget:
    """Tracks how many more bytes and files may be unpacked from one input file, such as an archive or an e-mail.

    Containers that are nested inside the file share the same budget.
    """

    def __init__(self) -> None:
        self.size, self._members = MAX_FILE_BYTES, MAX_EMBEDDED_FILES

    def spend(self, size: int) -> None:
        """Count one embedded file of `size` bytes, and raise `ScanError` if that exceeds a limit."""
        self.size, self._members = self.size - size, self._members - 1
        if self.size < 0 or self._members < 0:
            limit = f"{MAX_FILE_BYTES / 1e6:,.0f} MB" if self.size < 0 else f"{MAX_EMBEDDED_FILES:,} files"
            raise ScanError(f"The file unpacks to more than {limit}, which is the limit. Unpack it first.")


def check_nesting(depth: int) -> None:
    """Raise `ScanError` if an embedded file lies too many levels deep."""
    if depth > MAX_NESTING:
        raise ScanError(f"The file has more than {MAX_NESTING} levels of files inside files. Unpack it first.")


def check_file_size(size: int) -> None:
    """Raise `ScanError` if a file of `size` bytes is too large."""
    if size > MAX_FILE_BYTES:
        raise ScanError(
            f"The file is {size / 1e6:,.0f} MB, over the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Split it, or save it with compression."
        )


def page_too_large_error() -> ScanError:
    """Return the error for a page with too many pixels."""
    return ScanError(
        f"A page is over the limit of {MAX_PAGE_PIXELS // 10**6} megapixels. Scan it at a lower resolution."
    )


def check_page_size(width: int, height: int) -> None:
    """Raise `ScanError` if a page of this size, in pixels, is too large."""
    if width * height > MAX_PAGE_PIXELS:
        raise page_too_large_error()
    if max(width, height) > MAX_PAGE_SIDE:
        raise ScanError(f"A page is over the limit of {MAX_PAGE_SIDE:,} pixels in width or height. Scan it in parts.")


def check_page_count(count: int) -> None:
    """Raise `ScanError` if a file has too many pages."""
    if count > MAX_PAGES:
        raise ScanError(f"The file has more than {MAX_PAGES:,} pages, which is the limit. Split it into smaller files.")
