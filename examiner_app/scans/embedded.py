"""A file that lies inside another file, as the readers of archives, e-mails and PDFs return it."""

from dataclasses import dataclass

from examiner_app.scans.page import RelativeBox
from examiner_app.scans.word_anchors import Anchor


@dataclass(frozen=True, eq=False)
class EmbeddedFile:
    """A file that was found inside another file."""

    name: str
    data: bytes
    listed_last: bool = False
    """Whether its pages come after those of all the other files, at every level.

    Cases refer to pages by position. This is set for the kinds of file that earlier releases did not find, so that the
    pages which those releases did find keep their positions.
    """
    visible_areas: tuple[RelativeBox, ...] = ()
    """The only parts of a picture that its document shows. It is empty for a picture that is not cropped."""
    fragments: tuple[tuple[Anchor, bytes], ...] = ()
    """If the file stands for a page that is made up of many small pictures, these are their places and their bytes."""
