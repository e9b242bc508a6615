"""The conditions under which actions are enabled or ticked. Each is a function of the `Context`."""

from collections.abc import Mapping

from examiner_app.actions.context import ActivePage, Context
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.blind import review_in_progress
from examiner_app.case.edits.dividing import free_pages


def has_contents(context: Context) -> bool:
    """Return whether the case has any document, writer or collection."""
    return not context.session.contents.is_empty


def editable(context: Context) -> bool:
    """Return whether the case can be changed."""
    return context.session.can_edit()


def can_examine(context: Context) -> bool:
    """Return whether the Examine command is enabled: the case is editable, and a result may need updating.

    That is always assumed if the case searches a collection, because its files can change unnoticed. Other work that
    is running, such as finding the words after an edit, does not disable the command, which then waits its turn.
    """
    session = context.session
    return editable(context) and (bool(session.contents.collections) or session.needs_examining)


def can_link_series(context: Context) -> bool:
    """Return whether the case is editable and has two or more questioned documents to group by writer."""
    return editable(context) and len(context.session.contents.questioned) > 1


def is_blind(context: Context) -> bool:
    """Return whether blind mode is on or a blind review is in progress."""
    return context.session.contents.details.blind or review_in_progress(context.session.contents) is not None


def needs_blind_view(context: Context) -> bool:
    """Return whether blind mode hides the selected document's result until the examiner records an impression."""
    return editable(context) and context.session.visible.concealed and context.session.questioned is not None


def _all_selected_among(context: Context, *tables: Mapping[str, object]) -> bool:
    keys = context.selected
    return editable(context) and bool(keys) and all(any(key in table for table in tables) for key in keys)


def documents_selected(context: Context) -> bool:
    """Return whether the selection consists only of documents that can be edited."""
    return _all_selected_among(context, context.session.case.contents.documents)


def one_document_selected(context: Context) -> bool:
    """Return whether one document is selected, and blind mode does not hide its details."""
    keys = context.selected
    return documents_selected(context) and len(keys) == 1 and keys[0] not in context.session.visible.hidden


def one_writer_selected(context: Context) -> bool:
    """Return whether exactly one writer stored in the case itself is selected, and blind mode is not hiding names."""
    return len(context.selected) == 1 and writers_selected(context)


def writers_selected(context: Context) -> bool:
    """Return whether only writers stored in the case itself are selected, and blind mode is not hiding their names."""
    return not context.session.visible.concealed and _all_selected_among(context, context.session.case.contents.writers)


def background_selected(context: Context) -> bool:
    """Return whether only this case's background writers (its reference population) are selected."""
    return _all_selected_among(context, context.session.case.contents.background_writers)


def can_merge_writer(context: Context) -> bool:
    """Return whether one writer is selected, and there is another to merge them with."""
    return one_writer_selected(context) and len(context.session.case.contents.writers) > 1


def can_remove(context: Context) -> bool:
    """Return whether everything that is selected can be removed from the case."""
    own = context.session.case.contents
    return _all_selected_among(context, own.documents, own.writers, own.collections)


def has_active_page(context: Context) -> bool:
    """Return whether a page is open to which the editing commands would apply."""
    return context.page is not None


def page_shown(context: Context) -> bool:
    """Return whether a page is open, or the light box (the workspace that overlays two pages) is shown."""
    return has_active_page(context) or context.workspace is WorkspaceId.LIGHT_BOX


def can_fit(context: Context) -> bool:
    """Return whether the workspace shows a picture that can be fitted to the window."""
    return context.page is not None if context.workspace.spec.shows_pages else context.workspace.spec.can_fit


def can_zoom(context: Context) -> bool:
    """Return whether the workspace can be zoomed in and out."""
    return can_fit(context) or context.workspace is WorkspaceId.LETTERS


def _editable_page(context: Context) -> ActivePage | None:
    page = context.page
    return page if page and page.editable else None


def page_editable(context: Context) -> bool:
    """Return whether there is an active page that can be edited."""
    return _editable_page(context) is not None


def _selected_word_count(context: Context) -> int:
    page = _editable_page(context)
    return len(set(page.words) & set(page.boxes)) if page else 0


def several_words_selected(context: Context) -> bool:
    """Return whether two or more word boxes are selected on an editable page."""
    return _selected_word_count(context) > 1


def measurement_selected(context: Context) -> bool:
    """Return whether a measurement is selected on an editable page."""
    return bool((page := _editable_page(context)) and page.measurement)


def page_item_selected(context: Context) -> bool:
    """Return whether a word box, region or measurement is selected on an editable page."""
    return bool(
        (page := _editable_page(context)) and (page.region or page.measurement or _selected_word_count(context))
    )


def words_edited(context: Context) -> bool:
    """Return whether the examiner has changed the word boxes of the active page."""
    return bool((page := _editable_page(context)) and page.edits.words is not None)


def has_several_pages(context: Context) -> bool:
    """Return whether the active document can be edited and has more than one page."""
    page = _editable_page(context)
    return page is not None and len(context.session.contents.documents[page.spot.document].pages) > 1


def has_several_scans(context: Context) -> bool:
    """Return whether the active document is editable, and its file has several pages to include or leave out."""
    page = _editable_page(context)
    return page is not None and len(free_pages(context.session.contents, page.spot.document)) > 1


def has_two_writers(context: Context) -> bool:
    """Return whether the active document can be edited and appears to be by two writers."""
    page = _editable_page(context)
    return page is not None and bool(context.session.contents.two_writer_regions(page.spot.document))


def import_unfinished(context: Context) -> bool:
    """Return whether an interrupted import can be resumed."""
    return editable(context) and bool(context.session.case.contents.waiting) and not context.session.jobs.busy
