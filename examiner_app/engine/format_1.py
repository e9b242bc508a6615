"""Descriptions as format 1 of the case file stored them: layout, crops, attention and profile in one."""

import json
from itertools import groupby, islice

import cv2
import numpy as np

from ..arrays import unpack, unpack_images
from ..layout.geometry import corners
from ..layout.ids import new_id
from ..layout.model import Line, Region, Word
from ..layout.pen import SIZE, STROKE
from ..layout.stored import page_from
from .crops import WordCrop
from .description import Description, Profile


def description_from_format_1(data: bytes) -> Description:
    arrays = unpack(data)
    stored, images = json.loads(arrays["pages"].tobytes()), unpack_images(arrays)
    each = max(1, len(images) // max(1, sum(len(page["words"]) for page in stored)))
    inks, pages, crops = iter(images[::each]), [], []
    for page in stored:
        index, words = page["size"][0], page["words"]
        crops.append(
            tuple(
                WordCrop(new_id("word", index, box), tuple(box), line, ink, np.array(quad), tuple(origin))
                for (box, line, quad, origin), ink in zip(words, islice(inks, len(words)), strict=True)
            )
        )
        pages.append(page_from(page, [_region(index, crops[-1])] if words else []))
    attention = tuple(tuple(images[start + 1 : start + each]) for start in range(0, len(images), each))
    profile = Profile.from_bytes(arrays["profile"].tobytes()) if arrays["profile"].size else None
    return Description(tuple(pages), tuple(crops), profile, attention)


def _region(page: int, crops: tuple[WordCrop, ...]) -> Region:
    """Only the crops were kept, so they stand in for the masks."""
    lines = []
    for _, own in groupby(crops, lambda crop: crop.line):
        words = tuple(Word(crop.word, crop.box, (crop.ink > 127).view(np.uint8), crop.origin) for crop in own)
        lines.append(Line(new_id("line", page, words[0].box), words))
    first = crops[0]
    frame = corners((*first.origin, first.ink.shape[1], first.ink.shape[0]))
    to_page = cv2.getPerspectiveTransform(frame.astype(np.float32), first.quad.astype(np.float32))
    return Region(new_id("region", page, first.box), to_page, SIZE, STROKE, False, tuple(lines))
