"""The tools that measure lengths and angles and set the scale, on a page or on the light box."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from examiner_app.case import edits
from examiner_app.case.edits import page_edits
from examiner_app.case.figures.measuring import dpi_from_length, measurement_text
from examiner_app.case.records import Measurement, Point
from examiner_app.report.annotations import LabelPlacer
from examiner_app.ui.dialogs import FormDialog
from examiner_app.ui.page import marks
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.page.tool_canvas import BaseTool


class LengthTool(BaseTool):
    """Measures the distance between two points."""

    advice = "Drag from one point to the other, or click the two points."
    needed = 2
    page: PageCanvas

    def __init__(self, page: PageCanvas) -> None:
        super().__init__(page)
        self.points: list[Point] = []

    @property
    def usable(self) -> bool:
        """Whether the page can be edited."""
        return self.page.editable

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Record the clicked point or both ends of a drag, and call `use` once there are enough points."""
        for each in [start, self.now] if dragged and not self.points else [self.now]:
            point = round(each.x(), 1), round(each.y(), 1)
            if point not in self.points:
                self.points.append(point)
        if len(self.points) == self.needed:
            points, self.points = self.points, []
            self.use(points)

    def use(self, points: list[Point]) -> None:
        """Record a measurement through these points, which are in page coordinates."""
        spot, name = self.page.spot, self.page.view.options.measuring.strip()
        assert spot is not None
        measurement = Measurement(document=spot.document, page=spot.page, points=tuple(points), note=name)
        self.page.session.edit(edits.add_measurement, measurement)

    def draw(self, painter: QPainter) -> None:
        """Paint the line so far, with its value."""
        points = self.points or ([] if self.start is None else [(self.start.x(), self.start.y())])
        if points and self.page.page_size:
            points = [*points, (self.now.x(), self.now.y())]
            labels = LabelPlacer(lambda area: 0, QRectF(self.page.rect()))
            text = measurement_text(points, self.page.page_size)
            marks.draw_measurement(painter, self.page.to_view, points, text, labels)


class AngleTool(LengthTool):
    """Measures the angle at the second of three points."""

    advice = "Click the end of one arm of the angle, then its corner, then the end of the other arm."
    needed = 3


class ScaleTool(LengthTool):
    """Sets a page's resolution from a line of known length."""

    advice = "Drag along something of known length, such as a ruler or the sheet's edge."

    def use(self, points: list[Point]) -> None:
        """Ask for the true length of the line between the two points, and set the scale from it."""
        spot, page_size, session = self.page.spot, self.page.page_size, self.page.session
        assert spot is not None and page_size is not None
        form = FormDialog(self.page, "Set the scale", note="How long is the line that you drew?")
        length = form.number("Length", 100, 0.1, 5000, " mm")

        def save() -> bool:
            dpi = dpi_from_length(points[0], points[1], length.value(), page_size)
            return session.commit(page_edits.set_scale(session.case.contents, spot.document, [spot.page], dpi))

        if form.run(save):
            self.page.view.set(tool="select")


MEASURING_TOOLS: dict[str, type[LengthTool]] = {"length": LengthTool, "angle": AngleTool, "scale": ScaleTool}
