"""Converts a document's layout to and from bytes. A case stores the layout once, however many models use it."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import pack_arrays, pack_images, unpack_arrays, unpack_images
from .elements import ExcludedArea, ExclusionReason, Line, PageLayout, Region, Word


def _page_fields(page: PageLayout) -> dict:
    left_out = [[part.box, part.reason.name] for part in page.left_out]
    size = [page.index, page.width, page.height]
    revealed = {"revealed_ink": True} if page.revealed_ink else {}
    return {"size": size, "dpi": page.dpi, "rotation": page.rotation, "left_out": left_out} | revealed


def page_layout_from_fields(fields: dict, regions: Sequence[Region]) -> PageLayout:
    """Build a page's layout from its regions and from the dictionary in which its other fields were serialized.

    `fields` has "size" (page index, width and height), "dpi", "rotation" and "left_out" (the excluded areas). It may
    also have the flag "revealed_ink".
    """
    index, width, height = fields["size"]
    left_out = tuple(ExcludedArea(tuple(box), ExclusionReason[reason]) for box, reason in fields["left_out"])
    dpi = tuple(fields["dpi"]) if fields["dpi"] else None
    return PageLayout(index, width, height, dpi, fields["rotation"], tuple(regions), left_out, "revealed_ink" in fields)


def layouts_to_bytes(pages: Sequence[PageLayout]) -> bytes:
    """Serialize the layouts of a document's pages, including their word masks."""
    stored = [_page_fields(page) | {"regions": list(map(_region_fields, page.regions))} for page in pages]
    masks = pack_images([word.mask for page in pages for word in page.words])
    return pack_arrays({"pages": np.frombuffer(json.dumps(stored).encode(), np.uint8), **masks})


def layouts_from_bytes(data: bytes) -> tuple[PageLayout, ...]:
    """Restore the page layouts that `layouts_to_bytes` serialized."""
    arrays = unpack_arrays(data)
    masks, pages = iter(unpack_images(arrays)), json.loads(arrays["pages"].tobytes())
    return tuple(
        page_layout_from_fields(page, [_region_from(each, masks) for each in page["regions"]]) for page in pages
    )


def _region_fields(region: Region) -> dict:
    lines = {line.id: [[word.id, word.box, word.corner] for word in line.words] for line in region.lines}
    return vars(region) | {"to_page": region.to_page.tolist(), "lines": lines}


def _region_from(fields: dict, masks: Iterator[np.ndarray]) -> Region:
    lines = tuple(
        Line(key, tuple(Word(word, tuple(box), next(masks), tuple(corner)) for word, box, corner in words))
        for key, words in fields["lines"].items()
    )
    plain = {name: value for name, value in fields.items() if name not in ("to_page", "lines")}
    return Region(**plain, to_page=np.array(fields["to_page"]), lines=lines)
