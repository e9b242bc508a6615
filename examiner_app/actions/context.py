"""Everything that an action can see and do, as protocols. The `ui` package implements them with Qt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from examiner_app.actions.focus import Focus, PageLocation, Side
from examiner_app.actions.forms import Form, FormValues
from examiner_app.actions.undo import UndoHistory
from examiner_app.actions.visible import VisibleCase
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.file import Case
from examiner_app.case.records import Details, Measurement, StoredPageEdits
from examiner_app.case.records.contents import Change, Contents
from examiner_app.engine.model import Model
from examiner_app.layout.elements import Box
from examiner_app.workflow.intake import Arrival
from examiner_app.workflow.task import Task

T = TypeVar("T")


class JobsProtocol(Protocol):
    """Background work. It is implemented by `ui.jobs.Jobs`."""

    @property
    def busy(self) -> bool:
        """Whether any job is running or queued."""

    @property
    def owed(self) -> list[str]:
        """The titles of the unfinished jobs that will write a file for the examiner."""

    def work(
        self, title: str, run: Callable[[Task], T], done: Callable[[T], object] = ..., *, owed: bool = ...
    ) -> None:
        """Queue a job, and call `done` with its result. Set `owed` if the job writes a file for the examiner."""

    def settle(self) -> None:
        """Stop all background work, wait for it, and discard its results."""


class SessionProtocol(Protocol):
    """The open case, with its current selection and undo history, as actions see it.

    `ui.session.Session` implements this protocol, and describes the fields.
    """

    case: Case
    contents: Contents
    focus: Focus
    history: UndoHistory
    questioned: str | None
    unredacted: Contents
    visible: VisibleCase

    @property
    def jobs(self) -> JobsProtocol:
        """The background work on this case."""

    def wait_for_model(self, task: Task) -> Model:
        """Return the handwriting model once it is loaded. It is for use in a background job."""

    @property
    def model(self) -> Model | None:
        """The handwriting model in use, or None if it is not loaded yet or cannot be used."""

    @property
    def front(self) -> PageLocation | None:
        """The page that the examiner is working on, to which editing commands apply."""

    @property
    def needs_examining(self) -> bool:
        """Whether any document has not been analysed, or any result is missing or out of date."""

    def name(self, key: str) -> str:
        """Return what the writer or document with this id is called on screen."""

    def can_edit(self, key: str | None = None) -> bool:
        """Return whether the case can be edited and the record with this id, if given, is not from a collection."""

    def open(self, case: Case) -> None:
        """Switch to another case. The caller must have closed the previous one."""

    def look_at(self, **fields: Any) -> None:
        """Change which pages are open or which writer is selected, by setting the given fields of the `Focus`."""

    def show(self, spot: PageLocation, side: Side | None = None) -> None:
        """Open the page `spot` in the "questioned" or the "other" pane, and make it the active page.

        Without `side`, an exemplar opens in the "other" pane.
        """

    def edit(self, make: Callable[..., Change], *arguments: Any, **keywords: Any) -> Change | None:
        """Commit the change that `make` returns for the case's contents. If it is refused, show why and return None."""

    def commit(self, change: Change, *, undoable: bool = True) -> bool:
        """Save a change. If that fails, show the error and return False."""

    def undo(self, reversal: Change | None = None) -> None:
        """Undo the latest change. If `reversal` is given, it is saved in place of that change's exact inverse."""

    def redo(self) -> None:
        """Repeat the change that was last undone."""

    def examine(self, *, series: bool | None = None) -> None:
        """Bring the results up to date in the background.

        With `series=True`, also group the questioned documents by probable writer.
        """


class ImporterProtocol(Protocol):
    """Adds scans to the open case. It is implemented by `ui.importer.Importer`."""

    def import_scans(self, find: Callable[[], Sequence[Arrival]], *, undoable: bool = True) -> None:
        """Import and examine the scans that `find` lists, in the background."""


class DialogsProtocol(Protocol):
    """Questions and forms. It is implemented by `ui.action_dialogs.ActionDialogs`."""

    def ask(self, question: str, detail: str, *answers: str) -> str | None:
        """Ask a question, and return the answer that was clicked or None for Cancel."""

    def choose_files(self, title: str, kinds: str, *, several: bool = True) -> list[Path]:
        """Ask for existing files that match the Qt filter `kinds`. The list is empty if the examiner cancels."""

    def choose_folder(self, title: str) -> list[Path]:
        """Ask for a folder, and return it in a list, which is empty if the examiner cancels."""

    def choose_save_path(self, title: str, suggestion: Path, kind: str) -> Path | None:
        """Ask for a file to write, and return its path or None if the examiner cancels."""

    def show_form(self, form: Form, submit: Callable[[FormValues], object] = ...) -> FormValues | None:
        """Return a form's values, or None for Cancel. It stays open if `submit` raises CaseError or returns False."""


