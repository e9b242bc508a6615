"""The actions that create, open, save and close cases."""

import re
from collections.abc import Callable
from pathlib import Path

from examiner_app.actions.context import Context, PreferencesProtocol
from examiner_app.case import edits, unnamed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file
from examiner_app.case.store.schema import SUFFIX
from examiner_app.text import printable
from examiner_app.workflow.sample import is_untouched_sample, start_sample
from examiner_app.workflow.task import Task

CASE_FILES = f"Examiner cases (*{SUFFIX});;All files (*)"


def start_case(preferences: PreferencesProtocol) -> Case:
    """Create an unnamed case with the examiner, letterhead, standing text and scales that were last used."""
    case = unnamed.start(preferences.unnamed_folder)
    change = edits.set_details(case.contents, **preferences.default_details())
    if change.steps:
        case.apply(change)
    return case


def names_a_case(path: Path) -> bool:
    """Return whether a path has the suffix or the contents of a case file."""
    return path.suffix == SUFFIX or is_case_file(path)


def is_unnamed(context: Context) -> bool:
    """Return whether the open case is still in the program's data folder, without a file name of its own."""
    return unnamed.is_unnamed(context.session.case, context.preferences.unnamed_folder)


def close_case(context: Context) -> bool:
    """Close the case, asking first about any work that would be lost. Return False if the examiner cancels."""
    session, case = context.session, context.session.case
    if owed := session.jobs.owed:
        detail = "If you close the case now, the file that is being saved will not be written."
        if context.dialogs.ask(f"{owed[0]} is not finished.", detail, "Wait", "Close Without It") != "Close Without It":
            return False
    if not context.save_pending_text() and not context.dialogs.ask(
        "Your opinion could not be saved.",
        "If you close the case now, your latest changes to the opinion will be lost.",
        "Close",
    ):
        return False
    if is_unnamed(context) and not case.read_only and case.contents.holds_work and not is_untouched_sample(case):
        answer = context.dialogs.ask(
            "This case has no name yet.", "Do you want to save the case as a file, or discard it?", "Save…", "Discard"
        )
        if answer is None or (answer != "Discard" and not save_as(context, wait=True)):
            return False
    session.jobs.settle()
    if is_unnamed(context) and not case.read_only:
        unnamed.discard(case)
    case.close()
    return True


def _switch(context: Context, opener: Callable[[], Case]) -> bool:
    """Replace the open case. The next one is opened first, so that a failure leaves the current one open."""
    case = opener()
    try:
        left = close_case(context)
    except CaseError:
        context.session.open(case)
        raise
    if left:
        context.session.open(case)
    elif unnamed.is_unnamed(case, context.preferences.unnamed_folder) and not case.contents.holds_work:
        unnamed.discard(case)
    else:
        case.close()
    offer_recovery(context)
    return left


def new_case(context: Context) -> bool:
    """Replace the open case with an empty one, and return whether that was done."""
    return _switch(context, lambda: start_case(context.preferences))


def open_case(context: Context, path: Path | None = None) -> bool:
    """Open a case file, and return whether it is now open. Without `path`, ask for the file."""
    paths = [path] if path else context.dialogs.choose_files("Open a case", CASE_FILES, several=False)
    if not paths:
        return False
    if paths[0].resolve() == context.session.case.path and not context.session.case.read_only:
        return True
    try:
        return _switch(context, lambda: Case.open(paths[0]))
    except CaseError as error:
        context.show_error(f"{printable(paths[0].name)}: {error}")
        return False


def open_sample(context: Context) -> None:
    """Start a new case with the built-in sample's scans."""
    if new_case(context):
        scans = start_sample(context.session.case)
        context.importer.import_scans(lambda: scans, undoable=False)


def offer_recovery(context: Context) -> None:
    """Offer to reopen any unnamed case that a crash left behind."""
    context.offer_recovery(unnamed.recoverable_cases(context.preferences.unnamed_folder))


def discard_abandoned(context: Context, path: Path) -> None:
    """Delete an unnamed case that a crash left behind, after asking."""
    if context.dialogs.ask(
        "Discard the unnamed case?", "The case's scans, edits and results will be deleted permanently.", "Discard"
    ):
        with Case.open(path) as case:
            if not case.read_only:
                unnamed.discard(case)
        offer_recovery(context)


def suggested_path(context: Context, suffix: str) -> Path:
    """Return a path to suggest in a save dialog: the name of the case, followed by `suffix`."""
    case = context.session.case
    if not is_unnamed(context):
        return case.path.with_name(case.path.stem + suffix)
    return Path.home() / ((re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", case.contents.details.reference) or "Case") + suffix)


def save(context: Context) -> None:
    """Commit any text that is still being typed, and ask for a file name if the case has none yet.

    Nothing else needs saving, because every other change is written to the case file when it is made.
    """
    context.save_pending_text()
    if is_unnamed(context):
        save_as(context)


def save_as(context: Context, *, wait: bool = False) -> bool:
    """Ask for a path and save the case there. Return False if the examiner cancels or, with `wait`, if saving fails.

    A writable case that has no file name of its own yet is moved to the path, and any other case is copied. The file is
    written in the background unless `wait` is true.
    """
    session, case = context.session, context.session.case
    context.save_pending_text()
    path = context.dialogs.choose_save_path("Save the case as", suggested_path(context, SUFFIX), "Examiner cases")
    if path is None:
        return False
    moves = is_unnamed(context) and not case.read_only

    def copy(task: Task | None = None) -> None:
        unnamed.give_name(case, path) if moves else case.save_as(path)

    if not wait:
        session.jobs.work("Saving the case", copy, owed=True)
        return True
    session.jobs.settle()
    try:
        copy()
    except CaseError as error:
        context.show_error(str(error))
        return False
    return True
