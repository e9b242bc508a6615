"""The pictures that show a finding of an inspection. None of them shows anything that is masked or redacted."""

from dataclasses import replace

from examiner_app.case.holdings import Holdings
from examiner_app.case.masking import is_wholly_shown
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.inspections import PageArea, PlacedFinding
from examiner_app.inspection.figures import Picture, file_pictures, page_pictures
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.scans.page import Page


def pictures_of(holdings: Holdings, place: PlacedFinding) -> list[Picture]:
    """Return the pictures that illustrate a possible alteration, to be shown side by side.

    Pictures of a file's earlier revisions or hidden content are rendered directly from the original file, so they are
    returned only if nothing in that file is masked. Raises CaseError or ScanError if the file is damaged.
    """
    contents, found = holdings.case.contents, place.finding

    def page_of(area: PageArea) -> Page:
        sha = contents.exhibit_of(area.document).sha256
        return next(holdings.pages(area.document, sha, [area.page], MAX_DECODED_PIXELS))

    page, exhibit = page_of(place), contents.exhibit_of(place.document)
    if found and (found.hidden or found.earlier) and _has_original(contents, place.document):
        # Joining files may have moved the page since it was inspected.
        found = replace(found, page=None if found.page is None else place.page, part=exhibit.sheets[place.page].part)
        return file_pictures(found, holdings.original(place.document, exhibit.sha256), page)
    return page_pictures(page, place.box, found, page_of(place.other) if place.other else None)


def _has_original(contents: Contents, document: str) -> bool:
    substituted = {sha for each in contents.handovers.values() for sha in each.substituted}
    return is_wholly_shown(contents, document) and contents.exhibit_of(document).sha256 not in substituted
