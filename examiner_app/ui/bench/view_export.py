"""Copies or saves the current view as an image, or adds it to the report as a figure.

A view of pages is drawn from the original scans, as a figure is. Any other view is captured from the screen.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from examiner_app.actions import figures as figure_actions
from examiner_app.actions.context import Context
from examiner_app.case.edits.figure_edits import figure_names, printed_names
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.excerpts import ExcerptRenderer
from examiner_app.case.records.bench import MAX_EXCERPTS, Excerpt, Figure
from examiner_app.report.figures import encode_image
from examiner_app.report.plates import RenderedFigure
from examiner_app.report.saving import check_export, save_export
from examiner_app.ui.bench.figures import FiguresWorkspace
from examiner_app.ui.session import Session
from examiner_app.workflow.task import Task


@runtime_checkable
class ShowsPages(Protocol):
    """A workspace whose view can be turned into a figure."""

    def excerpts(self) -> Sequence[Sequence[Excerpt]]:
        """Return the page regions that are in view, in rows."""


class ViewExporter:
    """Carries out the commands that copy, save or report the current view."""

    def __init__(self, session: Session, shown: Callable[[], QWidget], say: Callable[[str], object]) -> None:
        """`shown` returns the open workspace, and `say` shows a message in the status bar."""
        self._session, self._shown, self._say = session, shown, say

    def _figure(self) -> Figure | None:
        """Return the view as a figure, or None if it does not show pages."""
        shown = self._shown()
        if isinstance(shown, FiguresWorkspace):
            return shown.figure
        if not isinstance(shown, ShowsPages) or not (rows := [each for each in shown.excerpts() if each]):
            return None
        if sum(map(len, rows)) > MAX_EXCERPTS:
            raise CaseError(
                f"A figure holds at most {MAX_EXCERPTS} regions. Make a chart with only the regions that you need."
            )
        columns = max(map(len, rows))
        ragged = any(len(row) < columns for row in rows[:-1])
        excerpts = (each.changed(starts_row=ragged and not at) for row in rows for at, each in enumerate(row))
        return Figure(excerpts=tuple(excerpts), columns=columns)

    def _painter(self) -> Callable[[Task], QImage]:
        """Capture what is in view now, and return a function that can draw it on a worker thread."""
        session = self._session
        session.leaving.emit()
        if (figure := self._figure()) is None:
            grabbed = self._shown().grab().toImage()
            return lambda task: grabbed
        contents, holdings, name = session.contents, session.holdings, session.visible.name
        title = printed_names(contents).get(figure.id, "")

        def paint(task: Task) -> QImage:
            cuts = ExcerptRenderer(holdings, contents).cut_all(figure.excerpts, task.checkpoint)
            ordered = [cuts[each] for each in figure.excerpts]
            return RenderedFigure(contents, name, figure, ordered, title).image()

        return paint

    def copy(self) -> None:
        """Put an image of the view on the clipboard."""

        def done(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._say("The view has been copied as a picture.")

        self._session.jobs.look("copy", self._painter(), done)

    def save(self, context: Context) -> None:
        """Ask for a file name, and save an image of the view there."""
        paint, case = self._painter(), self._session.case

        def write(path: Path, task: Task) -> None:
            check_export(case, path, replace=True)
            save_export(case, path, "image", encode_image(paint(task)))

        figure_actions.save_to_file(context, "image", "view.png", write)

    def add(self, context: Context) -> None:
        """Add the view to the report as a figure. Raises CaseError if it does not show pages."""
        self._session.leaving.emit()
        if (figure := self._figure()) is None:
            raise CaseError("This view shows no page, so it cannot become a figure. You can still copy or save it.")
        if key := figure_actions.add_figure(context, figure.excerpts, figure.columns):
            self._say(f"{figure_names(self._session.contents)[key]} was added. Open Figures to add arrows and notes.")
