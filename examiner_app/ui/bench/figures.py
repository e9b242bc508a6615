"""The Figures workspace, which shows each figure as it will be printed, with its arrows, caption and notes."""

from collections.abc import Callable

from cachetools import LRUCache
from PySide6.QtCore import QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListWidget, QSpinBox, QToolBar

from examiner_app.case.edits import figure_edits
from examiner_app.case.edits.figure_edits import figure_names, printed_names
from examiner_app.case.figures.excerpts import ExcerptImage, ExcerptRenderer, excerpt_cache_key
from examiner_app.case.records.bench import Excerpt, Figure
from examiner_app.report.plates import RenderedFigure
from examiner_app.text import counted
from examiner_app.ui import icons
from examiner_app.ui.bench.figure_form import FigureForm, edit_figure
from examiner_app.ui.bench.figure_preview import FigurePreview, FigureSelection
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    BAR_MARGINS,
    STRETCH,
    IconButton,
    ScrollArea,
    column,
    heading,
    hint_label,
    horizontal_rule,
    labelled,
    make_panel,
    replace_texts,
    row,
    widget_with_layout,
    with_accessible_name,
)

EMPTY_HINT = (
    "This workspace holds the figures and charts for the report.\n\nTo make a chart, press New Chart, and then click "
    "words or drag around regions on any page.\n"
    "To make a figure or a plate, set up any view and choose Figure › Add the View to the Report."
)
USAGE_HINT = "To select a region or an arrow, click it or press Ctrl+Left or Ctrl+Right. Press A to draw arrows."
SIDE_WIDTH, CACHE_BYTES = 262, 150_000_000


