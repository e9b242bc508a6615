"""The dialog for the Self-Check command in the Help menu."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from examiner_app.ui.session import Session
from examiner_app.ui.widgets import STRETCH, Banner, button, column, row, with_accessible_name
from examiner_app.workflow.self_check import Check, self_check


class SelfCheckDialog(QDialog):
    """Shows the versions in use, and whether the built-in example still gives its stored result."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Self-Check")
        self.resize(680, 480)
        self._session = session
        self.passed, self.failed = Banner("note", rounded=True), Banner("danger", rounded=True)
        self.text = with_accessible_name(QPlainTextEdit(readOnly=True), "Findings")
        self._copy = button("Copy", lambda: QGuiApplication.clipboard().setText(self._whole))
        self._whole = ""
        buttons = row(self._copy, STRETCH, button("Close", self.accept, primary=True))
        self.setLayout(column(self.passed, self.failed, self.text, buttons, margins=(14, 14, 14, 12), spacing=10))
        session.opened.connect(self.reject)  # Closing a case cancels the check.

    def run(self) -> None:
        """Show the dialog and run the check in the background."""
        for banner in (self.passed, self.failed):
            banner.say("")
        self._copy.setEnabled(False)
        self.text.setPlainText("Examining the built-in example…")
        self.show()
        self.raise_()
        self._session.jobs.look("self-check", lambda task: self_check(), self._show)

    def _show(self, check: Check) -> None:
        (self.failed if check.problems else self.passed).say(" ".join(check.verdict()))
        lines, model = check.facts(), self._session.model
        if model and model.sha256 != check.model.get("sha256"):
            lines += ["", f"Model in use: {model.card.name}", f"SHA-256: {model.sha256}"]
        if model and model.device.name != check.device:
            lines += [f"The model in use runs on the {model.device.name.upper()}. {model.device.reason}"]
        self.text.setPlainText("\n".join(lines))
        self._whole = "\n".join([*lines, "", *check.verdict()])
        self._copy.setEnabled(True)
