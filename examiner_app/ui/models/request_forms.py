"""The forms that ask what to train, recalibrate or validate."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from examiner_app.case.errors import CaseError
from examiner_app.case.store.schema import SUFFIX
from examiner_app.ui import dialogs
from examiner_app.ui.dialogs import FormDialog
from examiner_app.ui.widgets import button, row, widget_with_layout, with_accessible_name
from examiner_app.workflow.model_library import LibraryEntry, TrainingRequest

NETWORKS = {
    "grn compact": "GRN, compact (recommended)",
    "grn paper": "GRN, full size as published (a GPU is recommended)",
    "cnn paper": "CNN",
    "rnn paper": "LSTM on traced strokes",
}
COLLECTION_NOTE = "The collection is a folder with one sub-folder of scans for each writer, or a collection file."


def _collection(form: FormDialog) -> Callable[[], str]:
    """Add the field for a collection, and return a function that checks and returns its path."""
    field = with_accessible_name(QLineEdit(), "Collection")

    def choose(paths: list[Path]) -> None:
        for path in paths:
            field.setText(str(path))

    folder = button("Folder…", lambda: choose(dialogs.choose_folder(form, "Choose the collection")))
    kinds = f"Collections (*{SUFFIX})"
    file = button("File…", lambda: choose(dialogs.choose_files(form, "Choose the collection", kinds, several=False)))
    form.add("Collection", widget_with_layout(row(field, folder, file, spacing=4))).setAccessibleName("")
    form.setMinimumWidth(600)

    def read() -> str:
        if not field.text() or not Path(field.text()).exists():
            raise CaseError("Choose an existing folder or collection file.")
        return str(Path(field.text()).resolve())

    return read


def _name(form: FormDialog, suggestion: str) -> Callable[[], str]:
    field = form.line("Model's name", hint=suggestion)
    return lambda: field.text().strip() or suggestion


def ask_training(parent: QWidget, models: Sequence[LibraryEntry], out: Path) -> TrainingRequest | None:
    """Ask how to train a model that will be written to `out`. Return None if the examiner cancels."""
    form = FormDialog(parent, "Train a model", "Start", f"{COLLECTION_NOTE} You can go on working while it trains.")
    collection, name = _collection(form), _name(form, "Laboratory model")
    network, start = form.choice("Network", NETWORKS), form.choice("Start from", {"none": ""})
    minutes = form.number("Time to train", 30, 0.1, 100_000, " minutes")
    device = form.choice("Train on", {"auto": "The GPU, if there is one that works", "cpu": "The CPU"})
    about = form.line(
        "Description of the data", hint="For the model card. For example: requested writings, 2019 to 2024"
    )
    terms = form.line("Terms of use of the data", hint="The terms of the starting model also apply")

    def offer_starts() -> None:
        starts = {
            str(each.path): each.name
            for each in models
            if each.card and f"{each.card.arch} {each.card.preset}" == network.currentData() and not each.card.options
        }
        start.show_options(starts | {"none": "Random weights"}, next(iter(starts), "none"))

    offer_starts()
    network.currentIndexChanged.connect(offer_starts)
    if not form.run(collection):
        return None
    arch, preset = network.currentData().split()
    return TrainingRequest(
        command="train",
        collection=collection(),
        out=str(out),
        name=name(),
        model=start.currentData(),
        arch=arch,
        preset=preset,
        minutes=minutes.value(),
        device=device.currentData(),
        about=about.text(),
        terms=terms.text(),
    )


def ask_recalibration(parent: QWidget, model: LibraryEntry, out: Path) -> TrainingRequest | None:
    """Ask for the writers on which to recalibrate a copy of a model. Return None if the examiner cancels."""
    note = (
        f"This makes a copy of {model.name} whose ratios and thresholds are measured on your own writers. "
        f"{COLLECTION_NOTE}"
    )
    form = FormDialog(parent, "Recalibrate", "Start", note)
    collection, name = _collection(form), _name(form, f"{model.name}, recalibrated")
    if not form.run(collection):
        return None
    return TrainingRequest(
        command="recalibrate", collection=collection(), out=str(out), name=name(), model=str(model.path)
    )


def ask_validation(parent: QWidget, model: LibraryEntry) -> TrainingRequest | None:
    """Ask for the writers on which to validate a model, and for the report's path. Return None on Cancel."""
    note = (
        f"This tests {model.name} on writers that it was not trained on, and writes a report with plots. "
        f"{COLLECTION_NOTE}"
    )
    form = FormDialog(parent, "Validate", "Continue…", note)
    collection = _collection(form)
    if not form.run(collection):
        return None
    source = collection()
    out = dialogs.choose_save_path(parent, "Write the validation report", Path.home() / "validation.html", "Web page")
    if out is None:
        return None
    return TrainingRequest(
        command="validate", collection=source, out=str(out.with_suffix(".html")), name=model.name, model=str(model.path)
    )