class FiguresWorkspace(SessionPanel):
    """Lists the case's figures, and lets the examiner arrange their regions and draw numbered arrows."""

    regions_asked = Signal(str)
    """Emitted with a figure's id when the examiner wants to add regions to it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._chosen, self._listed = "", list[str]()
        self._cuts: LRUCache[object, ExcerptImage] = LRUCache(CACHE_BYTES, getsizeof=lambda cut: cut.pixels.nbytes)
        self.preview, self.form, self.advice = FigurePreview(), FigureForm(session), hint_label()
        self.number = with_accessible_name(QSpinBox(minimum=1, maximum=99), "Number of the next arrow")
        self._numbering = labelled("Number", self.number)
        self._build_tools()
        foot = widget_with_layout(row(self.advice, self._numbering, margins=BAR_MARGINS, grow=self.advice))
        foot.setFixedHeight(2 * self.advice.fontMetrics().height() + 8)
        middle = column(self.preview, foot, grow=self.preview)
        make_panel(self, column(self.tools, horizontal_rule(), row(middle, self._build_side(), spacing=0)))
        self.setFocusProxy(self.preview)
        self.preview.picked.connect(self._update_buttons)
        self.preview.arrow_drawn.connect(self._add_arrow)
        self.preview.delete_pressed.connect(self.remove.trigger)
        self.preview.move_pressed.connect(lambda step: (self.later if step > 0 else self.earlier).trigger())
        self.preview.arrows_asked.connect(lambda on: self.arrows.setChecked(on and self.arrows.isEnabled()))
        self.form.noted.connect(self.preview.setFocus)
        session.opened.connect(self._cuts.clear)

    def _build_tools(self) -> None:
        self.tools = QToolBar(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._icons: dict[QAction, str] = {}

        def tool(icon: str, text: str, tip: str, run: Callable[[], object] = lambda: None) -> QAction:
            action = self.tools.addAction(text)
            action.triggered.connect(lambda: run())
            action.setToolTip(tip)
            self._icons[action] = icon
            return action

        self.more = tool(
            "excerpt",
            "Add Regions",
            "Add words or regions of any page to this figure",
            lambda: self.regions_asked.emit(self._chosen),
        )
        self.arrows = tool("arrow", "Arrows", "Draw numbered arrows (A)")
        self.arrows.setCheckable(True)
        self.arrows.toggled.connect(self._toggle_arrows)
        self.earlier = tool("previous", "", "Move the selected region earlier (Alt+Left)", lambda: self._move(-1))
        self.later = tool("next", "", "Move the selected region later (Alt+Right)", lambda: self._move(1))
        self.remove = tool("delete", "", "Remove the selected region or arrow (Delete)", self._remove_picked)

    def _build_side(self) -> ScrollArea:
        self.list = with_accessible_name(QListWidget(), "Figures")
        self.list.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 14)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(lambda at: self.choose(self._listed[at]))
        self.up = IconButton("up", "Move this figure earlier in the report", lambda: self._reorder(-1))
        self.down = IconButton("collapse", "Move this figure later in the report", lambda: self._reorder(1))
        self.discard = IconButton("delete", "Remove this figure", self._discard)
        head = row(heading("Figures"), STRETCH, self.up, self.down, self.discard, spacing=0)
        side = self._side = ScrollArea()
        side.fill(column(column(head, self.list, margins=(10, 2, 10, 0)), self.form))
        side.setFixedWidth(SIDE_WIDTH)
        return side

    @property
    def figure(self) -> Figure | None:
        """The selected figure, if there is one."""
        return self.session.contents.figures.get(self._chosen)

    def choose(self, figure: str) -> None:
        """Select the figure with this id."""
        self.form.save_typing()
        self._chosen = figure
        self._propose_number()
        self.refresh_if_shown()

    def _propose_number(self) -> None:
        self.number.setValue(figure_edits.next_arrow_number(self.figure) if self.figure else 1)

    def refresh(self) -> None:
        """Update the list and the preview. A figure that was just added becomes the selected one."""
        contents = self.session.contents
        listed, self._listed = self._listed, list(contents.figures)
        fresh = [key for key in self._listed if key not in listed]
        if self.figure is None or (listed and fresh and self._chosen not in fresh):
            self._chosen = (fresh if listed and fresh else self._listed or [""])[-1]
            self._propose_number()
        self._list()
        self._side.setVisible(self.figure is not None)
        if figure := self.figure:
            self.form.show_figure(figure)
            self._typeset(figure)
        elif self.inputs_changed(None):
            self.session.jobs.forget("figure")
            self.preview.show_figure(None, EMPTY_HINT)
        self._update_buttons()

    def _list(self) -> None:
        figures, names = self.session.contents.figures, figure_names(self.session.contents)
        titles = [
            f"{names[key]}: {' '.join(each.caption.split()) or counted(len(each.excerpts), 'region')}"
            for key, each in figures.items()
        ]
        with QSignalBlocker(self.list):
            replace_texts(self.list, titles)
            self.list.setCurrentRow(self._listed.index(self._chosen) if figures else -1)

    def _typeset(self, figure: Figure) -> None:
        session, contents = self.session, self.session.contents
        keys = [excerpt_cache_key(contents, each) for each in figure.excerpts]
        title = printed_names(contents).get(figure.id, "")
        records = contents.measurements, contents.exhibits, contents.writers, contents.documents
        if not self.inputs_changed((figure, keys, title, records)):
            return
        held = {each: self._cuts[key] for each, key in zip(figure.excerpts, keys, strict=True) if key in self._cuts}

        def show(fresh: dict[Excerpt, ExcerptImage]) -> None:
            cuts = [(held | fresh)[each] for each in figure.excerpts]
            self._cuts.update({key: cut for key, cut in zip(keys, cuts, strict=True) if not cut.absent})
            self.preview.show_figure(shown := RenderedFigure(contents, session.name, figure, cuts, title))
            reduced = figure.enlargement and shown.grid.enlargement < figure.enlargement
            self.form.reduced.setText(f"The figure fits on the page only at {shown.grid.enlargement:g}× true size.")
            self.form.reduced.setVisible(bool(reduced))

        session.jobs.forget("figure")
        if missing := [each for each in figure.excerpts if each not in held]:
            self.preview.show_figure(None, "Drawing the figure from the original scans…")
            cutter = ExcerptRenderer(session.holdings, contents)
            session.jobs.look("figure", lambda task: cutter.cut_all(missing, task.checkpoint), show)
        else:
            show({})

    def _update_buttons(self) -> None:
        figure, pick, editable = self.figure, self.preview.pick, self.session.can_edit()
        region = pick.excerpt if pick and pick.arrow is None else None
        at = self._listed.index(self._chosen) if self._chosen in self._listed else 0
        offered = {
            self.more: figure,
            self.arrows: figure,
            self.remove: pick,
            self.earlier: region,
            self.later: figure and region is not None and region < len(figure.excerpts) - 1,
        }
        for action, wanted in offered.items():
            action.setEnabled(editable and bool(wanted))
            action.setIcon(icons.icon(self._icons[action]))
        for each, possible in ((self.up, at > 0), (self.down, at < len(self._listed) - 1), (self.discard, True)):
            each.setEnabled(editable and possible)
        drawing = self.preview.tool.advice
        self.advice.setText(f"{drawing} Press Esc to stop." if drawing else USAGE_HINT if figure and editable else "")
        self._numbering.setVisible(bool(drawing))

    def _toggle_arrows(self, on: bool) -> None:
        self.preview.draw_arrows(on)
        self.preview.setFocus()
        self.preview.choose(None)

    def _add_arrow(self, index: int, tail: QPointF, tip: QPointF) -> None:
        """Add an arrow, and put the cursor in its note.

        A number carries on to a second region, so that one feature is marked in both. It carries on further only if the
        examiner sets it again, because its note would otherwise be printed for a feature that it was not written for.
        """
        self.form.save_typing()
        if (figure := self.figure) is None:
            return
        number = self.number.value()
        while any(each.number == number for each in figure.excerpts[index].arrows):
            number += 1
        ends = ((round(each.x(), 1), round(each.y(), 1)) for each in (tail, tip))
        if edit_figure(self.session, figure_edits.add_arrow, figure.id, index, number, *ends):
            self.number.setValue(number)
            if sum(arrow.number == number for each in figure.excerpts for arrow in each.arrows) == 1:
                self._propose_number()
            if field := self.form.notes.get(number):
                field.setFocus()
                field.end(False)

    def _remove_picked(self) -> None:
        if (pick := self.preview.pick) and pick.arrow:
            edit_figure(self.session, figure_edits.remove_arrow, self._chosen, pick.excerpt, pick.arrow)
        elif pick:
            self.preview.choose(None)
            edit_figure(self.session, figure_edits.remove_excerpt, self._chosen, pick.excerpt)

    def _move(self, step: int) -> None:
        if (pick := self.preview.pick) is None:
            return
        if edit_figure(self.session, figure_edits.move_excerpt, self._chosen, pick.excerpt, pick.excerpt + step):
            self.preview.choose(FigureSelection(pick.excerpt + step) if self.preview.shown else None)

    def _reorder(self, step: int) -> None:
        self.form.save_typing()
        other = self._listed[self._listed.index(self._chosen) + step]
        if edit_figure(self.session, figure_edits.swap_figures, self._chosen, other):
            self.choose(self._chosen)

    def _discard(self) -> None:
        self.form.save_typing()
        edit_figure(self.session, figure_edits.remove_figure, self._chosen)
