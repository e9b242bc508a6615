"""What is known of a document once a model has read it, and its stored form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import pack, pack_images, unpack, unpack_images
from ..layout.model import SCRIPTS, PageLayout, Suitability
from .crops import WordCrop
from .fingerprint import Fingerprint


@dataclass(frozen=True, eq=False)
class Profile:
    """All that comparing needs."""

    vector: np.ndarray
    """Compared by `pooling.scores_of`."""
    words: int
    amount: float
    """The amount of writing, in average words."""
    single_hand_log_lr: float
    """The unbounded log10 ratio between the document's two least alike parts. NaN where it cannot be measured."""
    fingerprint: Fingerprint
    suitability: Suitability
    strangeness: float
    """How far the network's features lie from those of the writing that it was trained on."""

    def to_bytes(self) -> bytes:
        figures = np.array([self.words, self.amount, self.single_hand_log_lr])
        marks = {"thumbnails": self.fingerprint.thumbnails, "places": self.fingerprint.places}
        judged = np.array([self.strangeness, self.suitability.damage, *self.suitability.scripts])
        return pack({"vector": self.vector, "figures": figures, "suitability": judged, **marks}, compress=False)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profile":
        arrays = unpack(data)
        words, amount, single_hand_log_lr = arrays["figures"].tolist()
        judged = arrays.get("suitability", np.zeros(2 + len(SCRIPTS)))  # one stored without is in no known script
        marks, suitability = Fingerprint(arrays["thumbnails"], arrays["places"]), Suitability(judged[2:], judged[1])
        return cls(arrays["vector"], int(words), amount, single_hand_log_lr, marks, suitability, float(judged[0]))


@dataclass(frozen=True, eq=False)
class Description:
    pages: tuple[PageLayout, ...]
    crops: tuple[tuple[WordCrop, ...], ...]
    """For each page, its words as the model took them."""
    profile: Profile | None
    """None when no handwriting was found."""
    attention: tuple[tuple[np.ndarray, ...], ...]
    """For each word and stage, the soft mask over the word's crop: uint8, at a lower resolution. A network without
    attention has no stages."""

    @cached_property
    def words(self) -> list[tuple[int, WordCrop]]:
        """Each with its page's index, in reading order."""
        return [(page.index, crop) for page, crops in zip(self.pages, self.crops, strict=True) for crop in crops]

    def output_bytes(self) -> bytes:
        """The crops and their attention. The layout and the profile are stored apart."""
        crops = [crop for _, crop in self.words]
        images = [image for crop, maps in zip(crops, self.attention, strict=True) for image in (crop.ink, *maps)]
        places = {
            "quads": np.array([crop.quad for crop in crops]),
            "origins": np.array([crop.origin for crop in crops]),
        }
        return pack(places | pack_images(images))

    @classmethod
    def from_stored(cls, pages: tuple[PageLayout, ...], output: bytes, profile: Profile | None) -> "Description":
        arrays = unpack(output)
        images = unpack_images(arrays)
        each = max(1, len(images) // max(1, len(arrays["quads"])))
        stored = zip(images[::each], arrays["quads"], map(tuple, arrays["origins"].tolist()), strict=True)
        crops = tuple(
            tuple(WordCrop(word.id, word.box, line, *next(stored)) for line, _, word in page.numbered_words())
            for page in pages
        )
        attention = tuple(tuple(images[start + 1 : start + each]) for start in range(0, len(images), each))
        return cls(pages, crops, profile, attention)
