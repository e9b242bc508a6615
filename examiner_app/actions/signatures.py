"""The actions that add, outline, confirm and dismiss signatures."""

from collections.abc import Sequence

from examiner_app.actions import conditions, scans
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.focus import PageLocation, first_page
from examiner_app.actions.forms import CheckListField, Form, FormValues, SuggestionField
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.edits import removal, signature_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.signature_sheet import signatures_in
from examiner_app.case.findings.signature_items import is_confirmed
from examiner_app.case.holdings import Holdings
from examiner_app.case.records.removals import Manner
from examiner_app.signatures.detection import in_reading_order
from examiner_app.signatures.grouping import MarkKind
from examiner_app.signatures.signature import Signature
from examiner_app.workflow.task import Task

DISMISSAL_REASONS = "This mark is not a signature.", "This signature is not one of those that are disputed."


def add_questioned_signatures(context: Context) -> None:
    """Ask for files, and add them as questioned signatures."""
    scans.add_questioned_paths(
        context, context.dialogs.choose_files("Add questioned signatures", scans.SCAN_FILES), signatures=True
    )


def add_known_signatures(context: Context) -> None:
    """Ask for files, and add them as known signatures of the selected writer.

    If none is selected, ask for the writer.
    """
    paths = context.dialogs.choose_files("Add known signatures", scans.SCAN_FILES)
    scans.add_known_paths(context, paths, scans.selected_writer(context), signatures=True)


def examine_as_signatures(context: Context, documents: Sequence[str]) -> None:
    """Mark documents as signatures, open the Signatures workspace, and examine again."""
    if context.session.edit(signature_edits.mark_as_signatures, documents):
        context.go_to(WorkspaceId.SIGNATURES)
        context.session.examine()


def examine_short_documents(context: Context) -> None:
    """Examine the documents that have very little writing as signatures. If there are several, ask which ones."""
    session, own = context.session, context.session.case.contents
    short = [each for each in own.documents.values() if signature_edits.may_be_signature(own, each)]
    chosen: Sequence[int] = range(len(short))
    if len(short) > 1:
        names = [session.visible.full_name(each.id) for each in short]
        pictures = [session.case.thumbnail(own.exhibit_of(each.id).sha256, each.pages[0]) for each in short]
        note = "These documents have too little writing to be compared as handwriting. Tick those that are signatures."
        form = Form(
            "Examine as signatures", {"which": CheckListField("Signatures", names, chosen, pictures)}, "Examine", note
        )
        chosen = values["which"] if (values := context.dialogs.show_form(form)) else ()
    if chosen:
        examine_as_signatures(context, [short[index].id for index in chosen])


def outline_signature(context: Context, outline: Sequence[tuple[int, int]]) -> None:
    """Make a signature of the ink inside an outline on the active page. The outline is in the page's pixels."""
    session = context.session
    if (spot := session.front) and (
        change := session.edit(signature_edits.draw_signature, spot.document, spot.page, outline)
    ):
        session.show(PageLocation(change.steps[-1].record.id, spot.page))
        session.examine()


def separate_signatures(context: Context, key: str) -> None:
    """Find every signature and set of initials in a document, and make each one a separate document."""
    session, contents = context.session, context.session.case.contents
    compared = {(each.page, each.box) for each in session.visible.signature_places(key)}

    def find(task: Task) -> list[Signature]:
        marks = signatures_in(Holdings(session.case, read_collections=False), contents, key, task.checkpoint)
        found = [e for e in in_reading_order(marks) if e.kind is not MarkKind.OTHER or (e.page, e.box) in compared]
        if len(found) < 2:
            raise CaseError(
                "No second signature was found in this document. If there is one, draw an outline around it."
            )
        return found

    def divide(found: list[Signature]) -> None:
        if key in session.case.contents.documents and session.edit(signature_edits.separate_signatures, key, found):
            session.examine()

    session.jobs.work("Finding signatures", find, divide)


def confirm_signature(context: Context) -> None:
    """Record that the examiner has checked the open questioned signature, and open the next unchecked one."""
    session = context.session
    if (key := session.questioned) and session.edit(signature_edits.confirm_signature, key):
        waiting = [each.id for each in session.contents.signatures[None] if not is_confirmed(session.contents, each.id)]
        if waiting:
            session.show(first_page(session.contents, next((each for each in waiting if each > key), waiting[0])))


def name_signer(context: Context, signer: str) -> None:
    """Record whose signature the current questioned signature is meant to be, and compare it again."""
    session = context.session
    if (key := session.questioned) and session.edit(signature_edits.name_signer, key, signer):
        session.look_at(chosen=signer, front="questioned")
        session.examine()


def dismiss_signature(context: Context) -> None:
    """Ask why the open questioned signature is not to be examined, and set it aside."""
    session, key = context.session, context.session.questioned
    if key is None:
        return
    lost = removal.work_lost(removal.remove(session.case.contents, [key], manner=Manner.SET_ASIDE))
    note = "The dismissed signature stays in the case file, and the report lists it with your reason."
    note += f" The following work will be set aside with it: {lost}." * bool(lost)
    form = Form("Dismiss this mark", {"reason": SuggestionField("Reason", DISMISSAL_REASONS)}, "Dismiss", note)

    def save(values: FormValues) -> bool:
        return session.commit(signature_edits.dismiss_signature(session.case.contents, key, values["reason"]))

    if context.dialogs.show_form(form, save) is not None:
        session.examine()


def _handwriting_selected(context: Context) -> bool:
    documents = context.session.contents.documents
    return conditions.documents_selected(context) and not all(documents[key].is_signature for key in context.selected)


def _one_signature(context: Context) -> bool:
    return conditions.documents_selected(context) and len(context.selected) == 1 and not _handwriting_selected(context)


def _questioned_signature(context: Context) -> bool:
    session, key = context.session, context.session.questioned
    return key is not None and session.contents.documents[key].is_signature and session.can_edit(key)


def _own_page(context: Context) -> bool:
    return (spot := context.session.front) is not None and context.session.can_edit(spot.document)


ACTIONS = {
    "add-signatures": Action("Add Questioned Si&gnatures…", add_questioned_signatures, enabled=conditions.editable),
    "add-known-signatures": Action("Add K&nown Signatures…", add_known_signatures, enabled=conditions.editable),
    "as-signature": Action(
        "Examine as a &Signature", lambda c: examine_as_signatures(c, c.selected), enabled=_handwriting_selected
    ),
    "draw-signature": Action("Draw Aro&und a Signature", lambda c: c.open_tool("draw-signature"), enabled=_own_page),
    "each-signature": Action(
        "Make Each Signature I&ts Own Document", lambda c: separate_signatures(c, c.selected[0]), enabled=_one_signature
    ),
    "confirm-signature": Action("&Confirm the Signature", confirm_signature, enabled=_questioned_signature),
    "dismiss-signature": Action("&Dismiss the Signature…", dismiss_signature, enabled=_questioned_signature),
}
