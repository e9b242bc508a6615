"""A large collection of made-up profiles. Each writer is a random direction among the model's axes."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from examiner_app.case.collections.index import CollectionIndex
from examiner_app.case.collections.large_collection import LargeCollection
from examiner_app.case.file import Case
from examiner_app.case.records import Document, Exhibit, PageSize, Writer
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.results import ModelOutput
from examiner_app.engine.description import Profile
from examiner_app.engine.embedding import PROPORTION_DIMENSIONS
from examiner_app.engine.model import Model
from examiner_app.engine.pooling import l2_normalize
from examiner_app.layout.elements import LAYOUT_VERSION
from examiner_app.provenance import description_key
from examiner_app.workflow.collecting import WRITERS_PER_FILE

WORDS = 20
"""Thumbnails to a profile. A real page has three times as many."""


def vectors_in(volume: int, model: Model) -> tuple[np.ndarray, np.ndarray]:
    """And the amounts of writing: most are a page, and some a line or two."""
    rng, axes = np.random.default_rng(volume), len(model.back_end.projection.steps)
    hands = l2_normalize(
        rng.standard_normal((WRITERS_PER_FILE, axes), np.float32) / np.sqrt(np.arange(axes, dtype=np.float32) + 50)
    )
    return np.pad(hands, ((0, 0), (0, PROPORTION_DIMENSIONS))), np.minimum(rng.uniform(8, 200, WRITERS_PER_FILE), 60)


def write_volume(folder: Path, volume: int, model: Model, pattern: Profile) -> None:
    rng, steps, readings = np.random.default_rng(volume), [], []
    for number, (vector, amount) in enumerate(zip(*vectors_in(volume, model), strict=True), volume * WRITERS_PER_FILE):
        writer = Writer(name=str(number))
        exhibit = Exhibit(sha256=f"{number:064x}", file_name="page.png", size=1, sheets=(PageSize(width=9, height=9),))
        document = Document(exhibit=exhibit.id, name=exhibit.file_name, pages=(0,), writer=writer.id)
        steps += [Step(None, each) for each in (writer, exhibit, document)]
        thumbnails = rng.integers(256, size=(WORDS, pattern.fingerprint.thumbnails.shape[1]), dtype=np.uint8)
        marks = replace(pattern.fingerprint, thumbnails=thumbnails, places=np.ones((WORDS, 4), np.float32))
        reading = ModelOutput(
            document=document.id,
            revision=document.revision,
            model=model.sha256,
            layout_version=LAYOUT_VERSION,
            words=WORDS,
            amount=amount,
            method=description_key(),
        )
        readings.append((reading, replace(pattern, vector=vector, amount=amount, fingerprint=marks).to_bytes()))
    with Case.create(folder / f"{volume + 1:05}.examiner") as case:
        case.storage._live().executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
        case.apply(Change("Generate writers", "", tuple(steps)))
        for reading, stored in readings:
            case.store_model_output(reading, stored, None, "")


def repeat(folder: Path, times: int) -> None:
    """Makes an indexed collection so many times as large, by linking its files and copying their part of the index."""
    collection = LargeCollection(folder)
    with closing(sqlite3.connect(CollectionIndex(folder).path)) as index, index:
        for volume in collection.volumes.values():
            for name in (f"{volume.name}-{copy}" for copy in range(1, times)):
                os.link(volume.path, volume.path.with_stem(name))
                entered, names = replace(collection.entered[volume.name], name=name), (name, volume.name)
                index.execute(
                    "INSERT INTO volumes VALUES (?, ?, ?, ?, ?, ?, ?)", (*vars(entered).values(), entered.digest)
                )
                index.execute(
                    "INSERT INTO writers SELECT ?, number, id, name, voucher FROM writers WHERE volume = ?", names
                )
                index.execute("INSERT INTO read SELECT model, ?, unread, blocks FROM read WHERE volume = ?", names)
                same = "model IN (SELECT model FROM read) AND volume = ?"
                index.execute(
                    f"INSERT INTO blocks SELECT model, ?, checksum, figures, codes FROM blocks WHERE {same}", names
                )
