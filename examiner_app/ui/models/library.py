"""The Models dialog, which lists the installed models with their cards."""

import shutil
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from examiner_app.engine.model import ModelError
from examiner_app.text import printable
from examiner_app.ui import dialogs
from examiner_app.ui.jobs import Jobs
from examiner_app.ui.models import request_forms
from examiner_app.ui.models.card import card_html
from examiner_app.ui.models.run import RunWindow
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import STRETCH, Banner, button, column, row, with_accessible_name
from examiner_app.workflow.installation import why_no_training
from examiner_app.workflow.model_library import LibraryEntry, ModelLibrary, TrainingRequest
from examiner_app.workflow.task import Task


class ModelsDialog(QDialog):
    """Lets the examiner choose, add, remove, train, recalibrate and validate models."""

    def __init__(self, parent: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self._session, self._preferences = session, preferences
        self.library, self.jobs, self.run = ModelLibrary(preferences.models_folder), Jobs(self), RunWindow(parent)
        self.models: list[LibraryEntry] = []
        self.list, self.card = (
            with_accessible_name(QListWidget(), "Models"),
            with_accessible_name(QTextBrowser(openLinks=False), "Model card"),
        )
        self.list.setFixedWidth(260)
        self.list.setSpacing(3)
        self.card.document().setDocumentMargin(14)
        self.problem = Banner("danger", rounded=True)
        self.use = button("Use This Model", lambda: self.switch_to(self.chosen.path), primary=True)
        self.resume = button("Resume", lambda: self._request(lambda: self.chosen.unfinished), primary=True)
        self.validate = button(
            "Validate…", lambda: self._request(lambda: request_forms.ask_validation(self, self.chosen))
        )
        self.recalibrate = button("Recalibrate…", lambda: self._request(self._ask_recalibration))
        self.export, self.remove = button("Save a Copy…", self._export), button("Remove", self._remove)
        self.add = button("Add…", self._add)
        left = column(self.list, row(self.add, button("Train…", self.train)), spacing=8)
        actions = row(
            self.use, self.resume, self.validate, self.recalibrate, STRETCH, self.export, self.remove, spacing=6
        )
        body = row(left, column(self.card, actions, spacing=8), spacing=12)
        self.setLayout(column(self.problem, body, margins=(14, 14, 14, 14), spacing=10))
        self.resize(980, 600)
        self._describe()
        self.list.currentRowChanged.connect(self._describe)
        self.jobs.failed.connect(self.problem.say)
        self.run.ended.connect(self.reload)
        self.run.use_asked.connect(self.switch_to)
        session.changed.connect(self._mark)

    @property
    def chosen(self) -> LibraryEntry:
        """The model that is selected in the list."""
        return self.models[self.list.currentRow()]

    def reload(self, select: Path | None = None, then: Callable[[], object] = lambda: None) -> None:
        """Read the list of models in the background, select the one at `select`, and call `then`."""

        def fill(models: list[LibraryEntry]) -> None:
            wanted = select or (self.chosen.path if self.models else None)
            self.list.clear()
            self.models = models
            self.list.addItems([each.name for each in models])
            rows = (
                number for number, each in enumerate(models) if (each.path == wanted if wanted else self._in_use(each))
            )
            self.list.setCurrentRow(next(rows, 0))
            self._mark()
            then()

        self.jobs.look("models", lambda task: self.library.listed(), fill)

    def _in_use(self, model: LibraryEntry) -> bool:
        return self._session.model is not None and model.sha256 == self._session.model.sha256

    def _is_in_current_run(self, model: LibraryEntry) -> bool:
        request = self.run.request
        return self.run.trainer.running and request is not None and str(model.path) in (request.out, request.model)

    def _mark(self) -> None:
        for number, each in enumerate(self.models):
            notes = {"built in": each.is_shipped, "in use": self._in_use(each), "unfinished": each.unfinished}
            said = ", ".join(note for note, holds in notes.items() if holds)
            self.list.item(number).setText(f"{each.name} ({said})" if said else each.name)
        self._update_buttons()

    def _describe(self) -> None:
        model = self.chosen if self.list.currentRow() >= 0 else None
        if model and model.card:
            self.card.setHtml(card_html(model.card, model.sha256))
        elif model and model.unfinished:
            kept = (
                "Images of words from that collection are kept on this computer until you finish or remove the "
                "training run."
            )
            self.card.setPlainText(
                f"This is an unfinished run on the collection {model.unfinished.collection}.\n\n{kept}"
            )
        else:
            self.card.setPlainText(model.problem if model else "Reading the models…")
        self._update_buttons()

    def _update_buttons(self) -> None:
        model = self.chosen if self.list.currentRow() >= 0 else None
        for each in (self.validate, self.recalibrate, self.export):
            each.setEnabled(bool(model and model.card))
        self.use.setEnabled(bool(model and model.card and not self._in_use(model)))
        self.use.setVisible(not (model and model.unfinished))
        self.resume.setVisible(bool(model and model.unfinished))
        self.remove.setEnabled(
            bool(model and not (model.is_shipped or self._in_use(model) or self._is_in_current_run(model)))
        )

    def switch_to(self, path: Path) -> None:
        """Use another model from now on. Existing results are kept, and are marked out of date."""
        own = path.is_relative_to(self.library.folder)
        self._preferences.set("model", str(path) if own else "")
        self._session.models.switch_to(path if own else None)

    def _add(self) -> None:
        self.problem.say("")
        for path in dialogs.choose_files(self, "Add a model", "Models (*.onnx)", several=False):

            def add(task: Task, source: Path = path) -> Path:
                try:
                    return self.library.add(source)
                except ModelError as error:
                    raise ModelError(f"{printable(source.name)} was not added. {error}") from error

            self.jobs.work("Adding a model", add, self.reload)

    def _export(self) -> None:
        if target := dialogs.choose_save_path(self, "Save a copy of the model", Path.home() / "model.onnx", "Models"):
            try:
                shutil.copyfile(self.chosen.path, target)
            except OSError as error:
                self.problem.say(f"The copy could not be written: {error.strerror or error}.")

    def _remove(self) -> None:
        model = self.chosen
        why = (
            "The model will be deleted permanently. Cases keep the model's results and description, but cannot be "
            "examined with that model again."
        )
        if dialogs.ask(
            self,
            f"Remove {model.name}?",
            why if model.card else "This model's files will be deleted permanently.",
            "Remove",
        ):
            self.jobs.work("Removing a model", lambda task: self.library.remove(model.path), lambda _: self.reload())

    def train(self) -> None:
        """Ask what to train, and start the run."""
        self._request(lambda: request_forms.ask_training(self, self.models, self.library.new_place()))

    def _ask_recalibration(self) -> TrainingRequest | None:
        return request_forms.ask_recalibration(self, self.chosen, self.library.new_place())

    def _request(self, ask: Callable[[], TrainingRequest | None]) -> None:
        """Ask for a run and start it. Only one can run at a time, so a current run is shown instead."""
        self.problem.say(why_no_training())
        if self.run.trainer.running:
            self.run.show()
            self.run.raise_()
        elif not why_no_training() and (request := ask()):
            try:
                if request.command != "validate":
                    self.library.keep(request)
            except ModelError as error:
                self.problem.say(str(error))
                return
            self.run.start(request)
            self.reload(Path(request.out) if request.command != "validate" else None)

    def may_quit(self) -> bool:
        """Return whether the program may quit, asking first if a run is in progress."""
        why = "If you quit, the work on the model will be stopped. You can resume training later, under Model › Models."
        return not self.run.trainer.running or bool(
            dialogs.ask(self.run, "A model is still being trained or tested.", why, "Stop and Quit")
        )

    def shut_down(self) -> None:
        """Stop any run and close the dialogs."""
        self.run.trainer.stop_and_wait()
        self.jobs.shut_down()
        self.run.close()
        self.close()