class PreferencesProtocol(Protocol):
    """The settings that are kept between cases. It is implemented by `ui.preferences.Preferences`."""

    unnamed_folder: Path
    keys_folder: Path

    @property
    def theme(self) -> str:
        """The chosen theme: "light", "dark" or "system"."""

    @property
    def device(self) -> str:
        """The device on which the examiner chose to run the models, such as "auto" or "cpu"."""

    def default_details(self) -> dict[str, object]:
        """Return the examiner, letterhead and scales that a new case starts with, as fields of `Details`."""

    def remember_details(self, details: Details) -> None:
        """Store the examiner, letterhead and scales for use in new cases."""


@dataclass(frozen=True)
class ActivePage:
    """The page to which edits apply, and what is selected on it. Boxes are in the pixels of the original page."""

    spot: PageLocation
    editable: bool
    edits: StoredPageEdits
    rotation: float
    """The anticlockwise rotation in degrees."""
    boxes: Sequence[Box]
    """All the word boxes of the page."""
    words: Sequence[Box]
    """The selected word boxes."""
    region: Box | None
    measurement: Measurement | None


class Display(Protocol):
    """The operations that change only the screen, and never the case."""

    @property
    def folded(self) -> set[str]:
        """The names of the panels that are hidden to give the page more room."""

    def fold(self, panel: str, folded: bool) -> None:
        """Hide or show the "exhibits", "results" or "similar" panel."""

    def option(self, name: str) -> Any:
        """Return one of the options for how pages are shown, such as the current tool."""

    def set_options(self, **options: Any) -> None:
        """Change options for how pages are shown."""

    def go_to(self, workspace: WorkspaceId) -> None:
        """Switch the main window to the view, such as Pages or Series, that this `WorkspaceId` names."""

    def zoom(self, factor: float) -> None:
        """Enlarge the view by a factor, which is below 1 to reduce it."""

    def fit(self, *, width: bool = False) -> None:
        """Zoom so that the whole picture, or the width of the page, fills the view."""

    def turn_page(self, step: int) -> None:
        """Go forward by `step` pages in the active document, or back if it is negative."""

    def clear_page_selection(self) -> None:
        """Clear the selection on the active page."""

    def open_tool(self, name: str) -> None:
        """Run the window command that has this name, such as the one that opens the manual."""

    def show_letters(self, job: str) -> None:
        """Open the Letters workspace, and run the command that `job` names.

        "find" searches for text, "alike" searches by shape, "fill" fills the letter chart, "transcript" shows the
        transcript, and "paste" asks for a text to align with the words.
        """

    def use_reader(self, path: Path | None) -> None:
        """Switch to the text recognizer in a file or, with None, to the built-in one."""

    def show_error(self, text: str) -> None:
        """Show an error message above the workspace."""

    def offer_recovery(self, cases: Sequence[Path]) -> None:
        """Offer to reopen the first of these cases, which a crash left behind before they were saved under a name."""

    def show_written_file(self, path: Path) -> None:
        """Tell the examiner that a file has been written, and offer to open it."""


class Context(Display, Protocol):
    """What every menu or toolbar action receives: access to the open case, the dialogs and the window."""

    @property
    def session(self) -> SessionProtocol:
        """The open case."""

    @property
    def dialogs(self) -> DialogsProtocol:
        """The object through which an action shows questions and forms to the examiner."""

    @property
    def preferences(self) -> PreferencesProtocol:
        """The settings that are kept between cases."""

    @property
    def importer(self) -> ImporterProtocol:
        """The object through which an action adds scans to the open case."""

    @property
    def workspace(self) -> WorkspaceId:
        """The open workspace."""

    @property
    def page(self) -> ActivePage | None:
        """The active page, or None unless a workspace that shows pages is open."""

    @property
    def selected(self) -> list[str]:
        """The ids of the writers, documents and collections that are selected in the lists."""

    def save_pending_text(self) -> bool:
        """Save any text that is being typed, and return False if some could not be saved."""

    def typeset(self, kind: str, case: Case, path: Path, task: Task, **options: object) -> None:
        """Write a report or the audit trail to `path`. `kind` selects the function in `report.pdf.REPORT_WRITERS`.

        Actions call those functions through the window, because the functions need Qt.
        """
