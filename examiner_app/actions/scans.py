"""The actions that add, move and remove scans, writers and collections, from a menu or by dragging."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from examiner_app.actions import conditions, files
from examiner_app.actions.context import Context
from examiner_app.actions.forms import ChoiceField, Form, FormValues, SuggestionField, TextField
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case import edits
from examiner_app.case.collections.volumes import is_large
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.records.contents import is_collection_id
from examiner_app.text import printable
from examiner_app.workflow.intake import Arrival, arrivals, background_enrolments, enrolments, unfinished_imports

SCAN_FILES = "All files (*);;Scans (*.png *.jpg *.jpeg *.jp2 *.webp *.bmp *.gif *.heic *.heif *.tif *.tiff *.pdf)"
SCAN_FILES += ";;Archives, e-mails and documents (*.zip *.eml *.msg *.docx *.odt)"


def _import(context: Context, find: Callable[[], Sequence[Arrival]], signatures: bool) -> None:
    """Import scans. They are treated as signatures if that is asked for or the Signatures workspace is open."""
    if signatures or context.workspace is WorkspaceId.SIGNATURES:
        context.go_to(WorkspaceId.SIGNATURES)
        context.importer.import_scans(lambda: [replace(each, signature=True) for each in find()])
    else:
        context.importer.import_scans(find)


def add_questioned_paths(context: Context, paths: Sequence[Path], *, signatures: bool = False) -> None:
    """Add files and folders as questioned documents or, if the only path is a case file, open that case."""
    if len(paths) == 1 and files.names_a_case(paths[0]):
        files.open_case(context, paths[0])
    elif paths:
        _import(context, lambda: arrivals(paths), signatures)


def add_known_paths(context: Context, paths: Sequence[Path], onto: str = "", *, signatures: bool = False) -> None:
    """Add files and folders as known writing. A case file is added as a collection.

    If `onto` is the id of a writer or of an exemplar, the scans belong to that writer. Otherwise each folder is a
    writer, and the examiner is asked who wrote any loose files.
    """
    session, writer = context.session, writer_of(context, onto)
    if len(paths) == 1 and files.names_a_case(paths[0]):
        search_collection(context, paths[0])
        return
    if writer and is_collection_id(writer):
        raise CaseError(
            "That writer belongs to a collection, which is stored in another case file. To add exemplars for the "
            "writer, open that file."
        )
    folders, loose = [each for each in paths if each.is_dir()], [each for each in paths if not each.is_dir()]
    if writer and _looks_like_many_writers(folders):
        why = (
            "There are several folders. Does each folder belong to a different writer, or is all the writing by "
            f"{session.name(writer)}?"
        )
        answer = context.dialogs.ask("Whose writing is this?", why, "One Writer per Folder", "All by This Writer")
        if answer is None:
            return
        writer = writer if answer == "All by This Writer" else None
    if writer:
        name = session.unredacted.writers[writer].name
        _import(context, lambda: arrivals(paths, name), signatures)
        return
    if folders:
        _import(context, lambda: [each for folder in folders for each in enrolments(folder)], signatures)
    if loose and (typed := _ask_writer(context, loose)):
        _import(context, lambda: arrivals(loose, typed), signatures)


def _looks_like_many_writers(folders: Sequence[Path]) -> bool:
    return len(folders) > 1 or any(len(list(each.glob("[!.]*/"))) > 1 for each in folders)


def _ask_writer(context: Context, paths: Sequence[Path]) -> str | None:
    session = context.session
    what = printable(paths[0].name) if len(paths) == 1 else f"these {len(paths)} scans"
    names = session.visible.unless_concealed([each.name for each in session.case.contents.writers.values()], [])

    def check(values: FormValues) -> None:
        if not values["writer"].strip():
            raise CaseError("A writer needs a name or a code.")

    note = f"Who wrote {what}? Choose a writer, or type a new name or code."
    values = context.dialogs.show_form(
        Form("Add exemplars", {"writer": SuggestionField("Writer", names)}, "Add", note), check
    )
    return values["writer"].strip() if values else None


def resume_import(context: Context) -> None:
    """Import the files that an interrupted import did not reach."""
    scans = unfinished_imports(context.session.case.contents)
    context.importer.import_scans(lambda: scans)


def writer_of(context: Context, key: str) -> str | None:
    """Return the id of the writer that `key` refers to, where `key` is the id of a writer or of a document.

    Return None for a questioned document or an unknown id.
    """
    contents = context.session.contents
    return key if key in contents.writers else contents.documents[key].writer if key in contents.documents else None


def add_questioned(context: Context) -> None:
    """Ask for files, and add them as questioned documents."""
    add_questioned_paths(context, context.dialogs.choose_files("Add questioned scans", SCAN_FILES))


def add_questioned_folder(context: Context) -> None:
    """Ask for a folder, and add its scans as questioned documents."""
    add_questioned_paths(context, context.dialogs.choose_folder("Add a folder of questioned scans"))


def add_known_writers(context: Context) -> None:
    """Ask for a folder with one sub-folder for each writer, and add them as known writers."""
    add_known_paths(context, context.dialogs.choose_folder("Choose a folder with one sub-folder for each writer"))


def add_background_writers(context: Context) -> None:
    """Ask for a folder with one sub-folder of scans for each writer, and add them to the reference population.

    They should be people who learned to write in the same way as the suspects.
    """
    for folder in context.dialogs.choose_folder("Choose a folder with one sub-folder for each background writer"):
        context.importer.import_scans(partial(background_enrolments, folder))


def toggle_background(context: Context) -> None:
    """Move the selected writers into the reference population or, if all are already in it, make them candidates."""
    if context.session.edit(edits.set_background, context.selected, not conditions.background_selected(context)):
        context.session.examine()


def selected_writer(context: Context) -> str:
    """Return the id of the first writer who is selected, or whose exemplar is, or an empty string."""
    return next(filter(None, (writer_of(context, key) for key in context.selected)), "")


def add_exemplars(context: Context) -> None:
    """Ask for files, and add them as exemplars of the selected writer. If none is selected, ask for the writer."""
    writer = selected_writer(context)
    title = f"Add exemplars of {context.session.name(writer)}" if writer else "Add exemplars"
    add_known_paths(context, context.dialogs.choose_files(title, SCAN_FILES), writer)


def add_writer(context: Context) -> None:
    """Ask for a name, and add a writer who has no exemplars yet."""
    session, usual = context.session, f"Suspect {len(context.session.contents.writers) + 1}"
    context.dialogs.show_form(
        Form("Add a writer", {"name": TextField("Name or code", hint=usual)}, "Add"),
        lambda values: session.commit(edits.add_writer(session.case.contents, values["name"].strip() or usual)),
    )


def search_collection(context: Context, path: Path | None = None) -> None:
    """Add another case file as a collection, and examine again. Without `path`, ask for the file."""
    session = context.session
    for each in (
        [path] if path else context.dialogs.choose_files("Search a collection", files.CASE_FILES, several=False)
    ):
        if each.resolve() == session.case.path:
            raise CaseError("That file is the open case, so it cannot be searched as a collection.")
        if not is_large(each):  # A large collection is checked in the background, while it is indexed.
            with Case.open(each, read_only=True) as other:
                if other.alterations:
                    raise CaseError(f"{printable(each.name)} has been altered outside Examiner. {other.alterations[0]}")
                if not other.contents.writers:
                    raise CaseError(f"{printable(each.name)} contains no known writers.")
        if session.edit(edits.add_collection, each.resolve()):
            session.examine()


def _other_writers(context: Context, but: str | None = None) -> dict[str, str]:
    writers = context.session.contents.writers
    return {key: each.name for key, each in writers.items() if key != but and not is_collection_id(key)}


def rename_writer(context: Context) -> None:
    """Ask for a new name for the selected writer."""
    session, (writer,) = context.session, context.selected
    context.dialogs.show_form(
        Form("Rename writer", {"name": TextField("Name or code", session.name(writer))}, "Rename"),
        lambda values: session.commit(edits.rename_writer(session.case.contents, writer, values["name"].strip())),
    )


def merge_writers(context: Context) -> None:
    """Ask for another writer, and merge the selected writer into that one."""
    session, (writer,) = context.session, context.selected
    note = f"The exemplars of {session.name(writer)} will be moved to the writer that you choose."
    context.dialogs.show_form(
        Form("Merge writers", {"into": ChoiceField("Merge into", _other_writers(context, writer))}, "Merge", note),
        lambda values: session.commit(edits.merge_writers(session.case.contents, writer, values["into"])),
    )


def move_selected(context: Context) -> None:
    """Ask for a writer or the questioned list, and move the selected documents there."""
    documents, targets = context.selected, _other_writers(context) | {"": "Questioned documents"}
    if values := context.dialogs.show_form(Form("Move", {"to": ChoiceField("Move to", targets)}, "Move")):
        context.session.edit(edits.move_documents, documents, values["to"] or None)


def move_dragged(context: Context, keys: Sequence[str], onto: str | None) -> None:
    """Make dragged documents exemplars of the writer onto whose list row they were dropped.

    `onto` is the id of that writer or of one of their exemplars. If it is None, the documents become questioned.
    """
    session, writer = context.session, writer_of(context, onto or "")
    documents = [each for each in keys if each in session.case.contents.documents]
    if documents and (onto is None or writer in session.case.contents.writers):
        session.edit(edits.move_documents, documents, writer)
