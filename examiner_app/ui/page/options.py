"""How pages are shown, and the tool in hand."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from examiner_app.ui.page.raster import Adjustment


@dataclass(frozen=True)
class Options:
    tool: str = "select"
    boxes: bool = True
    overlay: Literal["", "attention", "evidence"] = "attention"
    stage: int = 0
    opacity: float = 0.7
    cleaned: bool = False
    linked: bool = True
    labels: bool = True
    """Those of measurements."""
    adjustment: Adjustment = field(default_factory=Adjustment)


class View(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.options = Options()

    def set(self, **fields: Any) -> None:
        self.options = replace(self.options, **fields)
        self.changed.emit()

    def adjust(self, **fields: Any) -> None:
        self.set(adjustment=replace(self.options.adjustment, **fields))
