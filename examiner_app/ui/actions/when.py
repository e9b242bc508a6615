"""The conditions under which actions apply."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from examiner_app.ui.window import Window


def has_contents(window: "Window") -> bool:
    return not window.session.contents.is_empty


def editable(window: "Window") -> bool:
    return window.session.can_edit()


def examinable(window: "Window") -> bool:
    """A collection may have changed on its share without our knowing."""
    session = window.session
    return (
        editable(window) and not session.jobs.busy and (bool(session.contents.collections) or session.needs_examining)
    )


def linkable(window: "Window") -> bool:
    return editable(window) and len(window.session.contents.questioned) > 1


def blind(window: "Window") -> bool:
    return window.session.contents.details.blind


def view_due(window: "Window") -> bool:
    return editable(window) and window.session.concealed and window.session.questioned is not None


def _all_selected_among(window: "Window", *tables: Mapping[str, object]) -> bool:
    keys = window.exhibits.selected
    return editable(window) and bool(keys) and all(any(key in table for table in tables) for key in keys)


def documents(window: "Window") -> bool:
    return _all_selected_among(window, window.session.case.contents.documents)


def one_document(window: "Window") -> bool:
    hidden = window.session.concealed and window.exhibits.known.selected
    return documents(window) and len(window.exhibits.selected) == 1 and not hidden


def one_named_writer(window: "Window") -> bool:
    alone = len(window.exhibits.selected) == 1 and not window.session.concealed
    return alone and _all_selected_among(window, window.session.case.contents.writers)


def writer_to_merge(window: "Window") -> bool:
    return one_named_writer(window) and len(window.session.case.contents.writers) > 1


def removable(window: "Window") -> bool:
    own = window.session.case.contents
    return _all_selected_among(window, own.documents, own.writers, own.collections)


def on_desk(window: "Window") -> bool:
    return window.workspace in ("page", "pair") and window.session.front is not None


def page_shown(window: "Window") -> bool:
    return on_desk(window) or window.workspace == "light-box"


def zoomable(window: "Window") -> bool:
    return page_shown(window) or window.workspace == "series"


def page_editable(window: "Window") -> bool:
    return on_desk(window) and window.desk.front.page.editable


def _picked_words(window: "Window") -> int:
    page = window.desk.front.page
    return len(set(page.words) & set(page.all_boxes or ())) if page_editable(window) else 0


def several_words(window: "Window") -> bool:
    return _picked_words(window) > 1


def measurement_picked(window: "Window") -> bool:
    return page_editable(window) and window.desk.front.page.measurement is not None


def something_picked(window: "Window") -> bool:
    region = page_editable(window) and window.desk.front.page.region is not None
    return region or measurement_picked(window) or _picked_words(window) > 0


def words_edited(window: "Window") -> bool:
    return page_editable(window) and window.desk.front.page.edits.words is not None


def several_pages(window: "Window") -> bool:
    spot = window.session.front
    return (
        page_editable(window) and spot is not None and len(window.session.contents.documents[spot.document].pages) > 1
    )
