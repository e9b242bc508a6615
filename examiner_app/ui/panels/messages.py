"""The notices above the workspace, which report errors and the state of the case without interrupting the work."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from examiner_app.case import blind, edits, review
from examiner_app.case.review import issuing
from examiner_app.case.review.handover import hand_over_notice
from examiner_app.case.review.signing import missing_signatures_text
from examiner_app.case.store.alterations import describe_alteration
from examiner_app.case.store.schema import SUFFIX
from examiner_app.text import counted, printable
from examiner_app.ui.notice_line import NoticeLine
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.panels.warnings import ParagraphList
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, IconButton, button, column
from examiner_app.workflow.task import Failure

HIDDEN_FILES = "The names of these files are hidden in blind mode."
HIDDEN_ALTERATION = "The details are hidden in blind mode."


class MessagesPanel(SessionPanel):
    """Holds the window's message banners, and shows each one only while it applies.

    `run` is a callback that runs one of the program's actions, given its name.
    """

    def __init__(
        self, session: Session, run: Callable[[str], object], about_page: Mapping[Banner, Callable[[], bool]]
    ) -> None:
        """`about_page` holds other panels' banners, each with a function that says whether its panel is in view."""
        super().__init__(session)
        self._run = run
        self.failures: list[Failure] = []
        self.abandoned: Sequence[Path] = ()
        self._dismissed: set[str] = set()
        self._written: Path | None = None
        self.altered, self.read_only, self.copy = Banner("danger"), Banner("caution"), Banner("note")
        self.resume = button("Resume", lambda: run("resume"), primary=True)
        self.leave_out = button("Leave Them Out", lambda: session.edit(edits.leave_out_waiting))
        self.interrupted = Banner("caution", "", self.resume, self.leave_out)
        self.problem = Banner("danger", "", IconButton("close", "Dismiss", lambda: self.problem.say("")))
        self._copy_list = button("Copy List", self._copy_failures)
        self.skipped = Banner("caution", "", self._copy_list, IconButton("close", "Dismiss", self._acknowledge))
        self.files = ParagraphList(96)
        self.skipped.body.addLayout(column(self.files, margins=(31, 0, 8, 4)))
        self.recover, self.discard = button("Open It", primary=True), button("Discard")
        self.recovery = Banner("note", "", self.recover, self.discard)
        self.unblinded = Banner(
            "note",
            "Blind mode is on. Names and scores are shown for this document, because you have recorded your own "
            "view of it.",
        )
        self.finish = button("Finish the Review…", lambda: run("finish-review"))
        self.under_review = Banner("note", "", self.finish)
        self.unsigned = self._reminder("note", "Compare and Sign…", "sign")
        self.overtaken = self._reminder("caution", "Report…", "preview")
        self.synthetic = Banner(
            "note",
            (
                "This is the sample case. Its handwriting is synthetic, so the likelihood ratios are only an "
                "illustration."
            ),
        )
        dismiss = IconButton("close", "Dismiss", lambda: self.show_written_file(None))
        self.written = Banner("note", "", button("Open", self._open_written), dismiss)
        self.line = NoticeLine()
        urgent = self.problem, self.altered, self.interrupted, self.skipped, self.written, self.recovery
        for each in (*urgent, self.under_review, self.overtaken, self.unsigned):
            self.line.add(each)
        for each, applies in about_page.items():
            self.line.add(each, applies)
        for each in (self.read_only, self.copy, self.unblinded, self.synthetic):
            self.line.add(each)
        self.setLayout(column(self.line))
        session.error_reported.connect(self.problem.say)
        session.opened.connect(self._reset_banners)

    def _reminder(self, role: str, verb: str, action: str) -> Banner:
        def dismiss() -> None:
            self._dismissed.add(banner.message.text())
            banner.hide()

        banner = Banner(role, "", button(verb, lambda: self._run(action)), IconButton("close", "Dismiss", dismiss))
        return banner

    def refresh(self) -> None:
        """Show the banners that apply to the case now."""
        session, visible = self.session, self.session.visible
        cause = session.case.read_only
        self.read_only.say(f"This case is read-only. {cause} To work on a copy, use File › Save As." if cause else "")
        self.synthetic.setVisible(visible.contents.details.synthetic)
        self.unblinded.setVisible(visible.contents.details.blind and not visible.concealed)
        self.show_written_file(self._written)
        self._list_failures()
        self._show_review_state()
        found = session.case.alterations
        more = (
            f" The Audit Trail tab lists {counted(len(found) - 1, 'more change')} to the case file."
            if len(found) > 1
            else ""
        )
        first = describe_alteration(found[0], visible.contents, visible.name) if found else ""
        first = visible.unless_concealed(first, HIDDEN_ALTERATION)
        self.altered.say(f"This case has been altered outside Examiner. {first}{more}" if found else "")
        waiting = 0 if session.jobs.busy else len(session.case.contents.waiting)
        text = f"An import was interrupted, with {counted(waiting, 'file')} still to add. The results are incomplete."
        self.interrupted.say(text if waiting else "")
        for each in (self.resume, self.leave_out, self.finish):
            each.setEnabled(session.can_edit())

    def _show_review_state(self) -> None:
        contents = self.session.case.contents
        current, last = blind.review_in_progress(contents), issuing.last_issued(contents)
        text = (
            f"{current.reviewer} is reviewing this case blind. Record your own conclusions in the Opinion tab."
            if current
            else ""
        )
        self.under_review.say(text)
        reviewed = None if current else review.latest_review(contents)
        changed = last and not current and issuing.changed_since_issue(contents, last)
        reminders = {
            self.unsigned: missing_signatures_text(contents, reviewed) if reviewed else "",
            self.overtaken: f"The case has changed since report {last.number} was issued." if last and changed else "",
        }
        self._dismissed &= set(reminders.values())
        if reminders[self.overtaken] and not self.overtaken.message.text() and not self._dismissed:
            self.show_written_file(None)  # The file is now out of date, and its notice would cover the reminder.
        for banner, text in reminders.items():
            banner.say("" if text in self._dismissed else text)
        self.copy.say(hand_over_notice(contents))

    def offer_recovery(self, cases: Sequence[Path]) -> None:
        """Offer to reopen the first of these abandoned, unnamed cases."""
        self.abandoned = cases
        more = f" There are {len(cases)} such cases, and this is the latest." if len(cases) > 1 else ""
        text = f"An unnamed case was still open when Examiner last stopped. Your work in it has been kept.{more}"
        self.recovery.say(text if cases else "")

    def show_written_file(self, path: Path | None) -> None:
        """Offer to open a file that has been written or, with None, withdraw the offer.

        The offer is also withdrawn whenever any result is hidden, because the file may contain that result.
        """
        self._written = path if self.session.visible.fully_revealed else None
        self.written.say(f"{printable(self._written.name)} has been written." if self._written else "")

    def _open_written(self) -> None:
        if path := self._written:
            QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent if path.suffix == SUFFIX else path))

    def add_failure(self, failure: Failure) -> None:
        """Add a file to the list of those that could not be imported."""
        self.failures.append(failure)
        self.skipped.say(f"{counted(len(self.failures), 'file')} could not be added. Other files are not affected.")
        self._list_failures()

    def _list_failures(self) -> None:
        """Show the files that were not added, except in blind mode, where a path might name a writer."""
        failures = self.session.visible.unless_concealed(self.failures, [])
        if self.inputs_changed(len(failures)):
            lines = [printable(f"{each.path.parent.name}/{each.path.name}: {each.cause}") for each in failures]
            self.files.show_texts(lines or [HIDDEN_FILES])
        self._copy_list.setEnabled(bool(failures))

    def _copy_failures(self) -> None:
        QApplication.clipboard().setText("\n".join(printable(f"{each.path}: {each.cause}") for each in self.failures))

    def _acknowledge(self) -> None:
        self._dismiss_failures()
        if self.session.can_edit():
            self.session.commit(edits.acknowledge_omissions(self.session.case.contents), undoable=False)

    def _dismiss_failures(self) -> None:
        self.failures = []
        self._list_failures()
        self.skipped.say("")

    def _reset_banners(self) -> None:
        self._dismiss_failures()
        self._dismissed.clear()
        self.problem.say("")
        self.show_written_file(None)
        for each in self.session.case.contents.omissions.values():
            if each.cause and not each.acknowledged:
                self.add_failure(Failure(each.file, each.cause))
