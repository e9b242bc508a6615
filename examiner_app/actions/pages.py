"""The actions that edit the active page, apart from those that are done by dragging."""

from examiner_app.actions.context import ActivePage, Context
from examiner_app.actions.focus import PageLocation
from examiner_app.actions.forms import (
    CheckListField,
    ChoiceField,
    Form,
    FormField,
    FormValues,
    NumberField,
    SuggestionField,
)
from examiner_app.actions.removing import given_reason, reason_fields
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case import edits
from examiner_app.case.edits import dividing, page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.measure_table import names_in_use
from examiner_app.case.figures.measuring import scale_text


def _active_page(context: Context) -> tuple[ActivePage, str, int]:
    """Return the active page, the id of its document, and its page index."""
    page = context.page
    assert page is not None
    return page, page.spot.document, page.spot.page


def delete_selection(context: Context) -> None:
    """Delete the measurement, region or word boxes that are selected on the page."""
    page, *where = _active_page(context)
    if page.measurement:
        context.session.edit(edits.delete_measurement, page.measurement.id)
    elif page.region:
        context.session.edit(page_edits.clear_region, *where, page.region)
    else:
        context.session.edit(page_edits.delete_words, *where, page.boxes, page.words)
    context.clear_page_selection()


def merge_words(context: Context) -> None:
    """Merge the selected word boxes into one."""
    page, *where = _active_page(context)
    context.session.edit(page_edits.merge_words, *where, page.boxes, page.words)
    context.clear_page_selection()


def reset_words(context: Context) -> None:
    """Discard the examiner's word boxes on the page, so that the program finds the words again."""
    context.session.edit(page_edits.reset_words, *_active_page(context)[1:])


def annotate_measurement(context: Context) -> None:
    """Ask for a name for the selected measurement."""
    measurement = _active_page(context)[0].measurement
    assert measurement is not None
    if measurement.id in context.session.visible.hidden:
        raise CaseError("This measurement's name mentions a writer, so it cannot be changed in blind mode.")
    used = names_in_use(context.session.contents, len(measurement.points))
    name = SuggestionField("Name", used, measurement.note)
    form = Form(
        "Name the measurement",
        {"note": name},
        note="Measurements that have the same name are compared in the Measurements tab.",
    )
    if values := context.dialogs.show_form(form):
        context.session.edit(edits.annotate_measurement, measurement.id, values["note"])


def _normalized_angle(degrees: float) -> float:
    return round(180 - (180 - degrees) % 360, 1)


def rotate_by(context: Context, degrees: float) -> None:
    """Rotate the page anticlockwise by a further angle in degrees."""
    page, *where = _active_page(context)
    context.session.edit(page_edits.rotate_page, *where, _normalized_angle(page.rotation + degrees))


def correct_rotation(context: Context) -> None:
    """Show the form for the rotation of the page."""
    page, *where = _active_page(context)
    ways = {"auto": "Found by the program", "set": "As given below"}
    fields: dict[str, FormField] = {
        "how": ChoiceField("Rotation", ways, "auto" if page.edits.rotation is None else "set"),
        "degrees": NumberField(
            "Anticlockwise", _normalized_angle(page.rotation), (-180, 180), "°", chooses=("how", "set")
        ),
    }
    note = (
        "Give the rotation that makes the lines of writing horizontal and the right way up. The slant of the letters "
        "is not changed."
    )
    if values := context.dialogs.show_form(Form("Correct the rotation", fields, note=note)):
        context.session.edit(page_edits.rotate_page, *where, values["degrees"] if values["how"] == "set" else None)


