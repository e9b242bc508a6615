"""Above the page: what went wrong, and what is special about this case. Nothing here interrupts the work."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from examiner_app.ui.panels.panel import Panel
from examiner_app.ui.panels.warnings import Sentences
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, IconButton, button, column, counted
from examiner_app.workflow.intake import printable
from examiner_app.workflow.task import Failure


class Messages(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.failures: list[Failure] = []
        self.problem = Banner("danger", "", IconButton("close", "Dismiss", lambda: self.problem.say("")))
        copy = button("Copy List", self._copy)
        self.passed_over = Banner("caution", "", copy, IconButton("close", "Dismiss", self._dismiss_failures))
        self.files = Sentences(96)
        self.passed_over.body.addLayout(column(self.files, margins=(31, 0, 8, 4)))
        self.recover, self.discard = button("Open It", primary=True), button("Discard")
        self.recovery = Banner("note", "", self.recover, self.discard)
        self.read_only = Banner("caution")
        self.synthetic = Banner(
            "note", "This is the sample case. Its handwriting is synthetic, so the ratios are only an illustration."
        )
        self._open: Callable[[], object] = lambda: None
        dismiss = IconButton("close", "Dismiss", lambda: self.written.say(""))
        self.written = Banner("note", "", button("Open", lambda: self._open()), dismiss)
        banners = self.problem, self.written, self.passed_over, self.recovery, self.read_only, self.synthetic
        self.setLayout(column(*banners, spacing=1))
        for each in banners:
            each.hide()
        session.complained.connect(self.problem.say)
        session.passed_over.connect(self._add_failure)
        session.opened.connect(self._dismiss_all)

    def refresh(self) -> None:
        cause = self.session.case.read_only
        self.read_only.say(f"This case is read-only. {cause} To work on a copy, use File › Save As." if cause else "")
        self.synthetic.setVisible(self.session.contents.details.synthetic)

    def say_written(self, path: Path, open_it: Callable[[], object]) -> None:
        self._open = open_it
        self.written.say(f"{printable(path.name)} has been written.")

    def _add_failure(self, failure: Failure) -> None:
        self.failures.append(failure)
        self.passed_over.say(f"{counted(len(self.failures), 'file')} not added. The others are not affected.")
        line = printable(f"{failure.path.parent.name}/{failure.path.name}: {failure.cause}")
        self.files.show_texts([*self.files.texts, line])

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(printable(f"{each.path}: {each.cause}") for each in self.failures))

    def _dismiss_failures(self) -> None:
        self.failures = []
        self.files.show_texts([])
        self.passed_over.say("")

    def _dismiss_all(self) -> None:
        self._dismiss_failures()
        self.problem.say("")
        self.written.say("")
