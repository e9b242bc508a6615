"""Builds the parts that every stored result has: its provenance, its warnings and the names that it mentions."""

from collections.abc import Iterable, Iterator

from examiner_app import __version__
from examiner_app.case.file import Case
from examiner_app.case.records import StoredModelCard
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.results import Provenance, StoredWarning
from examiner_app.evidence.results import ResultWarning
from examiner_app.layout.elements import LAYOUT_VERSION
from examiner_app.models.base import LoadedModel


def made_by(case: Case, model: LoadedModel, method: dict[str, str], method_key: str) -> Provenance:
    """Return the record of which model, program version, device and method are producing a new result.

    This also copies the model card into the case, so that a report can be written without the model file.
    """
    if model.sha256 not in case.contents.models:
        note = StoredModelCard(id=model.sha256, **model.card.model_dump(include=set(StoredModelCard.model_fields)))
        case.apply(Change("Use model", f"{note.name}, SHA-256 {note.id}", (Step(None, note),)))
    return Provenance(
        model=model.sha256,
        layout_version=LAYOUT_VERSION,
        program=__version__,
        device=model.device.name,
        device_reason=model.device.reason,
        method=method,
        method_key=method_key,
    )


def stored_warnings(
    contents: Contents, warnings: Iterable[ResultWarning], subject: str = ""
) -> Iterator[StoredWarning]:
    """Convert the warnings of a comparison into records that can be stored in a case.

    A warning that marks regions of a page also records its document's current revision. If it names no document, the
    one whose id is `subject` is used.
    """
    for each in warnings:
        revision = contents.documents[(*each.documents, subject)[0]].revision if each.regions else ""
        yield StoredWarning.model_validate(vars(each) | {"kind": each.kind.value, "revision": revision})


def names_in(contents: Contents, warnings: Iterable[StoredWarning], more: Iterable[str] = ()) -> dict[str, str]:
    """Return a mapping from id to name for the writers and documents in some warnings, and for the ids in `more`."""
    keys = [*more, *(key for each in warnings for key in (each.writer, *each.documents) if key)]
    return {key: contents.name(key) for key in keys}
