"""The window's implementation of `actions.context.Context`, which describes each member."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from examiner_app.actions.context import ActivePage
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.file import Case
from examiner_app.ui.action_dialogs import ActionDialogs
from examiner_app.ui.importer import Importer
from examiner_app.ui.letters.workspace import LettersWorkspace
from examiner_app.ui.page.workspace import PageWorkspace
from examiner_app.ui.panels.exhibits import ExhibitsPanel
from examiner_app.ui.panels.messages import MessagesPanel
from examiner_app.ui.panels.opinion import OpinionPanel
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.session import Session
from examiner_app.ui.workspace_area import WorkspaceArea
from examiner_app.workflow.task import Task


@dataclass
class WindowContext:
    """Gives the program's commands access to the main window, by forwarding each request to the relevant panel."""

    session: Session
    preferences: Preferences
    dialogs: ActionDialogs
    importer: Importer
    area: WorkspaceArea
    exhibits: ExhibitsPanel
    messages: MessagesPanel
    pages: PageWorkspace
    letters: LettersWorkspace
    opinions: Sequence[OpinionPanel]
    tools: dict[str, Callable[[], object]] = field(default_factory=dict)
    """What `open_tool` calls for each name."""

    @property
    def workspace(self) -> WorkspaceId:
        """The open workspace."""
        return self.area.current_id

    @property
    def page(self) -> ActivePage | None:
        """The active page, or None unless a workspace that shows pages is open."""
        view = self.pages.front.page
        if not self.workspace.spec.shows_pages or (spot := self.session.front) is None:
            return None
        selection = view.words, view.region, view.measurement
        return ActivePage(spot, view.editable, view.edits, view.rotation, view.all_boxes or (), *selection)

    @property
    def selected(self) -> list[str]:
        """The ids of the rows that are selected in the lists."""
        return self.exhibits.selected

    @property
    def folded(self) -> set[str]:
        """The names of the hidden panels."""
        return self.area.folded

    def fold(self, panel: str, folded: bool) -> None:
        """Hide or show a panel."""
        self.area.fold(panel, folded)

    def go_to(self, workspace: WorkspaceId) -> None:
        """Open a workspace."""
        self.area.go_to(workspace)

    def option(self, name: str) -> Any:
        """Return an option for how pages are shown."""
        return getattr(self.pages.view.options, name)

    def set_options(self, **options: Any) -> None:
        """Change options for how pages are shown."""
        self.pages.view.set(**options)

    def zoom(self, factor: float) -> None:
        """Enlarge the open workspace's view by a factor."""
        self.area.current.zoom(factor)

    def fit(self, *, width: bool = False) -> None:
        """Zoom so that the whole picture, or the width of the page, fills the view."""
        if self.workspace.spec.shows_pages:
            self.pages.fit(width=width)
        elif canvas := self.area.current.canvas:
            canvas().fit()

    def turn_page(self, step: int) -> None:
        """Go forward or back in the active document."""
        self.pages.front.turn(step)

    def clear_page_selection(self) -> None:
        """Clear the selection on the active page."""
        self.pages.front.page.pick()

    def open_tool(self, name: str) -> None:
        """Run the window command that has this name, such as the one that opens the manual."""
        self.tools[name]()

    def show_letters(self, job: str) -> None:
        """Open the Letters workspace, and run the command that `job` names, such as "find" or "fill"."""
        page = self.page
        self.go_to(WorkspaceId.LETTERS)
        self.letters.start(job, page)

    def use_reader(self, path: Path | None) -> None:
        """Switch to another text recognizer, and remember it once it has loaded."""
        self.letters.texts.use(path, lambda: self.preferences.set("reader", str(path or "")))

    def show_error(self, text: str) -> None:
        """Show an error message above the workspace."""
        self.session.error_reported.emit(text)

    def offer_recovery(self, cases: Sequence[Path]) -> None:
        """Offer to reopen an abandoned case."""
        self.messages.offer_recovery(cases)

    def show_written_file(self, path: Path) -> None:
        """Offer to open a file that has been written."""
        self.messages.show_written_file(path)

    def save_pending_text(self) -> bool:
        """Save any text that is being typed, and return False if some could not be saved."""
        self.session.leaving.emit()
        return not any(each.unsaved for each in self.opinions)

    def typeset(self, kind: str, case: Case, path: Path, task: Task, **options: object) -> None:
        """Write a report or the audit trail to a file."""
        from examiner_app.report.pdf import REPORT_WRITERS  # Imported late, so that the window opens sooner.

        REPORT_WRITERS[kind](case, path, task.checkpoint, replace=True, **options)
