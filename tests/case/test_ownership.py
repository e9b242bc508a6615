"""Every kind of record follows its writing when documents are divided, joined or removed."""

from collections import Counter

import numpy as np
import pytest

from examiner_app.case import edits
from examiner_app.case.edits import dividing, figure_edits, joining, page_edits, removal, signature_edits
from examiner_app.case.findings import opinions
from examiner_app.case.findings.dates import parse_date
from examiner_app.case.records.base import RECORD_TYPES
from examiner_app.case.verify import verify
from examiner_app.signatures.signature import Signature

MENTION_ONLY = {"details": "shown", "views": "writer", "issued": "material", "exhibits": "joined"}
"""The fields that hold an id without belonging to that record."""


def pages_named(value):
    """Find each document and page in a record's JSON by its shape alone, without trusting the record's declarations."""
    if isinstance(value, dict):
        if "document" in value and "page" in value:
            yield value["document"], value["page"], value.get("original")
        value = [each for name, each in value.items() if name != "source"]  # That names a file, and no document.
    if isinstance(value, list):
        if [type(each) for each in value] == [str, int]:
            yield *value, None
        for part in value:
            yield from pages_named(part)


def stranded(contents):
    return {
        record.kind
        for record in contents.records()
        for document, page, original in pages_named(record.model_dump(mode="json"))
        if page not in contents.documents[document].pages
        or original not in (None, contents.exhibit_of(document).sha256)
    }


def kinds(contents):
    return Counter(each.kind for each in contents.records())


def test_every_kind_of_record_declares_each_record_that_it_refers_to(full):
    """For a new kind, add a record to the fixture, and then declare `belongs_to` or derive it from `OnPage`."""
    records = full.contents.records()
    assert kinds(full.contents).keys() == RECORD_TYPES.keys() - {"handovers"}
    ids = {each.id for each in records}
    for record in records:
        field = MENTION_ONLY.get(record.kind)
        rest = record.model_copy(update={field: None if field == "writer" else ()}) if field else record
        own = {record.id, *(each.id for each in getattr(record, "compared", ())), *getattr(record, "labels", ())}
        assert (rest.texts() & ids) - own <= record.owner_ids(), record.kind


def test_separating_a_page_takes_everything_on_it_along(full):
    letter, before = full.contents.questioned[0].id, kinds(full.contents)
    full.apply(dividing.separate_pages(full.contents, letter, [1]))
    part = full.contents.questioned[-1].id
    assert not stranded(full.contents) and kinds(full.contents) == before + Counter(documents=1)
    moved = {each.kind for each in full.contents.records() if part in each.owner_ids()}
    assert moved >= {"pins", "measurements", "alignments", "figures", "corrections"}


def test_a_region_takes_only_what_lies_in_it(full):
    (correction,) = full.contents.corrections.values()
    full.apply(dividing.separate_region(full.contents, correction.document, 1, correction.box))
    (measurement,), region = full.contents.measurements.values(), full.contents.questioned[-1].id
    assert (full.contents.corrections[correction.id].document, measurement.document) == (region, correction.document)


def test_joining_keeps_the_work_on_the_parts_and_can_be_undone(full):
    before, (letter, other) = full.contents, (each.id for each in full.contents.questioned)
    assert removal.work_lost(joining.preview_join(before, [other, letter])) == "1 blind view"
    full.apply(change := joining.join(full, [other, letter], "will"))
    (joined,), (pin,) = full.contents.questioned, full.contents.pins.values()
    assert not stranded(full.contents) and (pin.questioned.document, pin.questioned.page) == (joined.id, 2)
    assert kinds(full.contents) == kinds(before) - Counter(documents=1, exhibits=1, views=1)
    assert not any({letter, other} & each.owner_ids() for each in full.contents.records())
    (opinion,) = opinions.reported_opinions(full.contents, joined.id)
    assert opinion.reasons == "Образец" and opinions.evidence_changed(full.contents, opinion)
    full.apply(change.undone())
    assert full.contents.records() == before.records() and not verify(full.path).problems


def test_joining_warns_of_a_second_opinion_on_the_same_question(full):
    keys, writer = [each.id for each in full.contents.questioned], full.contents.writer_named("A").id
    full.apply(opinions.write(full.contents, keys[1], [writer], conclusion="Another"))
    assert "1 opinion" in removal.work_lost(joining.preview_join(full.contents, keys))
    full.apply(joining.join(full, keys, "will"))
    assert [e.conclusion for e in opinions.reported_opinions(full.contents, full.contents.questioned[0].id)] == [
        "Inconclusive"
    ]


def test_nothing_belongs_to_a_writer_or_document_once_that_is_removed(full):
    for key in (*full.contents.writers, *full.contents.documents):
        after = full.contents.after(edits.remove(full.contents, [key]).steps)
        gone = {each.id for each in full.contents.records()} - {each.id for each in after.records()}
        assert key in gone and not any(gone & each.owner_ids() for each in after.records())


def test_reordering_figures_keeps_their_ids_and_so_their_authors(full):
    captions = {key: each.caption for key, each in full.contents.figures.items()}
    full.apply(figure_edits.swap_figures(full.contents, *captions))
    assert [(key, each.caption) for key, each in full.contents.figures.items()] == [*captions.items()][::-1]


@pytest.mark.parametrize("drawn", [True, False])
def test_outlining_a_signature_keeps_the_masks_on_other_pages(case, add, drawn):
    key = add(case, "contract.tif", pages=3)
    case.apply(signature_edits.mark_as_signatures(case.contents, [key]))
    case.apply(page_edits.mask_region(case.contents, key, 1, (5, 5, 50, 50)))
    if drawn:
        case.apply(signature_edits.draw_signature(case.contents, key, 0, [(100, 100), (300, 200)]))
    else:
        found = [Signature(np.zeros((1, 1), np.uint8), page, (100, 100, 200, 99)) for page in (0, 2)]
        case.apply(signature_edits.separate_signatures(case.contents, key, found))
    assert case.contents.documents[key].edits_on(1).masks == ((5, 5, 50, 50),)


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("marriage certificate, 2019-11-02", (2019, 11, 2)),
        ("decree of 2.11.2019", (2019, 11, 2)),
        ("maybe 2019", (2019, 0, 0)),
        ("3rd Sept. 2019", (2019, 9, 3)),
    ],
)
def test_a_word_that_only_starts_like_a_month_is_no_month(text, date):
    assert parse_date(text) == date
