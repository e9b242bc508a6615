"""Opening, naming and leaving cases, and writing reports and exports."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from examiner_app.case import blind, edits, unnamed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, sha256
from examiner_app.case.schema import SUFFIX
from examiner_app.report.exports import write_csv, write_json
from examiner_app.report.pdf import write_pdf
from examiner_app.ui import dialogs
from examiner_app.ui.actions import forms
from examiner_app.ui.preferences import Preferences
from examiner_app.workflow.intake import printable
from examiner_app.workflow.sample import start_sample
from examiner_app.workflow.task import Task

if TYPE_CHECKING:
    from examiner_app.ui.window import Window

CASE_FILES = f"Examiner cases (*{SUFFIX});;All files (*)"


def start_case(preferences: Preferences) -> Case:
    case = unnamed.start(preferences.unnamed_folder)
    change = edits.set_details(case.contents, **preferences.usual_details())
    if change.steps:
        case.apply(change)
    return case


def is_unnamed(window: "Window") -> bool:
    return unnamed.is_unnamed(window.session.case, window.preferences.unnamed_folder)


def leave_case(window: "Window") -> bool:
    """Close the case, unless the examiner thinks better of it."""
    session, case = window.session, window.session.case
    session.leaving.emit()
    unsaved = any(each.unsaved for each in window.opinions)
    if unsaved and not dialogs.ask(window, "Your opinion could not be saved.", "Close the case and lose it?", "Close"):
        return False
    untouched_sample = case.contents.details.synthetic and not session.history.undo_title
    if is_unnamed(window) and not case.read_only and case.contents.holds_work and not untouched_sample:
        answer = dialogs.ask(
            window, "This case has no name yet.", "Save it as a file, or discard it?", "Save…", "Discard"
        )
        if answer is None or (answer != "Discard" and not save_as(window, wait=True)):
            return False
    session.jobs.settle()
    if is_unnamed(window) and not case.read_only:
        unnamed.discard(case)
    case.close()
    return True


def _switch(window: "Window", opener: Callable[[], Case]) -> bool:
    """The next case is opened first, so that a failure leaves the open one alone."""
    case = opener()
    try:
        left = leave_case(window)
    except CaseError:
        window.session.open(case)
        raise
    if left:
        window.session.open(case)
    elif unnamed.is_unnamed(case, window.preferences.unnamed_folder) and not case.contents.holds_work:
        unnamed.discard(case)
    else:
        case.close()
    offer_recovery(window)
    return left


def new_case(window: "Window") -> bool:
    return _switch(window, lambda: start_case(window.preferences))


def open_case(window: "Window", path: Path | None = None) -> bool:
    paths = [path] if path else dialogs.choose_files(window, "Open a case", CASE_FILES, several=False)
    if not paths:
        return False
    if paths[0].resolve() == window.session.case.path and not window.session.case.read_only:
        return True
    try:
        return _switch(window, lambda: Case.open(paths[0]))
    except CaseError as error:
        window.session.complained.emit(f"{printable(paths[0].name)}: {error}")
        return False


def open_sample(window: "Window") -> None:
    if new_case(window):
        scans = start_sample(window.session.case)
        window.session.bring_in(lambda task: scans, undoable=False)


def offer_recovery(window: "Window") -> None:
    found = window.abandoned = unnamed.abandoned(window.preferences.unnamed_folder)
    more = f" There are {len(found)} such cases; this is the latest." if len(found) > 1 else ""
    text = f"A case with no name was still open when Examiner last stopped. Its work is safe.{more}"
    window.messages.recovery.say(text if found else "")


def recover(window: "Window") -> None:
    open_case(window, window.abandoned[0])


def discard_abandoned(window: "Window") -> None:
    if dialogs.ask(
        window, "Discard the unnamed case?", "Its scans, edits and results are deleted for good.", "Discard"
    ):
        with Case.open(window.abandoned[0]) as case:
            if not case.read_only:
                unnamed.discard(case)
        offer_recovery(window)


def _suggestion(window: "Window", suffix: str) -> Path:
    case = window.session.case
    if not is_unnamed(window):
        return case.path.with_suffix(suffix)
    return Path.home() / ((re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", case.contents.details.reference) or "Case") + suffix)


def save(window: "Window") -> None:
    """A named case is saved already, but for what is being typed."""
    window.session.leaving.emit()
    if is_unnamed(window):
        save_as(window)


def save_as(window: "Window", *, wait: bool = False) -> bool:
    session, case = window.session, window.session.case
    session.leaving.emit()
    path = dialogs.choose_target(window, "Save the case as", _suggestion(window, SUFFIX), "Examiner cases")
    if path is None:
        return False
    moves = is_unnamed(window) and not case.read_only

    def copy(task: Task | None = None) -> None:
        unnamed.give_name(case, path) if moves else case.save_as(path)

    if not wait:
        session.jobs.work("Saving", copy)
        return True
    session.jobs.settle()
    try:
        copy()
    except CaseError as error:
        session.complained.emit(str(error))
        return False
    return True


def _export(
    window: "Window", what: str, suffix: str, write: Callable[[Case, Path, Callable[[], None]], object]
) -> None:
    session, case = window.session, window.session.case
    session.leaving.emit()
    if blind.awaiting_view(session.contents):
        raise CaseError(f"The {what} would show names and scores. Record your view of each questioned document first.")
    details = case.contents.details
    if suffix == ".pdf" and session.can_edit() and not (details.examiner and details.reference):
        note = "The report names the case and its examiner."
        if not forms.edit_details(window, note=note, verb="Continue"):
            return
    again = False
    if session.can_edit() and session.needs_examining:
        why = "Some results are missing or out of date, and would be marked so."
        answer = dialogs.ask(window, "Examine again first?", why, "Examine Again", "Leave as They Are")
        if answer is None:
            return
        again = answer == "Examine Again"
    path = dialogs.choose_target(window, f"Write the {what}", _suggestion(window, suffix), suffix[1:].upper())
    if path is None:
        return

    def run(task: Task) -> None:
        write(case, path, task.checkpoint)
        if not case.read_only:
            case.note(f"Write {what}", f"{printable(path.name)}, SHA-256 {sha256(path.read_bytes())}")

    def done(result: None) -> None:
        window.messages.say_written(path, lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)))

    if again:
        session.examine()
    session.jobs.work(f"Writing the {what}", run, done)


def write_report(window: "Window") -> None:
    _export(window, "report", ".pdf", write_pdf)


def export_csv(window: "Window") -> None:
    _export(window, "CSV export", ".csv", lambda case, path, checkpoint: write_csv(case, path))


def export_json(window: "Window") -> None:
    _export(window, "JSON export", ".json", lambda case, path, checkpoint: write_json(case, path))
