"""One edit that sets the scale, details or style of many documents."""

from collections.abc import Sequence
from typing import Any

from examiner_app.case.edits.page_edits import check_resolution, with_resolution
from examiner_app.case.edits.summaries import values_text
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents


def describe_many(contents: Contents, documents: Sequence[str], **wanted: Any) -> Change:
    """Return one change that gives several documents, and their exhibits, the same details.

    `wanted` may hold any fields of `Exhibit`, and `style`, `script`, `dpi` and `numbering`. A `dpi` of None restores
    the resolution that the file states. `numbering` is a prefix and a first number, from which the exhibits are
    numbered in the order of `documents`.
    """
    records, what = [contents.documents[key] for key in documents], values_text(wanted)
    stated = {name: wanted.pop(name) for name in ("style", "script") if name in wanted}
    numbering = wanted.pop("numbering", None)
    steps = [alter(each, **stated) for each in records]
    rescaled, dpi = "dpi" in wanted, wanted.pop("dpi", None)
    check_resolution(dpi)
    for place, key in enumerate(dict.fromkeys(each.exhibit for each in records)):
        exhibit, fields = contents.exhibits[key], dict(wanted)
        if rescaled:
            pages = [page for each in records if each.exhibit == key for page in each.pages]
            fields["sheets"] = with_resolution(exhibit, pages, dpi)
        if numbering:
            fields["number"] = f"{numbering[0]}{numbering[1] + place}"
        steps.append(alter(exhibit, **fields))
    return change("Edit details of exhibits", f"{', '.join(map(contents.name, documents))}: {what}", *steps)
