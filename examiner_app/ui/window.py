"""The main window, which creates the panels and connects them to the actions."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QWidget

from examiner_app.actions import files, pages, scans
from examiner_app.actions.focus import Side, first_page
from examiner_app.actions.table import DEVICES, THEMES
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.models.runtime import DeviceChoice, set_default_device
from examiner_app.text import printable
from examiner_app.ui import help, icons, menus, theme
from examiner_app.ui.action_dialogs import ActionDialogs
from examiner_app.ui.bench.bench import BenchController
from examiner_app.ui.drops import NOT_A_FILE, accept_as_copy, dropped_paths, is_unsaved_file
from examiner_app.ui.importer import Importer
from examiner_app.ui.inspection.findings import FindingsPanel
from examiner_app.ui.inspection.workspace import InspectionWorkspace
from examiner_app.ui.letters.workspace import LettersWorkspace
from examiner_app.ui.models.library import ModelsDialog
from examiner_app.ui.page.light_box import LightBox
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.workspace import PageWorkspace
from examiner_app.ui.panels.candidates import CandidatesPanel
from examiner_app.ui.panels.chart import WordChartWorkspace
from examiner_app.ui.panels.exhibits import ExhibitsPanel
from examiner_app.ui.panels.messages import MessagesPanel
from examiner_app.ui.panels.opinion import OpinionPanel, OpinionTopic
from examiner_app.ui.panels.series import SeriesPanel
from examiner_app.ui.panels.start_page import StartPage
from examiner_app.ui.panels.status import StatusBar
from examiner_app.ui.panels.trail import AuditTrailPanel
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.self_check import SelfCheckDialog
from examiner_app.ui.session import Session
from examiner_app.ui.signatures.findings import SignatureFindings
from examiner_app.ui.signatures.offer import SignatureOffer
from examiner_app.ui.signatures.selection import current_signature
from examiner_app.ui.signatures.workspace import SignatureWorkspace
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import column, widget_with_layout
from examiner_app.ui.window_context import WindowContext
from examiner_app.ui.workspace_area import SidePanels, Workspace, WorkspaceArea


class MainWindow(QMainWindow):
    """The program's main window. It starts with a new, unnamed case."""

    area: WorkspaceArea
    commands: menus.ActionRegistry
    page_workspace: PageWorkspace

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self.dialogs = preferences, ActionDialogs(self)
        self.session, self.view = Session(self, files.start_case(preferences)), ViewSettings(self)
        set_default_device(preferences.device)
        self.session.models.start(preferences.path("model"))
        self.importer = Importer(self.session)
        self.manual: help.ManualDialog | None = None
        self.library: ModelsDialog | None = None
        self._closed = False
        theme.apply(preferences.theme, self._create_panels)
        self.context = WindowContext(
            self.session,
            preferences,
            self.dialogs,
            self.importer,
            self.area,
            self.exhibits,
            self.messages,
            self.page_workspace,
            self.letters,
            self.opinions,
        )
        self.commands = menus.ActionRegistry(self, self.context)
        self.commands.fill_toolbar(self.addToolBar("Case"), menus.MAIN_BAR)
        self.bench.attach(self, self.context, self.commands, self.area, self.area.stack)
        self.context.tools = self._tools()
        self._connect_lists()
        self._connect_workspaces()
        self.setWindowIcon(icons.application_icon())
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        if not self.restoreGeometry(preferences.layout("geometry")):
            self.resize((self.screen().availableSize() * 0.92).boundedTo(QSize(1560, 980)))
        self.session.refresh()
        files.offer_recovery(self.context)
        self.session.models.show_progress()

    def _create_panels(self) -> None:
        def run(name: str) -> None:
            self.commands.run(name)

        def attempt(command: Callable[..., object], *arguments: Any) -> None:
            self.commands.attempt(command, *arguments)

        session, thumbnails = self.session, Thumbnails(self.session)
        self.exhibits = ExhibitsPanel(session, thumbnails)
        self.page_workspace, self.light_box = PageWorkspace(session, self.view), LightBox(session, self.view)
        self.chart, self.series, self.trail = (
            WordChartWorkspace(session),
            SeriesPanel(session, thumbnails),
            AuditTrailPanel(session),
        )
        self.candidates = CandidatesPanel(session, partial(run, "view"))
        self.opinions = tuple(OpinionPanel(session, each) for each in OpinionTopic)
        self.welcome, self.status = StartPage(run), StatusBar(session, self.preferences.unnamed_folder)
        self.letters = LettersWorkspace(session, self.dialogs, self.preferences.path("reader"))
        self.signatures, self.signature_offer = SignatureWorkspace(session, attempt), SignatureOffer(session, attempt)
        self.signature_findings = SignatureFindings(session, partial(run, "view"))
        self.inspection_findings = FindingsPanel(session, attempt, partial(run, "opinion"))
        self.inspection = InspectionWorkspace(session, attempt, self.inspection_findings)
        self.bench = BenchController(self.page_workspace, self.light_box, self.preferences)
        about_page = {pane.hands: pane.isVisible for pane in self.page_workspace.panes.values()}
        about_page[self.signature_offer.banner] = self.signature_offer.isVisible
        about_page[self.page_workspace.unscaled] = self.page_workspace.isVisible
        self.messages = MessagesPanel(session, run, about_page)
        banners = self.messages, self.signature_offer
        self.area = WorkspaceArea(session, self.preferences, self._workspaces(), self.exhibits, banners)
        self.side_tabs = self.area.side_tabs
        self.setCentralWidget(widget_with_layout(column(self.area.navigation, self.area, grow=self.area)))
        self.setStatusBar(self.status)

    def _workspaces(self) -> dict[WorkspaceId, Workspace]:
        def results() -> tuple[str, QWidget]:
            return findings.results() if current_signature(self.session) else ("Candidates", self.candidates)

        def of_pages(paired: bool) -> Workspace:
            shown = self.page_workspace
            return Workspace(shown, usual, lambda: shown.front.page, partial(shown.pair, paired))

        usual = SidePanels(results, self.opinions[0])
        findings = SidePanels(lambda: ("Findings", self.signature_findings), self.opinions[0])
        groups = SidePanels(lambda: ("Groups", self.series.groups_panel), self.opinions[1])
        inspected = SidePanels(lambda: ("Findings", self.inspection_findings), self.opinions[2])
        return {
            WorkspaceId.START: Workspace(self.welcome),
            WorkspaceId.PAGE: of_pages(paired=False),
            WorkspaceId.SIDE_BY_SIDE: of_pages(paired=True),
            WorkspaceId.LIGHT_BOX: Workspace(self.light_box, usual, lambda: self.light_box.canvas),
            WorkspaceId.CHART: Workspace(self.chart, usual),
            WorkspaceId.LETTERS: Workspace(
                self.letters, usual, zoom_without_canvas=lambda by: self.letters.gallery.zoom_by(1 if by > 1 else -1)
            ),
            WorkspaceId.SIGNATURES: Workspace(self.signatures, findings),
            WorkspaceId.SERIES: Workspace(self.series, groups, lambda: self.series.matrix),
            WorkspaceId.INSPECT: Workspace(self.inspection, inspected, lambda: self.inspection.page),
            WorkspaceId.MEASUREMENTS: Workspace(self.bench.measurements),
            WorkspaceId.FIGURES: Workspace(self.bench.figures, canvas=lambda: self.bench.figures.preview),
            WorkspaceId.AUDIT_TRAIL: Workspace(self.trail),
        }

    def _tools(self) -> dict[str, Callable[[], object]]:
        def verify() -> None:
            self.area.go_to(WorkspaceId.AUDIT_TRAIL)
            self.trail.verify()

        def draw_signature() -> None:
            self.area.go_to(WorkspaceId.SIGNATURES)
            self.signatures.show_view("page")

        def preview() -> None:
            from examiner_app.ui.report_preview import ReportPreview  # Imported late, so that the window opens sooner.

            ReportPreview(self, self.session, self.commands.run).run()

        def manual() -> None:
            self.manual = self.manual or help.ManualDialog(self)
            self.manual.show()
            self.manual.raise_()

        def models(train: bool) -> None:
            library = self.library = self.library or ModelsDialog(self, self.session, self.preferences)
            library.show()
            library.raise_()
            library.reload(then=library.train if train else lambda: None)

        return {
            **self.bench.tools,
            **{name: partial(self.set_theme, name) for name in THEMES},
            **{f"device-{choice}": partial(self.set_device, choice) for choice in DEVICES},
            "verify": verify,
            "draw-signature": draw_signature,
            "opinion": self.area.show_opinion,
            "preview": preview,
            "manual": manual,
            "models": partial(models, train=False),
            "train": partial(models, train=True),
            "self-check": lambda: self.self_check.run(),
            "about": lambda: help.show_about(self, self.session.model),
            "quit": self.close,
        }

    def _connect_lists(self) -> None:
        exhibits, messages, commands, later = self.exhibits, self.messages, self.commands, self._run_later
        exhibits.questioned.dropped.connect(lambda paths: later(scans.add_questioned_paths, paths))
        exhibits.dropped_known_writers.connect(lambda paths: later(scans.add_known_paths, paths))
        self.welcome.dropped.connect(later)
        self.welcome.job_chosen.connect(self.area.go_to)
        self.session.opened.connect(self.welcome.start_again)
        exhibits.known.dropped.connect(lambda paths, onto: later(scans.add_known_paths, paths, onto))
        exhibits.known.moved.connect(lambda keys, onto: later(scans.move_dragged, keys, onto))
        exhibits.questioned.moved.connect(lambda keys: later(scans.move_dragged, keys, None))
        exhibits.add_questioned.clicked.connect(lambda: commands.show_context_menu(menus.ADD_QUESTIONED))
        exhibits.add_known.clicked.connect(lambda: commands.show_context_menu(menus.ADD_KNOWN))
        exhibits.questioned.customContextMenuRequested.connect(lambda: commands.show_context_menu(menus.ON_QUESTIONED))
        exhibits.known.customContextMenuRequested.connect(lambda: commands.show_context_menu(menus.ON_KNOWN))
        for rows in (exhibits.questioned, exhibits.known):
            rows.itemDoubleClicked.connect(lambda: commands.run("exhibit"))
            rows.delete_pressed.connect(lambda: commands.run("remove"))
        messages.recover.clicked.connect(lambda: commands.attempt(files.open_case, messages.abandoned[0]))
        messages.discard.clicked.connect(lambda: commands.attempt(files.discard_abandoned, messages.abandoned[0]))
        self.importer.file_skipped.connect(messages.add_failure)
        self.importer.container_added.connect(lambda document: later(pages.choose_scans, document))

    def _connect_workspaces(self) -> None:
        session, commands = self.session, self.commands
        self.area.arranged.connect(self._refresh)
        session.opened.connect(lambda: self.view.set(tool="select"))
        session.revealed.connect(self._reveal_word)
        for signal in (self.view.changed, self.exhibits.picked, session.jobs.busy_changed):
            signal.connect(commands.refresh)
        for pane in self.page_workspace.panes.values():
            pane.details.clicked.connect(partial(self._run_on_pane, "exhibit", pane.side))
            pane.separate.clicked.connect(partial(self._run_on_pane, "separate-hands", pane.side))
            pane.page.picked.connect(commands.refresh)
            pane.page.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            pane.page.customContextMenuRequested.connect(lambda: commands.show_context_menu(menus.ON_PAGE))
        self.light_box.scale_asked.connect(lambda spot: commands.attempt(pages.set_scale, spot))
        self.series.compare.connect(self._compare_documents)
        self.series.charted.connect(self._chart_documents)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def _run_later(self, command: Callable[..., object], *arguments: Any) -> None:
        """Run a command after the current event, because a dialog during a drop would also block the file manager."""
        QTimer.singleShot(0, self, lambda: self.commands.attempt(command, *arguments))

    def _run_on_pane(self, action: str, side: Side, checked: bool = False) -> None:
        """Run an action on the document in one pane, whatever was selected in the lists."""
        self.exhibits.known.select(None)
        self.exhibits.questioned.select(None)
        self.session.look_at(front=side)
        self.commands.run(action)

    def _refresh(self) -> None:
        self.page_workspace.fold_similar_words("similar" in self.area.folded)
        self.signature_offer.setVisible(self.area.current_id.spec.shows_pages)
        self.messages.line.arrange()
        case, unnamed = self.session.case, files.is_unnamed(self.context)
        reference, name = case.contents.details.reference, "not yet named" if unnamed else case.path.name
        title = printable(f"{reference} ({name})" if reference else "New case" if unnamed else name)
        self.setWindowTitle(f"{title}{' (read-only)' if case.read_only else ''} — Examiner".replace("[*]", "[*][*]"))
        self.commands.refresh()

    def _reveal_word(self) -> None:
        if not self.area.current_id.spec.shows_pages:
            self.area.go_to(WorkspaceId.SIDE_BY_SIDE)
        self.page_workspace.reveal(self.session.focus.front)

    def _compare_documents(self, first: str, second: str) -> None:
        self.session.show_document(first)
        if second != first:
            self.session.look_at(other=first_page(self.session.contents, second))
        self.area.go_to(WorkspaceId.PAGE if second == first else WorkspaceId.SIDE_BY_SIDE)

    def _chart_documents(self, first: str, second: str) -> None:
        self.session.show_document(first)
        self.letters.chart.choose(second)
        self.commands.run("letter-chart")

    def set_theme(self, choice: str) -> None:
        """Switch to the "light", "dark" or "system" theme, and remember the choice."""
        self.preferences.set("theme", choice)
        self._restyle()

    def set_device(self, choice: DeviceChoice) -> None:
        """Load the model again on another device, and remember the choice."""
        self.preferences.set("device", choice)
        set_default_device(choice)
        self.session.models.switch_to(self.preferences.path("model"))

    def _restyle(self) -> None:
        theme.apply(self.preferences.theme)
        self.commands.recolour()
        self.bench.bars.recolour()

    @cached_property
    def self_check(self) -> SelfCheckDialog:
        """The self-check dialog, which is created when it is first needed."""
        return SelfCheckDialog(self, self.session)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accept dragged files.

        An attachment that is dragged straight from an e-mail is accepted too, so that the examiner can be told to save
        it first.
        """
        if dropped_paths(event.mimeData()) or is_unsaved_file(event.mimeData()):
            accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Open a dropped case file, or add dropped scans as questioned documents."""
        accept_as_copy(event)
        if not dropped_paths(event.mimeData()):
            self.context.show_error(NOT_A_FILE)
        self._run_later(scans.add_questioned_paths, dropped_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        """Close the case and stop all background work, unless the examiner cancels."""
        if not self._closed and not (
            (self.library is None or self.library.may_quit()) and files.close_case(self.context)
        ):
            event.ignore()
            return
        self._closed = True
        self.bench.shut_down()
        self.session.shut_down()
        if self.library:
            self.library.shut_down()
        self.preferences.set("geometry", self.saveGeometry())
        self.preferences.set("columns", self.area.saveState())
