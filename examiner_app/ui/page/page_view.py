"""Displays one page with its word boxes, regions, measurements and overlay, and tracks what is selected."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QPainter, QPolygonF, QTransform

from examiner_app.actions.focus import PageLocation, Side
from examiner_app.bench.enhancement import COLOUR_CHANNELS
from examiner_app.bench.habits import PageHabits
from examiner_app.case.records import Measurement, StoredPageEdits
from examiner_app.case.records.bench import Excerpt
from examiner_app.engine.two_hands import HandRegion
from examiner_app.layout.elements import Box, PageLayout
from examiner_app.layout.geometry import pairwise_iou, word_corners
from examiner_app.report.annotations import draw_guides
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.heat_map import HeatMapOverlay
from examiner_app.ui.page.image_pyramid import ImagePyramid
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.session import Session

MAX_UPRIGHT_SKEW = 4
"""Up to this skew in degrees, a word is outlined by its upright box. Beyond it, the outline is rotated."""
CLICK_TOLERANCE = 6
"""A click within this many screen pixels of a line selects it."""


class PageView(PageCanvas):
    """One page of a document. Its image layers are loaded by the `PagePane` that holds it."""

    picked = Signal()
    """Emitted when the selection changes."""

    def __init__(self, session: Session, view: ViewSettings, side: Side) -> None:
        super().__init__(session, view)
        self.side = side
        self.cleaned: ImagePyramid | None = None
        self.overlay: HeatMapOverlay | None = None
        self.guides: PageHabits | None = None
        self.found: PageLayout | None = None
        self.edits = StoredPageEdits()
        self.words: list[Box] = []
        """The selected words. Instead of words, one `region` or one `measurement` may be selected."""
        self.region: Box | None = None
        self.measurement: Measurement | None = None
        self.setAccessibleName("Questioned page" if side == "questioned" else "Known page")

    @property
    def shows_boxes(self) -> bool:
        """Whether word boxes are drawn."""
        return self.view.options.boxes and not self.view.options.habits

    @property
    def rotation(self) -> float:
        """The page's rotation in degrees: the examiner's if one was set, or else the detected one."""
        return self.edits.rotation if self.edits.rotation is not None else self.found.rotation if self.found else 0

    @property
    def all_boxes(self) -> list[Box] | None:
        """All the word boxes of the page, including masked ones, or None if its words have not been found yet."""
        if self.edits.words is not None:
            return list(self.edits.words)
        return [word.box for word in self.found.words] if self.found else None

    @property
    def boxes(self) -> list[Box]:
        """The boxes of the words to examine: those that are neither masked nor outside the regions chosen to keep."""
        boxes = self.all_boxes or []
        return boxes if self.edits.words is None else list(filter(self.edits.for_layout().counts, boxes))

    @property
    def regions(self) -> list[Box]:
        """The boxes of the masked and kept regions. A freehand mask is represented by its bounding box."""
        return [*(each.box for each in self.edits.shapes), *self.edits.masks, *self.edits.keep]

    @property
    def hands(self) -> list[HandRegion]:
        """The regions of this page that seem to be by different writers."""
        found = self.session.contents.two_writer_regions(self.spot.document) if self.spot else ()
        return [each for each in found if self.spot and each.page == self.spot.page]

    def word_at(self, position: QPointF) -> Box | None:
        """Return the smallest word box under a position in the view, if any."""
        point = self.to_page(position)
        under = (box for box in self.boxes if QRectF(*box).contains(point))
        return min(under, key=lambda box: box[2] * box[3], default=None)

    def pick_at(self, position: QPointF, *, add: bool = False) -> None:
        """Select what is under a position in the view. With `add`, toggle a word in the selection instead."""
        point, word = self.to_page(position), self.word_at(position)
        measurement = next((each for each in self.measurements if self._touches(each, position)), None)
        shapes = [each.box for each in self.edits.shapes if marks.shape_path(each).contains(point)]
        regions = [box for box in (*self.edits.masks, *self.edits.keep) if QRectF(*box).contains(point)]
        if measurement and self.shows_measurements:
            self.pick(measurement=measurement)
        elif shapes and not add:
            self.pick(region=shapes[0])
        elif word and add:
            self.pick([each for each in self.words if each != word] if word in self.words else [*self.words, word])
        elif word:
            self.pick([word])
        elif not add:
            self.pick(region=regions[0] if regions else None)

    def pick(
        self, words: list[Box] | None = None, *, region: Box | None = None, measurement: Measurement | None = None
    ) -> None:
        """Select these words, this region or this measurement. With no arguments, clear the selection."""
        self.words, self.region, self.measurement = words or [], region, measurement
        if self.spot:
            self.session.show(PageLocation(self.spot.document, self.spot.page, next(iter(self.words), None)), self.side)
        self.picked.emit()
        self.update()

    def pick_next(self, step: int, *, add: bool = False) -> None:
        """Move the selection by `step` through the words in reading order, and then the regions and measurements."""
        words, regions = self.boxes, [] if add else self.regions
        things = [*words, *regions, *(() if add else self.measurements)]
        if not things:
            return
        picked = self.measurement or self.region or next(reversed(self.words), None)
        at = ((things.index(picked) + step) if picked in things else min(step, 0)) % len(things)
        if isinstance(thing := things[at], Measurement):
            self.pick(measurement=thing)
            area = QPolygonF([QPointF(*each) for each in thing.points]).boundingRect()
        else:
            before = [each for each in self.words if add and each != thing]
            self.pick([*before, thing]) if at < len(words) else self.pick(region=thing)
            area = QRectF(*thing)
        if not self.in_view.contains(area.center()):
            self.pan_by(-self.from_middle(self.to_view.map(area.center())))

    def _touches(self, measurement: Measurement, position: QPointF) -> bool:
        points = [self.to_view.map(QPointF(*each)) for each in measurement.points]
        for start, end in pairwise(points):
            run = end - start
            along = QPointF.dotProduct(position - start, run) / max(QPointF.dotProduct(run, run), 1e-9)
            if QLineF(position, start + run * min(max(along, 0), 1)).length() < CLICK_TOLERANCE:
                return True
        return False

    def _outlines(self) -> list[QPolygonF]:
        if self.found and self.edits.words is None and abs((self.rotation + 45) % 90 - 45) > MAX_UPRIGHT_SKEW:
            quads = (word_corners(word, region) for _, region, word in self.found.numbered_words())
            return [QPolygonF([QPointF(*each) for each in quad.tolist()]) for quad in quads]
        return [QPolygonF(QRectF(*box)) for box in self.boxes]

    def excerpt(self, box: Box | None = None) -> Excerpt:
        """Return the area `box` of the page, or the visible area by default, as an excerpt for a report figure.

        The word boxes and the heat map on screen are included only if `box` is None.
        """
        options, plain = self.view.options, super().excerpt(box)
        plain = plain.changed(cleaned=self.cleaned is not None, habits=options.habits if self.guides else ())
        if box:
            return plain
        boxes = [each for each in self.boxes if self.shows_boxes and pairwise_iou([each], [plain.box]).any()]
        kept = self.overlay.for_figure(plain.box, options.opacity) if self.overlay else None
        return plain.changed(word_boxes=boxes, map=kept)

    def draw_page(self, painter: QPainter, to_view: QTransform) -> None:
        """Paint the scan or its classified ink, and the model's overlay."""
        options, adjustment = self.view.options, self.adjustment
        if self.cleaned:
            self.cleaned.draw(painter, to_view)
        elif self.scan:
            # Show the page in grey, or blue ink could be mistaken for the overlay's blue.
            grey = self.overlay and options.overlay == "evidence" and adjustment.channel == COLOUR_CHANNELS[0]
            self.scan.draw(painter, to_view, replace(adjustment, channel="Grey") if grey else adjustment)
        if self.overlay:
            painter.save()
            painter.setOpacity(options.opacity)
            marks.paint_under_ink(painter, adjustment.inverted)
            self.overlay.draw(painter, to_view)
            painter.restore()

    def draw_marks(self, painter: QPainter) -> None:
        """Paint the regions, guides, word boxes, selection and measurements."""
        assert self.page_size is not None
        options, to_view = self.view.options, self.to_view
        marks.draw_regions(painter, to_view, self.edits, self.page_size)
        if not options.untouched:
            marks.draw_hands(painter, to_view, self.hands)
        if self.guides:
            draw_guides(painter, to_view, self.guides.marks(options.habits), 1.0)
        if self.shows_boxes:
            coloured = options.overlay == "evidence" or options.cleaned
            marks.draw_words(painter, to_view, self._outlines(), colours.MASK if coloured else colours.WORD)
        grips = self.editable and len(self.words) == 1 and options.tool == "select"
        for box in [self.region] if self.region else self.words:
            marks.draw_selection(painter, to_view, box, grips=grips)
        self.draw_measurements(painter, self.measurement)
