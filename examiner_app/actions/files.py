"""Opening, naming and leaving cases."""

import re
from collections.abc import Callable
from pathlib import Path

from examiner_app.actions.context import Context, Preferences
from examiner_app.case import edits, unnamed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.schema import SUFFIX
from examiner_app.text import printable
from examiner_app.workflow.sample import is_untouched_sample, start_sample
from examiner_app.workflow.task import Task

CASE_FILES = f"Examiner cases (*{SUFFIX});;All files (*)"


def start_case(preferences: Preferences) -> Case:
    case = unnamed.start(preferences.unnamed_folder)
    change = edits.set_details(case.contents, **preferences.usual_details())
    if change.steps:
        case.apply(change)
    return case


def is_unnamed(context: Context) -> bool:
    return unnamed.is_unnamed(context.session.case, context.preferences.unnamed_folder)


def leave_case(context: Context) -> bool:
    """Close the case, unless the examiner thinks better of it."""
    session, case = context.session, context.session.case
    if owed := session.jobs.owed:
        detail = "It is waiting for other work, or under way. If you close the case now, the file is not written."
        if context.dialogs.ask(f"{owed[0]} is not finished.", detail, "Wait", "Close Without It") != "Close Without It":
            return False
    if not context.save_typing() and not context.dialogs.ask(
        "Your opinion could not be saved.", "Close the case and lose it?", "Close"
    ):
        return False
    if is_unnamed(context) and not case.read_only and case.contents.holds_work and not is_untouched_sample(case):
        answer = context.dialogs.ask(
            "This case has no name yet.", "Save it as a file, or discard it?", "Save…", "Discard"
        )
        if answer is None or (answer != "Discard" and not save_as(context, wait=True)):
            return False
    session.jobs.settle()
    if is_unnamed(context) and not case.read_only:
        unnamed.discard(case)
    case.close()
    return True


def _switch(context: Context, opener: Callable[[], Case]) -> bool:
    """The next case is opened first, so that a failure leaves the open one alone."""
    case = opener()
    try:
        left = leave_case(context)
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
    return _switch(context, lambda: start_case(context.preferences))


def open_case(context: Context, path: Path | None = None) -> bool:
    paths = [path] if path else context.dialogs.choose_files("Open a case", CASE_FILES, several=False)
    if not paths:
        return False
    if paths[0].resolve() == context.session.case.path and not context.session.case.read_only:
        return True
    try:
        return _switch(context, lambda: Case.open(paths[0]))
    except CaseError as error:
        context.complain(f"{printable(paths[0].name)}: {error}")
        return False


def open_sample(context: Context) -> None:
    if new_case(context):
        scans = start_sample(context.session.case)
        context.session.bring_in(lambda task: scans, undoable=False)


def offer_recovery(context: Context) -> None:
    context.offer_recovery(unnamed.abandoned(context.preferences.unnamed_folder))


def discard_abandoned(context: Context, path: Path) -> None:
    if context.dialogs.ask(
        "Discard the unnamed case?", "Its scans, edits and results are deleted for good.", "Discard"
    ):
        with Case.open(path) as case:
            if not case.read_only:
                unnamed.discard(case)
        offer_recovery(context)


def suggested_path(context: Context, suffix: str) -> Path:
    """The case's name with this ending."""
    case = context.session.case
    if not is_unnamed(context):
        return case.path.with_name(case.path.stem + suffix)
    return Path.home() / ((re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", case.contents.details.reference) or "Case") + suffix)


def save(context: Context) -> None:
    """A named case is saved already, but for what is being typed."""
    context.save_typing()
    if is_unnamed(context):
        save_as(context)


def save_as(context: Context, *, wait: bool = False) -> bool:
    session, case = context.session, context.session.case
    context.save_typing()
    path = context.dialogs.choose_target("Save the case as", suggested_path(context, SUFFIX), "Examiner cases")
    if path is None:
        return False
    moves = is_unnamed(context) and not case.read_only

    def copy(task: Task | None = None) -> None:
        unnamed.give_name(case, path) if moves else case.save_as(path)

    if not wait:
        session.jobs.work("Saving", copy, owed=True)
        return True
    session.jobs.settle()
    try:
        copy()
    except CaseError as error:
        context.complain(str(error))
        return False
    return True
