"""A document's layout as a case keeps it: once, whichever models read it."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import pack, pack_images, unpack, unpack_images
from .model import LeftOut, Line, PageLayout, Reason, Region, Word


def page_facts(page: PageLayout) -> dict:
    left_out = [[part.box, part.reason.name] for part in page.left_out]
    size = [page.index, page.width, page.height]
    return {"size": size, "dpi": page.dpi, "rotation": page.rotation, "left_out": left_out}


def page_from(facts: dict, regions: Sequence[Region]) -> PageLayout:
    index, width, height = facts["size"]
    left_out = tuple(LeftOut(tuple(box), Reason[reason]) for box, reason in facts["left_out"])
    dpi = tuple(facts["dpi"]) if facts["dpi"] else None
    return PageLayout(index, width, height, dpi, facts["rotation"], tuple(regions), left_out)


def layouts_to_bytes(pages: Sequence[PageLayout]) -> bytes:
    stored = [page_facts(page) | {"regions": list(map(_region_facts, page.regions))} for page in pages]
    masks = pack_images([word.mask for page in pages for word in page.words])
    return pack({"pages": np.frombuffer(json.dumps(stored).encode(), np.uint8), **masks})


def layouts_from_bytes(data: bytes) -> tuple[PageLayout, ...]:
    arrays = unpack(data)
    masks, pages = iter(unpack_images(arrays)), json.loads(arrays["pages"].tobytes())
    return tuple(page_from(page, [_region_from(each, masks) for each in page["regions"]]) for page in pages)


def _region_facts(region: Region) -> dict:
    lines = {line.id: [[word.id, word.box, word.corner] for word in line.words] for line in region.lines}
    return vars(region) | {"to_page": region.to_page.tolist(), "lines": lines}


def _region_from(facts: dict, masks: Iterator[np.ndarray]) -> Region:
    lines = tuple(
        Line(key, tuple(Word(word, tuple(box), next(masks), tuple(corner)) for word, box, corner in words))
        for key, words in facts["lines"].items()
    )
    plain = {name: value for name, value in facts.items() if name not in ("to_page", "lines")}
    return Region(**plain, to_page=np.array(facts["to_page"]), lines=lines)
