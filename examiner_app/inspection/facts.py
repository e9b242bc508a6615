"""What a file says about itself and its pages. Facts are not findings, and a file's own statements can be false."""

from dataclasses import dataclass
from enum import StrEnum

from ..layout.elements import Box


class PageOrigin(StrEnum):
    """How the content of a page was made. The values are printed in JSON."""

    SCANNED = "scanned"
    """It is a picture, from a scanner, a camera or a program."""
    TYPED = "typed"
    DRAWN = "drawn"
    """It is made of lines and curves, as writing on a tablet is."""


@dataclass(frozen=True)
class Typography:
    """How most of a page's typed text is set."""

    typeface: str
    size: float
    """The size of the type, in points."""
    left_margin: float
    """The distance of the lines' starts from the left edge, in millimetres."""


@dataclass(frozen=True)
class PageFacts:
    """What inspection established about one page, such as its size and whether it was scanned or typed."""

    width: int
    height: int
    """`width` and `height` are in pixels."""
    part: str = ""
    """The name of the embedded file that holds the page, or an empty string."""
    origins: tuple[PageOrigin, ...] = (PageOrigin.SCANNED,)
    """A page can have several origins, such as a scan with text typed on it. A blank PDF page has none."""
    size_mm: tuple[float, float] | None = None
    scan_dpi: float | None = None
    """The resolution of a scan, if it is known."""
    paper: tuple[int, ...] | None = None
    """The RGB colour of a scan's paper."""
    typography: Typography | None = None
    pictures: tuple[Box, ...] = ()
    """The pictures on a PDF page that are not part of its scan, including logos."""
    has_ocr_text: bool = False
    """Whether text lies invisibly on or under the scan, as text recognition leaves it."""
    words: int = 0
    """The number of handwritten words that were inspected."""


@dataclass(frozen=True)
class DigitalSignature:
    """A digital signature in a PDF. Whether its certificate belongs to the person it names is not checked."""

    field: str
    signer: str
    """The name in the certificate."""
    issuer: str
    signed_at: str
    """The time that the signer's computer stated, or an empty string."""
    intact: bool | None
    """Whether the signed bytes are still those that were signed, or None if that could not be checked."""
    revision: int | None
    """The number of the revision that it signs, from 1. It is None if the signed bytes are not a whole revision."""
    changed_pages: tuple[int, ...]
    """The indices in the document of the pages that were changed or added after it."""
    removed_pages: int = 0


@dataclass(frozen=True)
class FileFacts:
    """What inspection established about a file, or one inside it, such as its producer, revisions and signatures."""

    part: str
    """The name of the embedded file, or an empty string for the file that was handed in."""
    format: str
    properties: tuple[tuple[str, str], ...] = ()
    """Names and values as the file states them, such as its producer, its author and its dates."""
    revisions: int = 1
    """The number of versions that a PDF holds, including the last."""
    signatures: tuple[DigitalSignature, ...] = ()
