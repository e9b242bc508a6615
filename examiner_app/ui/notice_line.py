"""The line above the workspace that all notices share."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from examiner_app.ui.widgets import Banner, button, column, row, widget_with_layout


class NoticeLine(QWidget):
    """Shows the most urgent notice, with a button that unfolds the others. Notices are added in order of urgency."""

    def __init__(self) -> None:
        super().__init__()
        self._notices: dict[Banner, tuple[QWidget, Callable[[], bool]]] = {}
        self._column, self._unfolded = column(spacing=1), False
        self.more = button("", self._toggle)
        self.more.hide()
        line = row(self._column, self.more, spacing=4, grow=self._column)
        line.setAlignment(self.more, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(line)

    def add(self, banner: Banner, applies: Callable[[], bool] = lambda: True) -> None:
        """Add a banner to the notices. It is shown only while it has a message and `applies` returns true."""
        holder = widget_with_layout(column(banner))
        holder.hide()
        self._column.addWidget(holder)
        self._notices[banner] = holder, applies
        banner.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Update the notices whenever one of the banners is shown or hidden."""
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.arrange()
        return False

    def _toggle(self) -> None:
        self._unfolded = not self._unfolded
        self.arrange()

    def arrange(self) -> None:
        """Show the most urgent of the notices that apply now, or all of them if they are unfolded."""
        active = [each for each, (_, applies) in self._notices.items() if not each.isHidden() and applies()]
        self._unfolded &= len(active) > 1
        for banner, (holder, _) in self._notices.items():
            holder.setVisible(banner in (active if self._unfolded else active[:1]))
        self.more.setText("Fewer" if self._unfolded else f"{len(active) - 1} More")
        self.more.setVisible(len(active) > 1)
