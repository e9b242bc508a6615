"""What is known of a document once a model has read it, and its stored form."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..layout.model import SCRIPTS, LeftOut, PageLayout, Reason, Suitability, Word
from .arrays import pack, unpack
from .fingerprint import Fingerprint


@dataclass(frozen=True, eq=False)
class Profile:
    """All that comparing needs."""

    vector: np.ndarray
    """Compared by `pooling.scores_of`."""
    words: int
    amount: float
    """The amount of writing, in average words."""
    unity: float
    """The unbounded log10 ratio between the document's two least alike parts. NaN where it cannot be measured."""
    fingerprint: Fingerprint
    suitability: Suitability
    strangeness: float
    """How far the network's features lie from those of the writing that it was trained on."""

    def to_bytes(self) -> bytes:
        figures = np.array([self.words, self.amount, self.unity])
        marks = {"thumbnails": self.fingerprint.thumbnails, "places": self.fingerprint.places}
        judged = np.array([self.strangeness, self.suitability.damage, *self.suitability.scripts])
        return pack({"vector": self.vector, "figures": figures, "suitability": judged, **marks}, compress=False)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profile":
        arrays = unpack(data)
        words, amount, unity = arrays["figures"].tolist()
        judged = arrays.get("suitability", np.zeros(2 + len(SCRIPTS)))  # one stored without is in no known script
        marks, suitability = Fingerprint(arrays["thumbnails"], arrays["places"]), Suitability(judged[2:], judged[1])
        return cls(arrays["vector"], int(words), amount, unity, marks, suitability, float(judged[0]))


@dataclass(frozen=True, eq=False)
class Description:
    pages: tuple[PageLayout, ...]
    profile: Profile | None
    """None when no handwriting was found."""
    attention: tuple[tuple[np.ndarray, ...], ...]
    """For each word and stage, the soft mask over the word's ink: uint8, at a lower resolution. A network without
    attention has no stages."""

    @cached_property
    def words(self) -> list[tuple[int, Word]]:
        """Each with its page's index, in reading order."""
        return [(page.index, word) for page in self.pages for word in page.words]

    def to_bytes(self) -> bytes:
        pages = [
            {
                "size": [page.index, page.width, page.height],
                "dpi": page.dpi,
                "rotation": page.rotation,
                "words": [[word.box, word.line, word.quad.tolist(), word.origin] for word in page.words],
                "left_out": [[part.box, part.reason.name] for part in page.left_out],
            }
            for page in self.pages
        ]
        images = [
            image for (_, word), maps in zip(self.words, self.attention, strict=True) for image in (word.ink, *maps)
        ]
        return pack(
            {
                "pages": np.frombuffer(json.dumps(pages).encode(), np.uint8),
                "profile": np.frombuffer(self.profile.to_bytes() if self.profile else b"", np.uint8),
                "shapes": np.array([image.shape for image in images], np.int32).reshape(-1, 2),
                "pixels": np.concatenate([np.zeros(0, np.uint8), *(image.ravel() for image in images)]),
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Description":
        arrays = unpack(data)
        stored, shapes = json.loads(arrays["pages"].tobytes()), arrays["shapes"]
        flat = np.split(arrays["pixels"], np.cumsum(shapes.prod(1))[:-1])
        images = [pixels.reshape(shape) for pixels, shape in zip(flat, shapes, strict=False)]
        each = max(1, len(images) // max(1, sum(len(page["words"]) for page in stored)))
        inks = iter(images[::each])
        pages = []
        for page in stored:
            words = (Word(tuple(b), line, next(inks), np.array(quad), tuple(at)) for b, line, quad, at in page["words"])
            left_out = tuple(LeftOut(tuple(box), Reason[reason]) for box, reason in page["left_out"])
            index, width, height = page["size"]
            dpi = tuple(page["dpi"]) if page["dpi"] else None
            pages.append(PageLayout(index, width, height, dpi, page["rotation"], tuple(words), left_out))
        attention = tuple(tuple(images[start + 1 : start + each]) for start in range(0, len(images), each))
        profile = Profile.from_bytes(arrays["profile"].tobytes()) if arrays["profile"].size else None
        return cls(tuple(pages), profile, attention)
