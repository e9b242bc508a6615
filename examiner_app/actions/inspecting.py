"""The actions with which the examiner judges the findings of an inspection, and marks findings of their own."""

from collections.abc import Sequence

from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.focus import PageLocation
from examiner_app.actions.forms import ChoiceField, Form, TextField
from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.edits.finding_decisions import ListedFinding, decide
from examiner_app.case.edits.page_edits import clip_to_page
from examiner_app.case.records.inspections import PlacedFinding
from examiner_app.layout.elements import FreehandShape


def judge(context: Context, listed: ListedFinding, accepted: bool) -> None:
    """Ask for the examiner's note on a possible alteration, and record it as accepted or dismissed."""
    session, verb = context.session, "Accept" if accepted else "Dismiss"
    field = TextField("Your note", listed.decision.note if listed.decision else "", lines=3)
    note = (
        "The report will show this finding with its pictures." if accepted else "The report will list it as dismissed."
    )

    def save(values: dict[str, str]) -> bool:
        contents, text = session.case.contents, values["note"]
        if listed.decision and text == HIDDEN_TEXT:
            text = contents.finding_decisions[listed.decision.id].note
        return session.commit(decide(contents, listed, accepted=accepted, note=text))

    context.dialogs.show_form(Form(f"{verb} the finding", {"note": field}, verb, note), save)


def mark_place(context: Context, corners: Sequence[tuple[int, int]]) -> None:
    """Add a finding of the examiner's own on the open questioned page. `corners` are opposite corners of its box."""
    if spot := context.session.focus.questioned:
        box = clip_to_page(context.session.contents, spot.document, spot.page, FreehandShape(tuple(corners)).box)
        judge(context, ListedFinding(PlacedFinding(document=spot.document, page=spot.page, box=box)), True)


def lay_page_over(context: Context) -> None:
    """Ask for any page of the case, and show it over the open questioned page in the light box (overlay) workspace."""
    session, lower = context.session, context.session.focus.questioned
    documents = sorted(session.contents.documents.values(), key=lambda each: each.id != session.questioned)
    pages = [spot for each in documents for page in each.pages if (spot := PageLocation(each.id, page)) != lower]
    names = {
        str(n): f"{session.visible.full_name(each.document)}, page {each.page + 1}" for n, each in enumerate(pages)
    }
    if not names:
        context.show_error("The case has no other page.")
    elif values := context.dialogs.show_form(
        Form("Lay a page over this one", {"page": ChoiceField("Page", names)}, "Open")
    ):
        session.look_at(other=pages[int(values["page"])])
        context.go_to(WorkspaceId.LIGHT_BOX)


ACTIONS = {
    "lay-over": Action(
        "&Lay Another Page over This…", lay_page_over, enabled=lambda c: c.session.questioned is not None
    ),
}
