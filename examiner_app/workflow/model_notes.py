"""The provenance of a result, and the copy of its model's card that goes into the case."""

from examiner_app import __version__
from examiner_app.case.file import Case
from examiner_app.case.records import StoredModelCard
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.results import Provenance
from examiner_app.engine.model import Model
from examiner_app.layout.elements import LAYOUT_VERSION
from examiner_app.signatures.model import SignatureModel


def made_by(case: Case, model: Model | SignatureModel, method: dict[str, str], method_key: str) -> Provenance:
    """Also copies the model's card into the case, so that a report can be written without the model."""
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
