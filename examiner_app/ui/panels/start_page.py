"""The start page, which offers the program's jobs while the case is empty."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QMenu, QWidget

from examiner_app.actions import collections, reviewing, scans
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.ui.drops import DropZone
from examiner_app.ui.widgets import STRETCH, IconLabel, button, column, label, row, stacked, widget_with_layout


@dataclass(frozen=True)
class _Material:
    """Something that a job needs, which the examiner can drop or choose."""

    icon: str
    title: str
    text: str
    button: str
    action: str
    """The name of the action that the button runs."""
    on_drop: Callable[..., object]
    """Is called with the actions' context and the dropped paths."""


@dataclass(frozen=True)
class _Job:
    title: str
    explanation: str
    materials: tuple[_Material, ...]
    workspace: WorkspaceId = WorkspaceId.PAGE


def _questioned(title: str, text: str) -> _Material:
    return _Material("add-document", title, text, "Choose Scans…", "add-questioned", scans.add_questioned_paths)


_FOLDER_OF_WRITERS = "Drop a folder that has one sub-folder of scans for each writer."
JOBS = (
    _Job(
        "Compare handwriting",
        "Find out which known writer's handwriting is most like a questioned document, and how strong the evidence is.",
        (
            _questioned("Questioned documents", "Drop scans, photographs or PDFs here, or a whole folder of them."),
            _Material(
                "add-writers", "Known writers", _FOLDER_OF_WRITERS, "Choose a Folder…", "enrol", scans.add_known_paths
            ),
        ),
    ),
    _Job(
        "Examine signatures",
        "Compare the signatures on a document with a person's known signatures.",
        (
            _Material(
                "add-document",
                "Questioned signatures",
                "Drop the signed documents, or signatures that were cut out.",
                "Choose Scans…",
                "add-signatures",
                partial(scans.add_questioned_paths, signatures=True),
            ),
            _Material(
                "add-writers",
                "Known signatures",
                "Drop about twelve of the person's signatures from about the same date.",
                "Choose Scans…",
                "add-known-signatures",
                partial(scans.add_known_paths, signatures=True),
            ),
        ),
        WorkspaceId.SIGNATURES,
    ),
    _Job(
        "Link a series",
        "Group anonymous documents by their probable writer. No known writing is needed.",
        (_questioned("The documents of the series", "Drop the scans here, or the folder that holds them."),),
        WorkspaceId.SERIES,
    ),
    _Job(
        "Inspect a document",
        "Look for signs of alteration: another ink, pasted writing, a substituted page or an edited PDF.",
        (
            _questioned(
                "The document",
                "Drop the file as you received it. For a paper document, a colour scan reveals the most.",
            ),
        ),
        WorkspaceId.INSPECT,
    ),
    _Job(
        "Review a case",
        "Form your own opinion on a colleague's case, without seeing theirs or the program's scores.",
        (
            _Material(
                "blind",
                "The case",
                "Drop the case file that you were given.",
                "Choose a Case…",
                "open-for-review",
                reviewing.open_for_review,
            ),
        ),
    ),
    _Job(
        "Make or fill a collection",
        "Keep known writers in a standing collection, which any case can search.",
        (
            _Material(
                "collection", "Writers to add", _FOLDER_OF_WRITERS, "Choose a Folder…", "collect", collections.fill
            ),
        ),
    ),
)


class StartPage(QWidget):
    """The opening page, which lists the kinds of task, such as comparing handwriting or examining signatures.

    For the chosen task, it shows areas on which to drop the files that the task needs.
    """

    dropped = Signal(object, list)
    """Sent with the function that takes the dropped paths, and those paths."""
    job_chosen = Signal(object)
    """Sent with the workspace in which the chosen job is done."""

    def __init__(self, trigger: Callable[[str], object]) -> None:
        """`trigger` runs an action by its name."""
        super().__init__()
        self._trigger, self.jobs = trigger, QButtonGroup(self)
        self.zones = [[self._zone(each) for each in job.materials] for job in JOBS]
        self.questioned, self.known = self.zones[0]
        self._pages = stacked(*(self._page(job, zones) for job, zones in zip(JOBS, self.zones, strict=True)))
        for index, job in enumerate(JOBS):
            self.jobs.addButton(choice := button(job.title), index)
            choice.setCheckable(True)
            choice.setProperty("role", "job")
        self.jobs.idClicked.connect(self._choose)
        self._recent = button("Recent Cases")
        others = button("Open a Case…", lambda: trigger("open")), button("Try the Sample", lambda: trigger("sample"))
        choices = column(*self.jobs.buttons(), STRETCH, spacing=6)
        promise = label(
            "Your scans are copied into the case unchanged, and never leave this computer.", "muted", wrap=True
        )
        middle = widget_with_layout(
            column(
                label("What would you like to do?", size=1.7, bold=True),
                row(choices, self._pages, margins=(0, 8, 0, 8), spacing=22, grow=self._pages),
                row(others[0], self._recent, others[1], STRETCH),
                promise,
                spacing=10,
            )
        )
        middle.setMaximumWidth(860)
        centred = row(STRETCH, middle, STRETCH)
        centred.setStretch(1, 20)
        self.setLayout(column(STRETCH, centred, STRETCH, margins=(12, 6, 12, 6)))
        self.start_again()

    def offer(self, recent: QMenu) -> None:
        """Attach the menu of recent cases to its button."""
        self._recent.setMenu(recent)

    def start_again(self) -> None:
        """Show the first job."""
        self.jobs.button(0).setChecked(True)
        self._pages.setCurrentIndex(0)

    def _choose(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        self.job_chosen.emit(JOBS[index].workspace)

    def _page(self, job: _Job, zones: list[DropZone]) -> QWidget:
        places = row(*zones, spacing=14)
        return widget_with_layout(column(label(job.explanation, wrap=True), places, spacing=10, grow=places))

    def _zone(self, material: _Material) -> DropZone:
        title = label(material.title, size=1.25, bold=True, wrap=True, centred=True)
        browse = row(STRETCH, button(material.button, lambda: self._trigger(material.action)), STRETCH)
        picture = row(STRETCH, IconLabel(material.icon, "accent", 44), STRETCH)
        parts = picture, title, label(material.text, "muted", wrap=True, centred=True), browse
        content = column(STRETCH, *parts, STRETCH, margins=(14, 10, 14, 10), spacing=8)
        return DropZone(content, lambda paths: self.dropped.emit(material.on_drop, paths))
