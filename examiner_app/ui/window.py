"""The main window: it lays the panels out, and is the context that the actions see."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from examiner_app.actions import files, pages, scans
from examiner_app.actions.context import FrontPage
from examiner_app.actions.focus import Side, first_page
from examiner_app.actions.table import WORKSPACES
from examiner_app.case import edits
from examiner_app.case.file import Case
from examiner_app.text import printable
from examiner_app.ui import help, icons, menus, theme
from examiner_app.ui.action_dialogs import ActionDialogs
from examiner_app.ui.bench.bench import Bench
from examiner_app.ui.drops import NOT_A_FILE, dropped_paths, is_unsaved_file, take_as_copy
from examiner_app.ui.letters.workspace import LettersWorkspace
from examiner_app.ui.models.library import ModelsDialog
from examiner_app.ui.page.canvas import Canvas
from examiner_app.ui.page.light_box import LightBox
from examiner_app.ui.page.options import View
from examiner_app.ui.page.workspace import PageWorkspace
from examiner_app.ui.panels.candidates import Candidates
from examiner_app.ui.panels.chart import Chart
from examiner_app.ui.panels.exhibits import Exhibits
from examiner_app.ui.panels.messages import Messages
from examiner_app.ui.panels.opinion import OpinionPanel
from examiner_app.ui.panels.series import SeriesPanel
from examiner_app.ui.panels.status import Status
from examiner_app.ui.panels.trail import Trail
from examiner_app.ui.panels.welcome import Welcome
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.self_check import SelfCheck
from examiner_app.ui.session import Session
from examiner_app.ui.signatures.findings import SignatureFindings
from examiner_app.ui.signatures.offer import SignatureOffer
from examiner_app.ui.signatures.subject import signature_in_hand
from examiner_app.ui.signatures.workspace import SignatureWorkspace
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import column, holding, on_panel, rule, tab_bar
from examiner_app.workflow.task import Task

LOW_SCREEN = 800
"""In pixels. On a lower one the similar words start folded away, or the page would be a thumbnail."""


class Window(QMainWindow):
    folded: set[str]
    preferences: Preferences
    session: Session
    page_workspace: PageWorkspace

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self.theme = preferences, preferences.text("theme", "system")
        self.session, self.view = Session(self, files.start_case(preferences)), View(self)
        self.session.start_loading(Path(chosen) if (chosen := preferences.text("model")) else None)
        self.dialogs = ActionDialogs(self)
        self.manual: help.Manual | None = None
        self.library: ModelsDialog | None = None
        self._closed = False
        low = self.screen().availableSize().height() < LOW_SCREEN
        self.folded = set(preferences.text("folded", "similar" if low else "").split())
        theme.apply(self.theme, self._build)
        self.commands = menus.Actions(self, self)
        self.commands.fill_toolbar(self.addToolBar("Case"), menus.MAIN_BAR)
        self.bench.attach(self, self, self.commands, self._columns, self._middle)
        self._connect()
        self.setWindowIcon(icons.application_icon())
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        if not self.restoreGeometry(preferences.layout("geometry")):
            self.resize((self.screen().availableSize() * 0.92).boundedTo(QSize(1560, 980)))
        self.session.refresh()
        files.offer_recovery(self)
        self.session.await_model()

    def _build(self) -> None:
        session, thumbnails = self.session, Thumbnails(self.session)
        self.exhibits, self.messages, self.status = Exhibits(session, thumbnails), Messages(session), Status(session)
        self.page_workspace, self.light_box, self.chart = (
            PageWorkspace(session, self.view),
            LightBox(session, self.view),
            Chart(session),
        )
        self.series, self.trail = SeriesPanel(session, thumbnails), Trail(session)
        self.candidates = Candidates(session, lambda: self.commands.run("view"))
        self.opinions = OpinionPanel(session), OpinionPanel(session, on_series=True)
        self.welcome = Welcome(lambda name: self.commands.run(name))
        self.letters = LettersWorkspace(
            session, self.dialogs, Path(own) if (own := self.preferences.text("reader")) else None
        )
        self.signatures, self.signature_offer = (
            SignatureWorkspace(session, self._attempt),
            SignatureOffer(session, self._attempt),
        )
        self.signature_findings = SignatureFindings(session, lambda: self.commands.run("view"))
        self.bench = Bench(self.page_workspace, self.light_box, self.preferences)
        self._spaces: dict[str, QWidget] = {
            **self.bench.workspaces,
            "page": self.page_workspace,
            "pair": self.page_workspace,
            "light-box": self.light_box,
            "chart": self.chart,
            "letters": self.letters,
            "signatures": self.signatures,
            "series": self.series,
            "trail": self.trail,
        }
        self._middle, self._right = QStackedWidget(), QStackedWidget()
        each: QWidget
        for each in dict.fromkeys([*self._spaces.values(), self.welcome]):
            self._middle.addWidget(each)
        for each in (
            self.candidates,
            self.opinions[0],
            self.series.groups_panel,
            self.opinions[1],
            self.signature_findings,
        ):
            self._right.addWidget(each)
        self.tabs, self.side_tabs = tab_bar(*WORKSPACES.values()), tab_bar("Candidates", "Opinion")
        self._tab_strip = holding(column(self.tabs, rule()))
        self._side = holding(column(self.side_tabs, rule(), self._right))
        self._side.setMinimumWidth(270)
        for each in (self._tab_strip, self._side):
            on_panel(each)
        centre = column(self._tab_strip, self.messages, self.signature_offer, self._middle)
        centre.setStretch(3, 1)
        self._columns = QSplitter(childrenCollapsible=False, handleWidth=1)
        for each in (self.exhibits, holding(centre), self._side):
            self._columns.addWidget(each)
        self._columns.setStretchFactor(1, 1)
        if not self._columns.restoreState(self.preferences.layout("columns")):
            self._columns.setSizes([262, 900, 330])
        self.setCentralWidget(self._columns)
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        session, exhibits, commands = self.session, self.exhibits, self.commands
        session.changed.connect(self._arrange)
        session.opened.connect(self._start_afresh)
        session.revealed.connect(self._reveal)
        session.unpacked.connect(lambda document: self._soon(pages.choose_scans, document))
        for signal in (self.tabs.currentChanged, self.side_tabs.currentChanged):
            signal.connect(self._arrange)
        self.tabs.currentChanged.connect(self._focus_workspace)
        for signal in (self.view.changed, exhibits.picked, session.jobs.busy_changed):
            signal.connect(commands.refresh)
        for pane in self.page_workspace.panes.values():
            pane.details.clicked.connect(partial(self._describe_exhibit, pane.side))
            pane.separate.clicked.connect(partial(self._separate_hands, pane.side))
            pane.page.picked.connect(commands.refresh)
            pane.page.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            pane.page.customContextMenuRequested.connect(lambda: commands.pop_up(menus.ON_PAGE))
        for signal in (exhibits.questioned.dropped, self.welcome.dropped_questioned):
            signal.connect(lambda paths: self._soon(scans.take_files, paths))
        for signal in (exhibits.dropped_to_enrol, self.welcome.dropped_known):
            signal.connect(lambda paths: self._soon(scans.take_known, paths))
        exhibits.known.dropped.connect(lambda paths, onto: self._soon(scans.take_known, paths, onto))
        exhibits.known.moved.connect(lambda keys, onto: self._soon(scans.move_dragged, keys, onto))
        exhibits.questioned.moved.connect(lambda keys: self._soon(scans.move_dragged, keys, None))
        exhibits.add_questioned.clicked.connect(lambda: commands.pop_up(menus.ADD_QUESTIONED))
        exhibits.add_known.clicked.connect(lambda: commands.pop_up(menus.ADD_KNOWN))
        exhibits.questioned.customContextMenuRequested.connect(lambda: commands.pop_up(menus.ON_QUESTIONED))
        exhibits.known.customContextMenuRequested.connect(lambda: commands.pop_up(menus.ON_KNOWN))
        for rows in (exhibits.questioned, exhibits.known):
            rows.itemDoubleClicked.connect(lambda: commands.run("exhibit"))
            rows.delete_pressed.connect(lambda: commands.run("remove"))
        self.messages.recover.clicked.connect(
            lambda: self.commands.attempt(files.open_case, self.messages.abandoned[0])
        )
        self.messages.discard.clicked.connect(
            lambda: self.commands.attempt(files.discard_abandoned, self.messages.abandoned[0])
        )
        self.messages.asked.connect(commands.run)
        self.messages.resume.clicked.connect(lambda: commands.run("resume"))
        self.messages.leave_out.clicked.connect(lambda: session.edit(edits.leave_out_waiting))
        self.light_box.scale_asked.connect(lambda spot: self.commands.attempt(pages.set_scale, spot))
        self.series.compare.connect(self._compare)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def _attempt(self, command: Callable[..., object], *arguments: Any) -> None:
        self.commands.attempt(command, *arguments)

    def _soon(self, command: Callable[..., object], *arguments: Any) -> None:
        """After the drop has returned: a question asked during it would hold up the file manager too."""
        QTimer.singleShot(0, self, lambda: self.commands.attempt(command, *arguments))

    @property
    def workspace(self) -> str:
        return "" if self.session.contents.is_empty else list(WORKSPACES)[self.tabs.currentIndex()]

    @property
    def canvas(self) -> Canvas:
        own = {"light-box": self.light_box.glass, "series": self.series.matrix, "figures": self.bench.figures.proof}
        return own.get(self.workspace, self.page_workspace.front.page)

    @property
    def page(self) -> FrontPage | None:
        view = self.page_workspace.front.page
        if self.workspace not in ("page", "pair") or (spot := self.session.front) is None:
            return None
        picked = view.words, view.region, view.measurement
        return FrontPage(spot, view.editable, view.edits, view.rotation, view.all_boxes or (), *picked)

    @property
    def selected(self) -> list[str]:
        return self.exhibits.selected

    def go_to(self, workspace: str) -> None:
        self.tabs.setCurrentIndex(list(WORKSPACES).index(workspace))

    def fold(self, panel: str, folded: bool) -> None:
        self.folded = self.folded | {panel} if folded else self.folded - {panel}
        self.preferences.set("folded", " ".join(sorted(self.folded)))
        self._arrange()

    def _focus_workspace(self) -> None:
        """Or the page's keys would go on being typed into an opinion."""
        if widget := self.canvas if self.canvas.isVisible() else self._middle.currentWidget():
            widget.setFocus()

    def _arrange(self) -> None:
        workspace, case = self.workspace, self.session.case
        self._middle.setCurrentWidget(self._spaces.get(workspace, self.welcome))
        if workspace in ("page", "pair"):
            self.page_workspace.pair(workspace == "pair")
        self._tab_strip.setVisible(bool(workspace))
        self._side.setVisible(workspace not in ("", "trail", *self.bench.workspaces) and "results" not in self.folded)
        self.exhibits.setVisible(not workspace or "exhibits" not in self.folded)
        self.page_workspace.fold_similar_words("similar" in self.folded)
        self.signature_offer.setVisible(workspace in ("page", "pair"))
        findings: tuple[str, QWidget] = "Candidates", self.candidates
        if workspace == "series":
            findings = "Groups", self.series.groups_panel
        elif workspace == "signatures" or signature_in_hand(self.session):
            findings = "Findings", self.signature_findings
        self.side_tabs.setTabText(0, findings[0])
        self._right.setCurrentWidget(
            self.opinions[workspace == "series"] if self.side_tabs.currentIndex() else findings[1]
        )
        reference, name = case.contents.details.reference, "not yet named" if files.is_unnamed(self) else case.path.name
        title = f"{reference} ({name})" if reference else "New case" if files.is_unnamed(self) else name
        self.setWindowTitle(
            f"{printable(title)}{' (read-only)' if case.read_only else ''} — Examiner".replace("[*]", "[*][*]")
        )
        self.commands.refresh()

    def _start_afresh(self) -> None:
        self.view.set(tool="select")
        self.side_tabs.setCurrentIndex(0)
        contents = self.session.contents
        self.go_to(
            "signatures"
            if contents.only_signatures
            else "series"
            if contents.series and not contents.candidate_writers
            else "page"
        )

    def _reveal(self) -> None:
        if self.workspace not in ("page", "pair"):
            self.go_to("pair")
        self.page_workspace.reveal(self.session.focus.front)

    def _describe_exhibit(self, side: Side, checked: bool = False) -> None:
        self.exhibits.known.select(None)
        self.exhibits.questioned.select(None)
        self.session.look_at(front=side)
        self.commands.run("exhibit")

    def _separate_hands(self, side: Side, checked: bool = False) -> None:
        self.session.look_at(front=side)
        self.commands.run("separate-hands")

    def _compare(self, first: str, second: str) -> None:
        self.session.show_document(first)
        if second != first:
            self.session.look_at(other=first_page(self.session.contents, second))
        self.go_to("page" if second == first else "pair")

    def option(self, name: str) -> Any:
        return getattr(self.view.options, name)

    def set_options(self, **options: Any) -> None:
        self.view.set(**options)

    def zoom(self, factor: float) -> None:
        if self.workspace == "letters":
            self.letters.gallery.zoom_by(1 if factor > 1 else -1)
        else:
            self.canvas.glide(factor)

    def fit(self, *, width: bool = False) -> None:
        self.page_workspace.fit(width=width) if self.workspace in ("page", "pair") else self.canvas.fit()

    def turn_page(self, step: int) -> None:
        self.page_workspace.front.turn(step)

    def drop_pick(self) -> None:
        self.page_workspace.front.page.pick()

    def complain(self, text: str) -> None:
        self.session.complained.emit(text)

    def offer_recovery(self, cases: Sequence[Path]) -> None:
        self.messages.offer_recovery(cases)

    def say_written(self, path: Path) -> None:
        self.messages.say_written(path)

    def save_typing(self) -> bool:
        self.session.leaving.emit()
        return not any(each.unsaved for each in self.opinions)

    def typeset(self, kind: str, case: Case, path: Path, task: Task, **options: object) -> None:
        from examiner_app.report.pdf import WRITERS  # the window starts sooner without the report's code

        WRITERS[kind](case, path, task.checkpoint, replace=True, **options)

    def _preview(self) -> None:
        from examiner_app.ui.report_preview import ReportPreview

        ReportPreview(self, self.session, self.commands.run).run()

    def open_tool(self, name: str) -> None:
        tools: dict[str, Callable[[], object]] = {
            "verify": self._verify,
            "draw-signature": lambda: (self.go_to("signatures"), self.signatures.show_view("page")),  # type: ignore[func-returns-value]
            "opinion": self._show_opinion,
            "preview": self._preview,
            **self.bench.tools,
            "manual": self._show_manual,
            "models": self.show_models,
            "train": lambda: self.show_models(train=True),
            "self-check": lambda: self.self_check.run(),
            "about": lambda: help.show_about(self, self.session.model),
        }
        tools[name]()

    def show_letters(self, job: str) -> None:
        page = self.page
        self.go_to("letters")
        self.letters.start(job, page)

    def use_reader(self, path: Path | None) -> None:
        self.letters.texts.use(path, lambda: self.preferences.set("reader", str(path or "")))

    def _show_opinion(self) -> None:
        if self.workspace in ("trail", *self.bench.workspaces):
            self.go_to("page")
        self.fold("results", False)
        self.side_tabs.setCurrentIndex(1)
        self.opinions[self.workspace == "series"].take_focus()

    def _verify(self) -> None:
        self.go_to("trail")
        self.trail.verify()

    def set_theme(self, choice: str) -> None:
        self.theme = choice
        self.preferences.set("theme", choice)
        self._restyle()

    def _restyle(self) -> None:
        theme.apply(self.theme)
        self.commands.recolour()
        self.bench.bars.recolour()

    def _show_manual(self) -> None:
        self.manual = self.manual or help.Manual(self)
        self.manual.show()
        self.manual.raise_()

    def show_models(self, *, train: bool = False) -> None:
        library = self.library = self.library or ModelsDialog(self, self.session, self.preferences)
        library.show()
        library.raise_()
        library.reload(then=library.train if train else lambda: None)

    @cached_property
    def self_check(self) -> SelfCheck:
        return SelfCheck(self, self.session)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()) or is_unsaved_file(event.mimeData()):
            take_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        take_as_copy(event)
        if not dropped_paths(event.mimeData()):
            self.complain(NOT_A_FILE)
        self._soon(scans.take_files, dropped_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closed and not ((self.library is None or self.library.may_quit()) and files.leave_case(self)):
            event.ignore()
            return
        self._closed = True
        self.bench.shut_down()
        self.session.shut_down()
        if self.library:
            self.library.shut_down()
        self.preferences.set("geometry", self.saveGeometry())
        self.preferences.set("columns", self._columns.saveState())
