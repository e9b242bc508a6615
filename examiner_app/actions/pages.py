"""Edits to the page in front, other than those made by dragging."""

from examiner_app.actions.context import Context, FrontPage
from examiner_app.actions.focus import Spot
from examiner_app.actions.forms import Choice, Field, Form, Number, Several, Suggestion, Values
from examiner_app.case import dividing, edits, page_edits
from examiner_app.case.measure_table import names_in_use
from examiner_app.case.measuring import scale_text


def _front(context: Context) -> tuple[FrontPage, str, int]:
    """The page, its document and its number."""
    page = context.page
    assert page is not None
    return page, page.spot.document, page.spot.page


def delete_picked(context: Context) -> None:
    """The measurement, region or word boxes picked on the page."""
    page, *where = _front(context)
    if page.measurement:
        context.session.edit(edits.delete_measurement, page.measurement.id)
    elif page.region:
        context.session.edit(page_edits.clear_region, *where, page.region)
    else:
        context.session.edit(page_edits.delete_words, *where, page.boxes, page.words)
    context.drop_pick()


def merge_words(context: Context) -> None:
    page, *where = _front(context)
    context.session.edit(page_edits.merge_words, *where, page.boxes, page.words)
    context.drop_pick()


def reset_words(context: Context) -> None:
    context.session.edit(page_edits.reset_words, *_front(context)[1:])


def annotate_measurement(context: Context) -> None:
    measurement = _front(context)[0].measurement
    assert measurement is not None
    used = names_in_use(context.session.contents, len(measurement.points))
    name = Suggestion("Name", used, measurement.note)
    form = Form("Name the measurement", {"note": name}, note="Those of one name are compared under Measurements.")
    if values := context.dialogs.fill_in(form):
        context.session.edit(edits.annotate_measurement, measurement.id, values["note"])


def _wrapped(degrees: float) -> float:
    return round(180 - (180 - degrees) % 360, 1)


def turn(context: Context, degrees: float) -> None:
    page, *where = _front(context)
    context.session.edit(page_edits.rotate_page, *where, _wrapped(page.rotation + degrees))


def correct_rotation(context: Context) -> None:
    page, *where = _front(context)
    ways = {"auto": "Found by the program", "set": "As given below"}
    fields: dict[str, Field] = {
        "how": Choice("Rotation", ways, "auto" if page.edits.rotation is None else "set"),
        "degrees": Number("Anticlockwise", _wrapped(page.rotation), (-180, 180), "°", chooses=("how", "set")),
    }
    note = "The turn that brings the scan's lines of writing level and the right way up. Slant is never changed."
    if values := context.dialogs.fill_in(Form("Correct the rotation", fields, note=note)):
        context.session.edit(page_edits.rotate_page, *where, values["degrees"] if values["how"] == "set" else None)


def set_scale(context: Context, spot: Spot | None = None) -> None:
    session, spot = context.session, spot or _front(context)[0].spot
    size, pages = session.contents.page_size(spot.document, spot.page), session.contents.documents[spot.document].pages
    ways = {
        "dpi": "As given below",
        "measure": "From a known length on the page…",
        "file": f"As the file states ({scale_text(size.changed(set_dpi=None))})",
    }
    across, down = size.resolution or (300, 300)
    fields: dict[str, Field] = {
        "how": Choice("Resolution", ways),
        "across": Number("Across", across, page_edits.DPI_RANGE, " dpi", copied_to="down" * (across == down)),
        "down": Number("Down", down, page_edits.DPI_RANGE, " dpi"),
    }
    if len(pages) > 1:
        fields["for"] = Choice("For", {"page": "This page", "all": "Every page of this document"})
    note = "Lengths and the light box need the resolution. The ranking does not."
    if not (values := context.dialogs.fill_in(Form("Set the scale", fields, note=note))):
        return
    if values["how"] == "measure":
        session.show(spot, "questioned" if spot == session.focus.questioned else "other")
        if context.workspace != "pair":
            context.go_to("page")
        context.set_options(tool="scale")
        return
    dpi = (values["across"], values["down"]) if values["how"] == "dpi" else None
    session.edit(page_edits.set_scale, spot.document, pages if values.get("for") == "all" else [spot.page], dpi)


def separate_pages(context: Context) -> None:
    session, (_, document, number) = context.session, _front(context)
    pages = session.contents.documents[document].pages

    def save(values: Values) -> bool:
        chosen = [pages[index] for index in values["pages"]]
        return session.commit(dividing.separate_pages(session.case.contents, document, chosen))

    listed = Several("Pages", [f"Page {each + 1}" for each in pages], [pages.index(number)])
    note = "The pages that you choose become a document of their own."
    context.dialogs.fill_in(Form("Separate pages", {"pages": listed}, "Separate", note), save)


def separate_hands(context: Context) -> None:
    if context.session.edit(dividing.separate_hands, _front(context)[1]):
        context.session.examine()


def choose_scans(context: Context, document: str = "") -> None:
    """Among the files inside an exhibit or, if it is one file, among its pages."""
    session, document = context.session, document or _front(context)[1]
    contents = session.case.contents
    if document not in contents.documents:
        return
    exhibit, scans = contents.exhibit_of(document), dict[str, list[int]]()
    for page in dividing.free_pages(contents, document):
        scans.setdefault(exhibit.sheets[page].part or f"Page {page + 1}", []).append(page)
    groups, own = list(scans.values()), set(contents.documents[document].pages)
    names = [f"Scan {number + 1}" for number in range(len(scans))] if session.concealed else list(scans)
    pictures = [session.case.thumbnail(exhibit.sha256, pages[0]) for pages in groups]

    def save(values: Values) -> bool:
        chosen = [groups[number] for number in sorted(values["scans"])]
        chosen = chosen if values["as"] == "each" else [[page for pages in chosen for page in pages]]
        return session.commit(dividing.choose_pages(session.case.contents, document, chosen))

    fields: dict[str, Field] = {
        "scans": Several("Scans", names, [n for n, pages in enumerate(groups) if own.intersection(pages)], pictures),
        "as": Choice("Examine", {"one": "Together, as one document by one hand", "each": "Each as its own document"}),
    }
    note = f"Which scans of {session.name(document)} are to be examined? The case keeps the whole file."
    if context.dialogs.fill_in(Form("Choose the scans", fields, "Choose", note, wide=True), save):
        session.examine()
