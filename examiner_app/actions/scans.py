"""Adding scans, writers and collections, by menu or by drop, and rearranging them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from examiner_app.actions import conditions, files
from examiner_app.actions.context import Context
from examiner_app.actions.forms import Choice, Form, Suggestion, Text, Values
from examiner_app.case import edits
from examiner_app.case.contents import is_borrowed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file
from examiner_app.case.removal import work_lost
from examiner_app.case.volumes import is_large
from examiner_app.text import printable
from examiner_app.workflow.intake import Arrival, arrivals, background_enrolments, enrolments, unfinished

SIGNATURES = "signatures"
"""The workspace."""
SCAN_FILES = "All files (*);;Scans (*.png *.jpg *.jpeg *.jp2 *.webp *.bmp *.gif *.heic *.heif *.tif *.tiff *.pdf)"
SCAN_FILES += ";;Archives, e-mails and documents (*.zip *.eml *.msg *.docx *.odt)"


def _bring_in(context: Context, find: Callable[[], Sequence[Arrival]], signatures: bool) -> None:
    """While the Signatures workspace is open, scans are taken as signatures."""
    if signatures or context.workspace == SIGNATURES:
        context.go_to(SIGNATURES)
        context.session.bring_in(lambda task: [replace(each, signature=True) for each in find()])
    else:
        context.session.bring_in(lambda task: find())


def take_files(context: Context, paths: Sequence[Path], *, signatures: bool = False) -> None:
    """A case file is opened. Anything else is questioned."""
    if len(paths) == 1 and (paths[0].suffix == files.SUFFIX or is_case_file(paths[0])):
        files.open_case(context, paths[0])
    elif paths:
        _bring_in(context, lambda: arrivals(paths), signatures)


def take_known(context: Context, paths: Sequence[Path], onto: str = "", *, signatures: bool = False) -> None:
    """Dropped on a writer they are that writer's. Otherwise folders are writers, and a case file is a collection."""
    session, writer = context.session, writer_of(context, onto)
    if len(paths) == 1 and (paths[0].suffix == files.SUFFIX or is_case_file(paths[0])):
        search_collection(context, paths[0])
        return
    if writer and is_borrowed(writer):
        raise CaseError("That writer belongs to a collection. Open the collection itself to add to it.")
    folders, loose = [each for each in paths if each.is_dir()], [each for each in paths if not each.is_dir()]
    if writer and _looks_like_many_writers(folders):
        why = f"There are several folders. Is each another writer, or is it all by {session.name(writer)}?"
        answer = context.dialogs.ask("Whose writing is this?", why, "One Writer a Folder", "All by This Writer")
        if answer is None:
            return
        writer = writer if answer == "All by This Writer" else None
    if writer:
        name = session.contents.writers[writer].name
        _bring_in(context, lambda: arrivals(paths, name), signatures)
        return
    if folders:
        _bring_in(context, lambda: [each for folder in folders for each in enrolments(folder)], signatures)
    if loose and (typed := _ask_writer(context, loose)):
        _bring_in(context, lambda: arrivals(loose, typed), signatures)


def _looks_like_many_writers(folders: Sequence[Path]) -> bool:
    return len(folders) > 1 or any(len(list(each.glob("[!.]*/"))) > 1 for each in folders)


def _ask_writer(context: Context, paths: Sequence[Path]) -> str | None:
    session = context.session
    what = printable(paths[0].name) if len(paths) == 1 else f"these {len(paths)} scans"
    names = [] if session.concealed else [each.name for each in session.case.contents.writers.values()]

    def check(values: Values) -> None:
        if not values["writer"].strip():
            raise CaseError("A writer needs a name or a code.")

    note = f"Who wrote {what}? Choose a writer, or type a new name or code."
    values = context.dialogs.fill_in(Form("Add exemplars", {"writer": Suggestion("Writer", names)}, "Add", note), check)
    return values["writer"].strip() if values else None


def resume_import(context: Context) -> None:
    scans = unfinished(context.session.case.contents)
    context.session.bring_in(lambda task: scans)


def writer_of(context: Context, key: str) -> str | None:
    contents = context.session.contents
    return key if key in contents.writers else contents.documents[key].writer if key in contents.documents else None


def add_questioned(context: Context) -> None:
    take_files(context, context.dialogs.choose_files("Add questioned scans", SCAN_FILES))


