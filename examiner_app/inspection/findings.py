"""What an inspection points at. These are plain values, which `figures.py` can turn into pictures at any later time."""

from dataclasses import dataclass
from enum import StrEnum

from ..bench.enhancement import Adjustment
from ..layout.elements import Box
from ..layout.geometry import bounding_box, box_corners
from ..scans.page import RelativeBox

MAX_QUOTED = 200
"""The most characters of a document's own text that a message quotes."""


class FindingKind(StrEnum):
    """The kinds of possible alteration that the program reports. The values are printed in JSON."""

    OTHER_INK = "other-ink"
    REPEATED_WRITING = "repeated-writing"
    PLACED_IMAGE = "placed-image"
    HIDDEN_CONTENT = "hidden-content"
    REVISION = "revision"
    ODD_PAGE = "odd-page"


@dataclass(frozen=True)
class Counterpart:
    """The location of the other copy of some writing that was found twice."""

    document: str | None
    """The caller's key of the other document, or None if it is in the same one."""
    page: int
    box: Box
    matrix: tuple[tuple[float, ...], ...]
    """The 3 by 3 transform from the finding's page to this page, which lays the one writing over the other."""


class Concealment(StrEnum):
    """The ways in which a file can hold something that a viewer does not show."""

    COVERED = "covered"
    INVISIBLE = "invisible"
    OFF_PAGE = "off-page"
    CROPPED = "cropped"


@dataclass(frozen=True)
class HiddenContent:
    """Content of a PDF page that a viewer does not show, with the objects to remove or recolour to reveal it."""

    concealment: Concealment
    objects: tuple[int, ...] = ()
    """In a PDF, the positions in the page's drawing order of the covers, or else of the hidden objects."""
    text: str = ""
    """The hidden text, if it is typed."""


@dataclass(frozen=True)
class EarlierVersion:
    """An earlier version of a page that the file still holds."""

    revision: int
    """The number of the revision, from 1 for the oldest."""
    page: int | None
    """The page's index in that revision of its PDF, or None if the page was added later."""
    changes: tuple[tuple[str, str], ...] = ()
    """Each changed passage of text, as it read then and as it reads now."""


@dataclass(frozen=True)
class Finding:
    """A place that the examiner should look at. It is not an opinion that the document was altered."""

    kind: FindingKind
    page: int | None
    """The page's index in the document. It is None if no page shows the place, as for a page that was removed."""
    box: Box | None
    """The place on that page, or None if the finding has no place."""
    message: str
    part: str = ""
    """The name of the embedded file that the finding concerns, such as an attachment. It is otherwise empty."""
    view: Adjustment | None = None
    """For another ink, the view that separates it best from the page's ink."""
    counterpart: Counterpart | None = None
    hidden: HiddenContent | None = None
    earlier: EarlierVersion | None = None


def box_in_pixels(area: RelativeBox, size: tuple[int, int]) -> Box:
    """Return an area as a box on a page with this width and height in pixels."""
    return bounding_box(box_corners(area) * size, *size)


def quoted(text: str) -> str:
    """Return a document's text in quotation marks, on one line and shortened if it is long."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= MAX_QUOTED else f'"{text[:MAX_QUOTED]}..."'
