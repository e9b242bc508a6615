"""The comparison sheet: a person's known signatures and the questioned one, in date order and at true size."""

from dataclasses import dataclass

import cv2
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from examiner_app.case.figures.signature_sheet import SheetSignature
from examiner_app.signatures.rendering import render_grey
from examiner_app.ui import theme
from examiner_app.ui.page.image_pyramid import to_qimage
from examiner_app.ui.painting import ModelIndex, draw_elided_text, set_style
from examiner_app.ui.widgets import plain_tooltip, set_up_list

PADDING, MIN_CARD_WIDTH = 8, 150


@dataclass(eq=False)
class _Entry:
    card: SheetSignature
    name: str
    image: QImage | None = None
    """The scaled image that was last drawn."""


class _CardDelegate(QStyledItemDelegate):
    def __init__(self, view: "SignatureSheet") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return self._view.cell

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        entry, colours, line = self._view.entries[index.row()], theme.current(), option.fontMetrics.height()
        card, area = entry.card, option.rect.adjusted(1, 1, -1, -1)
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        edge = colours.caution if card.questioned else colours.accent if chosen else colours.border
        set_style(
            painter,
            edge,
            2 if card.questioned or chosen else 1,
            fill=colours.caution_background if card.questioned else colours.panel,
        )
        painter.drawRoundedRect(area, 4, 4)
        paper = area.adjusted(2, 2, -2, -2 * line - PADDING)
        painter.fillRect(paper, Qt.GlobalColor.white)
        place = QRect(paper.topLeft(), self._view.size_of(card))
        place.moveCenter(paper.center())
        painter.drawImage(place, self._image(entry, place.size() * self._view.devicePixelRatioF()))
        text = QRect(area.x() + PADDING, paper.bottom() + PADDING // 2, area.width() - 2 * PADDING, line)
        draw_elided_text(painter, text, entry.name, colours.text, bold=card.questioned)
        below = " · ".join(filter(None, ["Questioned" * card.questioned, card.flag, card.about]))
        colour = colours.danger if card.flag else colours.caution if card.questioned else colours.muted
        draw_elided_text(painter, text.translated(0, line), below, colour, 0.9, keep_end=False)
        painter.restore()

    def _image(self, entry: _Entry, size: QSize) -> QImage:
        """Return the signature at this size. It is reduced by averaging, because Qt's scaling drops thin strokes."""
        if entry.image is None or entry.image.size() != size:
            pixels = render_grey(entry.card.signature)
            interpolation = cv2.INTER_AREA if size.width() < pixels.shape[1] else cv2.INTER_LINEAR
            entry.image = to_qimage(cv2.resize(pixels, (size.width(), size.height()), interpolation=interpolation))
        return entry.image


class SignatureSheet(QListWidget):
    """Shows signatures as a grid of equal cards, all at the same enlargement."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[_Entry] = []
        self.enlargement, self.cell = 1.0, QSize()
        set_up_list(self, "Signatures in date order", _CardDelegate(self))
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSpacing(5)

    def size_of(self, card: SheetSignature) -> QSize:
        """Return a signature's size on screen. It is accurate only if the screen reports its own size correctly."""
        width, height = (
            max(1, round(each * self.screen().physicalDotsPerInch() * self.enlargement)) for each in card.inches
        )
        return QSize(width, height)

    def show_cards(self, cards: list[tuple[SheetSignature, str]]) -> None:
        """Replace the cards. Each comes with the name to show under it."""
        self.clear()
        self.entries = [_Entry(*each) for each in cards]
        for card, name in cards:
            text = "\n".join(filter(None, [name, card.about, card.flag]))
            QListWidgetItem(text, self).setToolTip(plain_tooltip(text))
        self.enlarge(self.enlargement)

    def enlarge(self, enlargement: float) -> None:
        """Show the signatures at this multiple of their true size."""
        self.enlargement, largest = enlargement, QSize(MIN_CARD_WIDTH, 0)
        for each in self.entries:
            largest = largest.expandedTo(self.size_of(each.card))
        self.cell = largest + QSize(2 * PADDING, 2 * QFontMetrics(self.font()).height() + 3 * PADDING)
        self.doItemsLayout()

    def mark(self, document: str | None) -> None:
        """Select the card of this document, or no card."""
        if (row := self.currentRow()) < 0 or self.entries[row].card.document != document:
            self.setCurrentRow(next((n for n, each in enumerate(self.entries) if each.card.document == document), -1))