def add_questioned_folder(context: Context) -> None:
    take_files(context, context.dialogs.choose_folder("Add a folder of questioned scans"))


def enrol(context: Context) -> None:
    take_known(context, context.dialogs.choose_folder("Choose a folder with one sub-folder for each writer"))


def add_background_writers(context: Context) -> None:
    """Ask for a folder of people who learned to write as the suspects did, and add them as the reference population."""
    for folder in context.dialogs.choose_folder("Choose a folder with one sub-folder for each background writer"):
        context.session.bring_in(lambda task, chosen=folder: background_enrolments(chosen))  # type: ignore[misc]


def toggle_background(context: Context) -> None:
    """Make the selected writers background writers or, if they all are, candidates."""
    if context.session.edit(edits.set_background, context.selected, not conditions.background_selected(context)):
        context.session.examine()


def add_exemplars(context: Context) -> None:
    """For the writer who is selected or, if none is, one who is asked for."""
    onto = next((key for key in context.selected if writer_of(context, key)), "")
    title = f"Add exemplars of {context.session.name(writer_of(context, onto) or '')}" if onto else "Add exemplars"
    take_known(context, context.dialogs.choose_files(title, SCAN_FILES), onto)


def add_writer(context: Context) -> None:
    session, usual = context.session, f"Suspect {len(context.session.contents.writers) + 1}"
    context.dialogs.fill_in(
        Form("Add a writer", {"name": Text("Name or code", hint=usual)}, "Add"),
        lambda values: session.commit(edits.add_writer(session.case.contents, values["name"].strip() or usual)),
    )


def search_collection(context: Context, path: Path | None = None) -> None:
    session = context.session
    for each in (
        [path] if path else context.dialogs.choose_files("Search a collection", files.CASE_FILES, several=False)
    ):
        if each.resolve() == session.case.path:
            raise CaseError("That is this case itself.")
        if not is_large(each):  # that is checked as it is indexed, off the window's thread
            with Case.open(each, read_only=True) as other:
                if other.alterations:
                    raise CaseError(f"{printable(each.name)} has been altered outside Examiner. {other.alterations[0]}")
                if not other.contents.writers:
                    raise CaseError(f"{printable(each.name)} holds no known writers.")
        if session.edit(edits.add_collection, each.resolve()):
            session.examine()


def _other_writers(context: Context, but: str | None = None) -> dict[str, str]:
    session = context.session
    return {
        key: session.name(key)
        for key in session.aliases or session.contents.writers
        if key != but and not is_borrowed(key)
    }


def rename_writer(context: Context) -> None:
    session, (writer,) = context.session, context.selected
    context.dialogs.fill_in(
        Form("Rename writer", {"name": Text("Name or code", session.name(writer))}, "Rename"),
        lambda values: session.commit(edits.rename_writer(session.case.contents, writer, values["name"].strip())),
    )


def merge_writers(context: Context) -> None:
    session, (writer,) = context.session, context.selected
    note = f"The exemplars of {session.name(writer)} go to the writer you choose."
    context.dialogs.fill_in(
        Form("Merge writers", {"into": Choice("Merge into", _other_writers(context, writer))}, "Merge", note),
        lambda values: session.commit(edits.merge_writers(session.case.contents, writer, values["into"])),
    )


def move_selected(context: Context) -> None:
    documents, targets = context.selected, _other_writers(context) | {"": "Questioned documents"}
    if values := context.dialogs.fill_in(Form("Move", {"to": Choice("Move to", targets)}, "Move")):
        context.session.edit(edits.move_documents, documents, values["to"] or None)


def move_dragged(context: Context, keys: Sequence[str], onto: str | None) -> None:
    """`onto` is a row of the known list, or None for the questioned list."""
    session, writer = context.session, writer_of(context, onto or "")
    documents = [each for each in keys if each in session.case.contents.documents]
    if documents and (onto is None or writer in session.case.contents.writers):
        session.edit(edits.move_documents, documents, writer)


def remove_selected(context: Context) -> None:
    session, keys, own = context.session, context.selected, context.session.case.contents
    change = edits.remove(own, [each for each in keys if each in own.writers or each in own.documents])
    if lost := work_lost(change):
        detail = f"Your work on it goes too: {lost}. Undo brings it back while the case stays open."
        if not context.dialogs.ask("Remove this from the case?", detail, "Remove"):
            return
    for key in keys:
        if key in own.collections:
            session.edit(edits.remove_collection, key)
    session.commit(change)
