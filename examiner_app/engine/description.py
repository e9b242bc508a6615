"""The output of the handwriting model for one document, and the form in which a case stores it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import TypeAdapter

from ..arrays import pack_arrays, pack_images, unpack_arrays, unpack_images
from ..layout.elements import PageLayout, Suitability
from .crops import WordCrop
from .embedding import Novelty
from .fingerprint import Fingerprint
from .legacy import PROFILE_DEFAULTS
from .normalization import Proportions
from .two_hands import HandRegion

_FINDINGS = TypeAdapter(tuple[tuple[float, ...], bool, tuple[int, ...], tuple[HandRegion, ...], bool | None])


@dataclass(frozen=True, eq=False)
class Profile:
    """A document's handwriting embedding, with the other summary values that are needed to compare it with others."""

    vector: np.ndarray
    """The embedding. The score of two documents is the dot product of theirs."""
    words: int
    """The number of words."""
    amount: float
    """The amount of writing, in average words."""
    fingerprint: Fingerprint
    suitability: Suitability
    novelty: Novelty
    proportions: Proportions
    mirrored: bool = False
    """Whether some of the writing is a mirror image."""
    repeats: tuple[int, ...] = ()
    """The pages that were left out as copies of others."""
    hands: tuple[HandRegion, ...] = ()
    """The regions of each writer if the document seems to have two writers, and otherwise empty."""
    capitals: bool | None = None
    """Whether the writing is in capitals, or None if it is mixed or too short to tell."""
    self_copied: bool = False
    """Whether the writing repeats its letters exactly, as a handwriting font or pasted writing does."""
    revealed_ink: bool = False
    """Whether some of the writing is in white ink that a viewer does not show."""
    style: str = ""
    script: str = ""
    """What the examiner has recorded about the document, if anything. These two are not part of the stored profile."""

    def to_bytes(self) -> bytes:
        """Return the profile in the form that a case stores."""
        figures = np.array([self.words, self.amount])
        measures = np.array([*self.novelty, self.proportions.slant, self.proportions.width])
        marks = {"thumbnails": self.fingerprint.thumbnails, "places": self.fingerprint.places}
        judged = np.array([self.suitability.damage, *self.suitability.scripts])
        found = np.frombuffer(
            _FINDINGS.dump_json(((), self.mirrored, self.repeats, self.hands, self.capitals)), np.uint8
        )
        arrays = {
            "vector": self.vector,
            "figures": figures,
            "suitability": judged,
            "findings": found,
            "measures": measures,
            "flags": np.array([self.self_copied, self.revealed_ink]),
        }
        return pack_arrays(arrays | marks, compress=False)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profile":
        """Read a profile that this or an earlier release stored."""
        arrays = PROFILE_DEFAULTS | unpack_arrays(data)
        words, amount = arrays["figures"][:2].tolist()
        judged = arrays["suitability"]
        marks, suitability = Fingerprint(arrays["thumbnails"], arrays["places"]), Suitability(judged[1:], judged[0])
        _, mirrored, repeats, hands, capitals = _FINDINGS.validate_json(arrays["findings"].tobytes())
        *novelty, slant, width = arrays["measures"].tolist()
        self_copied, revealed_ink = map(bool, arrays["flags"])
        measured = (
            arrays["vector"],
            int(words),
            amount,
            marks,
            suitability,
            Novelty(*novelty),
            Proportions(slant, width),
        )
        return cls(*measured, mirrored, repeats, hands, capitals, self_copied, revealed_ink)


@dataclass(frozen=True, eq=False)
class Description:
    """All that the program computed for a document: its layout, word images, embedding and attention masks."""

    pages: tuple[PageLayout, ...]
    crops: tuple[tuple[WordCrop, ...], ...]
    """The crops of each page's words."""
    profile: Profile | None
    """The profile, or None if no handwriting was found."""
    attention: tuple[tuple[np.ndarray, ...], ...]
    """For each word and network stage, the attention mask over the word's crop, as uint8 at a lower resolution.

    A network without attention has no stages.
    """

    @cached_property
    def words(self) -> list[tuple[int, WordCrop]]:
        """Every word's crop with the index of its page, in reading order."""
        return [(page.index, crop) for page, crops in zip(self.pages, self.crops, strict=True) for crop in crops]

    def output_bytes(self) -> bytes:
        """Return the crops and attention masks as a case stores them. The layout and profile are stored separately."""
        crops = [crop for _, crop in self.words]
        images = [image for crop, maps in zip(crops, self.attention, strict=True) for image in (crop.ink, *maps)]
        places = {
            "quads": np.array([crop.quad for crop in crops]),
            "origins": np.array([crop.origin for crop in crops]),
        }
        return pack_arrays(places | pack_images(images))

    @classmethod
    def from_stored(cls, pages: tuple[PageLayout, ...], output: bytes, profile: Profile | None) -> "Description":
        """Rebuild a description from its layouts, the bytes from `output_bytes`, and its profile."""
        arrays = unpack_arrays(output)
        images = unpack_images(arrays)
        each = max(1, len(images) // max(1, len(arrays["quads"])))
        stored = zip(images[::each], arrays["quads"], map(tuple, arrays["origins"].tolist()), strict=True)
        crops = tuple(
            tuple(WordCrop(word.id, word.box, line, *next(stored)) for line, _, word in page.numbered_words())
            for page in pages
        )
        attention = tuple(tuple(images[start + 1 : start + each]) for start in range(0, len(images), each))
        return cls(pages, crops, profile, attention)
