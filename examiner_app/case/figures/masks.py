"""Decides which parts of a page must be hidden in every picture of it."""

from examiner_app.case.records import StoredPageEdits
from examiner_app.case.records.contents import Contents
from examiner_app.layout.elements import Box


def display_edits(contents: Contents, document: str, page: int) -> StoredPageEdits:
    """Return a document's edits on a page, together with the masks that other documents have on the same scanned page.

    Making a region into a document masks that region in its parent. Such a mask does not hide the region itself.
    """
    own, scan = contents.documents[document].edits_on(page), contents.exhibit_of(document).sha256
    masks, shapes = list(own.masks), list(own.shapes)
    for other in contents.documents.values():
        if (edits := other.edits.get(page)) and contents.exhibit_of(other.id).sha256 == scan:
            masks += [mask for mask in edits.masks if not any(_contains(mask, region) for region in own.keep)]
            shapes += edits.shapes
    return own.changed(masks=tuple(dict.fromkeys(masks)), shapes=tuple(dict.fromkeys(shapes)))


def _contains(outer: Box, inner: Box) -> bool:
    return all(0 <= inner[axis] - outer[axis] <= outer[axis + 2] - inner[axis + 2] for axis in (0, 1))
