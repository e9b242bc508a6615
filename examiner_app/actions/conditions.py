"""The conditions under which actions apply."""

from collections.abc import Mapping

from examiner_app.actions.context import Context, FrontPage
from examiner_app.case.blind import open_review
from examiner_app.case.dividing import free_pages


def has_contents(context: Context) -> bool:
    return not context.session.contents.is_empty


def editable(context: Context) -> bool:
    return context.session.can_edit()


def examinable(context: Context) -> bool:
    """A collection may have changed on its share without our knowing."""
    session = context.session
    return (
        editable(context) and not session.jobs.busy and (bool(session.contents.collections) or session.needs_examining)
    )


def linkable(context: Context) -> bool:
    return editable(context) and len(context.session.contents.questioned) > 1


def blind(context: Context) -> bool:
    return context.session.contents.details.blind or open_review(context.session.contents) is not None


def view_due(context: Context) -> bool:
    return editable(context) and context.session.concealed and context.session.questioned is not None


def _all_selected_among(context: Context, *tables: Mapping[str, object]) -> bool:
    keys = context.selected
    return editable(context) and bool(keys) and all(any(key in table for table in tables) for key in keys)


def documents(context: Context) -> bool:
    return _all_selected_among(context, context.session.case.contents.documents)


def one_document(context: Context) -> bool:
    if not documents(context) or len(context.selected) > 1:
        return False
    return not (context.session.concealed and context.session.contents.documents[context.selected[0]].writer)


def one_named_writer(context: Context) -> bool:
    alone = len(context.selected) == 1 and not context.session.concealed
    return alone and _all_selected_among(context, context.session.case.contents.writers)


def named_writers(context: Context) -> bool:
    return not context.session.concealed and _all_selected_among(context, context.session.case.contents.writers)


def background_selected(context: Context) -> bool:
    return _all_selected_among(context, context.session.case.contents.background_writers)


def writer_to_merge(context: Context) -> bool:
    return one_named_writer(context) and len(context.session.case.contents.writers) > 1


def removable(context: Context) -> bool:
    own = context.session.case.contents
    return _all_selected_among(context, own.documents, own.writers, own.collections)


def page_in_front(context: Context) -> bool:
    return context.page is not None


def page_shown(context: Context) -> bool:
    return page_in_front(context) or context.workspace == "light-box"


def zoomable(context: Context) -> bool:
    return page_shown(context) or context.workspace in ("series", "figures")


def enlargeable(context: Context) -> bool:
    return zoomable(context) or context.workspace == "letters"


def _editable_page(context: Context) -> FrontPage | None:
    page = context.page
    return page if page and page.editable else None


def page_editable(context: Context) -> bool:
    return _editable_page(context) is not None


def _picked_words(context: Context) -> int:
    page = _editable_page(context)
    return len(set(page.words) & set(page.boxes)) if page else 0


def several_words(context: Context) -> bool:
    return _picked_words(context) > 1


def measurement_picked(context: Context) -> bool:
    return bool((page := _editable_page(context)) and page.measurement)


def something_picked(context: Context) -> bool:
    return bool((page := _editable_page(context)) and (page.region or page.measurement or _picked_words(context)))


def words_edited(context: Context) -> bool:
    return bool((page := _editable_page(context)) and page.edits.words is not None)


def several_pages(context: Context) -> bool:
    page = _editable_page(context)
    return page is not None and len(context.session.contents.documents[page.spot.document].pages) > 1


def several_scans(context: Context) -> bool:
    page = _editable_page(context)
    return page is not None and len(free_pages(context.session.contents, page.spot.document)) > 1


def two_hands(context: Context) -> bool:
    page = _editable_page(context)
    return page is not None and bool(context.session.contents.hands_in(page.spot.document))


def import_unfinished(context: Context) -> bool:
    return editable(context) and bool(context.session.contents.waiting) and not context.session.jobs.busy
