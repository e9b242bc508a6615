"""Above the page: what went wrong, and what is special about this case. Nothing here interrupts the work."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from examiner_app.case import blind, issuing, review
from examiner_app.case.alterations import in_words
from examiner_app.case.handover import hand_over_notice
from examiner_app.case.schema import SUFFIX
from examiner_app.text import counted, printable
from examiner_app.ui.panel import Panel
from examiner_app.ui.panels.warnings import Sentences
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, IconButton, button, column
from examiner_app.workflow.task import Failure

BLIND = "Their names are hidden in blind mode."
BLIND_ALTERATION = "What differs is hidden with the names."


class Messages(Panel):
    asked = Signal(str)
    """For the action of this name."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.failures: list[Failure] = []
        self.abandoned: Sequence[Path] = ()
        self.altered = Banner("danger")
        self.resume, self.leave_out = button("Resume", primary=True), button("Leave Them Out")
        self.interrupted = Banner("caution", "", self.resume, self.leave_out)
        self.problem = Banner("danger", "", IconButton("close", "Dismiss", lambda: self.problem.say("")))
        copy = self._copy_list = button("Copy List", self._copy)
        self.passed_over = Banner("caution", "", copy, IconButton("close", "Dismiss", self._acknowledge))
        self.files = Sentences(96)
        self.passed_over.body.addLayout(column(self.files, margins=(31, 0, 8, 4)))
        self.recover, self.discard = button("Open It", primary=True), button("Discard")
        self.recovery = Banner("note", "", self.recover, self.discard)
        self.unblinded = Banner("note", "Blind mode is on. Names are shown here, since your view of this is recorded.")
        self.read_only, self.copy = Banner("caution"), Banner("note")
        self.finish = button("Finish the Review…", lambda: self.asked.emit("finish-review"))
        self.under_review = Banner("note", "", self.finish)
        self._dismissed: set[str] = set()
        self.unsigned = self._reminder("note", "Compare and Sign…", "sign")
        self.overtaken = self._reminder("caution", "Report…", "preview")
        self.synthetic = Banner(
            "note", "This is the sample case. Its handwriting is synthetic, so the ratios are only an illustration."
        )
        self._written = QUrl()
        dismiss = IconButton("close", "Dismiss", lambda: self.written.say(""))
        self.written = Banner("note", "", button("Open", lambda: QDesktopServices.openUrl(self._written)), dismiss)
        banners = [self.altered, self.problem, self.written, self.interrupted, self.passed_over]
        banners += [self.recovery, self.unblinded, self.read_only, self.synthetic]
        banners += [self.copy, self.under_review, self.unsigned, self.overtaken]
        self.setLayout(column(*banners, spacing=1))
        for each in banners:
            each.hide()
        session.complained.connect(self.problem.say)
        session.passed_over.connect(self._add_failure)
        session.opened.connect(self._dismiss_all)

    def _reminder(self, role: str, verb: str, action: str) -> Banner:
        def dismiss() -> None:
            self._dismissed.add(banner.message.text())
            banner.hide()

        banner = Banner(
            role, "", button(verb, lambda: self.asked.emit(action)), IconButton("close", "Dismiss", dismiss)
        )
        return banner

    def refresh(self) -> None:
        cause = self.session.case.read_only
        self.read_only.say(f"This case is read-only. {cause} To work on a copy, use File › Save As." if cause else "")
        self.synthetic.setVisible(self.session.contents.details.synthetic)
        self.unblinded.setVisible(self.session.contents.details.blind and not self.session.concealed)
        self._list_failures()
        self._say_standing()
        found = self.session.case.alterations
        more = f" And {len(found) - 1} more: see Audit Trail." if len(found) > 1 else ""
        first = in_words(found[0], self.session.contents, self.session.name) if found else ""
        first = BLIND_ALTERATION if self.session.concealed else first
        self.altered.say(f"This case has been altered outside Examiner. {first}{more}" if found else "")
        waiting = 0 if self.session.jobs.busy else len(self.session.contents.waiting)
        text = f"An import was interrupted, with {counted(waiting, 'file')} still to add. The results lack them."
        self.interrupted.say(text if waiting else "")
        for each in (self.resume, self.leave_out):
            each.setEnabled(self.session.can_edit())

    def _say_standing(self) -> None:
        contents = self.session.case.contents
        under_way, last = blind.open_review(contents), issuing.last_issued(contents)
        text = f"Blind review by {under_way.reviewer}. Give your own conclusions under Opinion." if under_way else ""
        self.under_review.say(text)
        self.finish.setEnabled(self.session.can_edit())
        reviewed = None if under_way else review.latest_review(contents)
        changed = last and not under_way and issuing.is_overtaken(contents, last)
        reminders = {
            self.unsigned: review.awaited(contents, reviewed) if reviewed else "",
            self.overtaken: f"The case has changed since report {last.number} was issued." if last and changed else "",
        }
        self._dismissed &= set(reminders.values())
        for banner, text in reminders.items():
            banner.say("" if text in self._dismissed else text)
        self.copy.say(hand_over_notice(contents))

    def offer_recovery(self, cases: Sequence[Path]) -> None:
        self.abandoned = cases
        more = f" There are {len(cases)} such cases; this is the latest." if len(cases) > 1 else ""
        text = f"A case with no name was still open when Examiner last stopped. Its work is safe.{more}"
        self.recovery.say(text if cases else "")

    def say_written(self, path: Path) -> None:
        self._written = QUrl.fromLocalFile(path.parent if path.suffix == SUFFIX else path)
        self.written.say(f"{printable(path.name)} has been written.")

    def _add_failure(self, failure: Failure) -> None:
        self.failures.append(failure)
        self.passed_over.say(f"{counted(len(self.failures), 'file')} not added. The others are not affected.")
        self._list_failures()

    def _list_failures(self) -> None:
        """A folder's name is often a writer's, and so may a file's be."""
        concealed = self.session.concealed
        if self.is_new((concealed, len(self.failures))):
            lines = (printable(f"{each.path.parent.name}/{each.path.name}: {each.cause}") for each in self.failures)
            self.files.show_texts([BLIND] if concealed else list(lines))
        self._copy_list.setEnabled(not concealed)

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n".join(printable(f"{each.path}: {each.cause}") for each in self.failures))

    def _acknowledge(self) -> None:
        self._dismiss_failures()
        self.session.acknowledge_omissions()

    def _dismiss_failures(self) -> None:
        self.failures = []
        self._list_failures()
        self.passed_over.say("")

    def _dismiss_all(self) -> None:
        self._dismiss_failures()
        self._dismissed.clear()
        self.problem.say("")
        self.written.say("")
        for each in self.session.contents.omissions.values():
            if each.cause and not each.acknowledged:
                self._add_failure(Failure(each.file, each.cause))