def set_scale(context: Context, spot: PageLocation | None = None) -> None:
    """Show the form for the resolution of a page, which is the active one by default."""
    session, spot = context.session, spot or _active_page(context)[0].spot
    size, pages = session.contents.page_size(spot.document, spot.page), session.contents.documents[spot.document].pages
    ways = {
        "dpi": "As given below",
        "measure": "From a known length on the page…",
        "file": f"As the file states ({scale_text(size.changed(set_dpi=None))})",
    }
    across, down = size.resolution or (300, 300)
    fields: dict[str, FormField] = {
        "how": ChoiceField("Resolution", ways),
        "across": NumberField("Across", across, page_edits.DPI_RANGE, " dpi", copied_to="down" * (across == down)),
        "down": NumberField("Down", down, page_edits.DPI_RANGE, " dpi"),
    }
    if len(pages) > 1:
        fields["for"] = ChoiceField("Apply to", {"page": "This page", "all": "Every page of this document"})
    note = "The resolution is needed to measure lengths and to use the light box. It does not affect the ranking."
    if not (values := context.dialogs.show_form(Form("Set the scale", fields, note=note))):
        return
    if values["how"] == "measure":
        session.show(spot, "questioned" if spot == session.focus.questioned else "other")
        if context.workspace is not WorkspaceId.SIDE_BY_SIDE:
            context.go_to(WorkspaceId.PAGE)
        context.set_options(tool="scale")
        return
    dpi = (values["across"], values["down"]) if values["how"] == "dpi" else None
    session.edit(page_edits.set_scale, spot.document, pages if values.get("for") == "all" else [spot.page], dpi)


def separate_pages(context: Context) -> None:
    """Ask which pages of the active document should become a separate document."""
    session, (_, document, number) = context.session, _active_page(context)
    pages = session.contents.documents[document].pages

    def save(values: FormValues) -> bool:
        chosen = [pages[index] for index in values["pages"]]
        return session.commit(dividing.separate_pages(session.case.contents, document, chosen))

    listed = CheckListField("Pages", [f"Page {each + 1}" for each in pages], [pages.index(number)])
    note = "The pages that you tick will become a separate document."
    context.dialogs.show_form(Form("Separate pages", {"pages": listed}, "Separate", note), save)


def separate_hands(context: Context) -> None:
    """Divide the active document into one document for each writer found in it, and examine again."""
    if context.session.edit(dividing.separate_hands, _active_page(context)[1]):
        context.session.examine()


def choose_scans(context: Context, document: str = "") -> None:
    """Ask which of the files inside an exhibit, such as a ZIP, to examine. For a single file, ask which pages."""
    session, document = context.session, document or _active_page(context)[1]
    contents = session.case.contents
    if document not in contents.documents:
        return
    exhibit, scans = contents.exhibit_of(document), dict[str, list[int]]()
    for page in dividing.free_pages(contents, document):
        scans.setdefault(exhibit.sheets[page].part or f"Page {page + 1}", []).append(page)
    groups, own = list(scans.values()), set(contents.documents[document].pages)
    names = session.visible.unless_concealed(list(scans), [f"Scan {number + 1}" for number in range(len(scans))])
    pictures = [session.case.thumbnail(exhibit.sha256, pages[0]) for pages in groups]

    def save(values: FormValues) -> bool:
        chosen = [groups[number] for number in sorted(values["scans"])]
        chosen = chosen if values["as"] == "each" else [[page for pages in chosen for page in pages]]
        return session.commit(dividing.choose_pages(session.case.contents, document, chosen, *given_reason(values)))

    fields: dict[str, FormField] = {
        "scans": CheckListField(
            "Scans", names, [n for n, pages in enumerate(groups) if own.intersection(pages)], pictures
        ),
        "as": ChoiceField(
            "Examine", {"one": "Together, as one document by one writer", "each": "Each as its own document"}
        ),
        **reason_fields(),
    }
    note = f"Choose which scans in {session.name(document)} to examine. "
    note += (
        "If you leave any scans out, give the reason. Your masks, measurements and opinions on those scans are "
        "also taken out of the examination."
    )
    if context.dialogs.show_form(Form("Choose the scans", fields, "Choose", note, wide=True), save):
        session.examine()
