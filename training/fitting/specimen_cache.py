"""Keeping described specimens beside a collection's words, so that an interrupted or repeated calibration reuses
them."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from examiner_app.arrays import pack_arrays, unpack_arrays
from examiner_app.atomic_files import write_atomically
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.engine.two_hands import Passages
from examiner_app.provenance import description_key

from ..data.store import StoredPage
from .specimens import SPECIMEN_VERSION, DescribedSpecimen


class SpecimenCache:
    """A disk cache of the features of calibration samples, for one model and seed, with one file for each writer."""

    def __init__(self, model: Model, seed: int) -> None:
        # The back end is fitted to its network's features, so it identifies both.
        settings = SPECIMEN_VERSION, description_key(), seed, model.card.page_branch, model.back_end.reference_axes
        self._key = hashlib.sha256(model.back_end.projection.codes.tobytes() + repr(settings).encode()).hexdigest()

    def get(self, pages: list[StoredPage], describe: Callable[[], list[DescribedSpecimen]]) -> list[DescribedSpecimen]:
        """Return the cached samples and features of one writer's pages, or call `describe` and cache its result."""
        name = hashlib.sha256(repr((self._key, [page.file.name for page in pages])).encode()).hexdigest()[:24]
        file = pages[0].file.with_name(f"{name}.specimens")
        if not file.exists():
            _write(file, pages, describe())
        return _read(file, pages)


def _write(file: Path, pages: list[StoredPage], specimens: list[DescribedSpecimen]) -> None:
    index = json.dumps([(pages.index(each.page), each.flaw) for each in specimens])
    arrays = {"index": np.frombuffer(index.encode(), np.uint8)}
    for number, each in enumerate(specimens):
        arrays[f"profile{number}"] = np.frombuffer(each.profile.to_bytes(), np.uint8)
        arrays |= {f"{name}{number}": part for name, part in vars(each.passages).items()} if each.passages else {}
    write_atomically(file, pack_arrays(arrays, compress=False))


def _read(file: Path, pages: list[StoredPage]) -> list[DescribedSpecimen]:
    arrays, found = unpack_arrays(file.read_bytes()), []
    for number, (page, flaw) in enumerate(json.loads(arrays["index"].tobytes())):
        parts = [arrays[key] for name in ("vectors", "amounts", "places") if (key := f"{name}{number}") in arrays]
        profile = Profile.from_bytes(arrays[f"profile{number}"].tobytes())
        found.append(DescribedSpecimen(pages[page], profile, Passages(*parts) if parts else None, flaw and tuple(flaw)))
    return found
