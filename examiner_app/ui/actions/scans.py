"""Adding scans, writers and collections, by menu or by drop, and rearranging them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file
from examiner_app.case.holdings import is_borrowed
from examiner_app.ui import dialogs
from examiner_app.ui.actions import files
from examiner_app.ui.drops import find_scans, find_writers
from examiner_app.workflow.intake import printable

if TYPE_CHECKING:
    from examiner_app.ui.window import Window

SCAN_FILES = "All files (*);;Scans (*.png *.jpg *.jpeg *.jp2 *.webp *.bmp *.gif *.heic *.heif *.tif *.tiff *.pdf)"


def take_files(window: "Window", paths: Sequence[Path]) -> None:
    """A case file is opened. Anything else is questioned."""
    if len(paths) == 1 and (paths[0].suffix == files.SUFFIX or is_case_file(paths[0])):
        files.open_case(window, paths[0])
    elif paths:
        window.session.bring_in(lambda task: find_scans(paths, None, task))


def take_known(window: "Window", paths: Sequence[Path], onto: str = "") -> None:
    """Dropped on a writer they are that writer's. Otherwise folders are writers, and a case file is a collection."""
    session, writer = window.session, writer_of(window, onto)
    if len(paths) == 1 and (paths[0].suffix == files.SUFFIX or is_case_file(paths[0])):
        search_collection(window, paths[0])
        return
    if writer and is_borrowed(writer):
        raise CaseError("That writer belongs to a collection. Open the collection itself to add to it.")
    folders, loose = [each for each in paths if each.is_dir()], [each for each in paths if not each.is_dir()]
    if writer and _looks_like_many_writers(folders):
        why = f"There are several folders. Is each another writer, or is it all by {session.name(writer)}?"
        answer = dialogs.ask(window, "Whose writing is this?", why, "One Writer a Folder", "All by This Writer")
        if answer is None:
            return
        writer = writer if answer == "All by This Writer" else None
    if writer:
        name = session.contents.writers[writer].name
        session.bring_in(lambda task: find_scans(paths, name, task))
        return
    if folders:
        session.bring_in(lambda task: find_writers(folders, task))
    if loose and (typed := _ask_writer(window, loose)):
        session.bring_in(lambda task: find_scans(loose, typed, task))


def _looks_like_many_writers(folders: Sequence[Path]) -> bool:
    return len(folders) > 1 or any(len(list(each.glob("[!.]*/"))) > 1 for each in folders)


def _ask_writer(window: "Window", paths: Sequence[Path]) -> str | None:
    session = window.session
    what = printable(paths[0].name) if len(paths) == 1 else f"these {len(paths)} scans"
    form = dialogs.Form(
        window, "Add exemplars", "Add", f"Who wrote {what}? Choose a writer, or type a new name or code."
    )
    names = [] if session.concealed else [each.name for each in session.case.contents.writers.values()]
    field = form.suggestion("Writer", names)
    field.setCompleter(None)  # type: ignore[arg-type]  # or "Suspect 1" would become "Suspect 12"

    def check() -> None:
        if not field.currentText().strip():
            raise CaseError("A writer needs a name or a code.")

    return field.currentText().strip() if form.run(check) else None


def writer_of(window: "Window", key: str) -> str | None:
    contents = window.session.contents
    return key if key in contents.writers else contents.documents[key].writer if key in contents.documents else None


def add_questioned(window: "Window") -> None:
    take_files(window, dialogs.choose_files(window, "Add questioned scans", SCAN_FILES))


def add_questioned_folder(window: "Window") -> None:
    take_files(window, dialogs.choose_folder(window, "Add a folder of questioned scans"))


def enrol(window: "Window") -> None:
    take_known(window, dialogs.choose_folder(window, "Choose a folder with one sub-folder for each writer"))


def add_exemplars(window: "Window") -> None:
    """For the writer who is selected or, if none is, one who is asked for."""
    onto = next((key for key in window.exhibits.known.selected if writer_of(window, key)), "")
    title = f"Add exemplars of {window.session.name(writer_of(window, onto) or '')}" if onto else "Add exemplars"
    take_known(window, dialogs.choose_files(window, title, SCAN_FILES), onto)


def add_writer(window: "Window") -> None:
    session, form = window.session, dialogs.Form(window, "Add a writer", "Add")
    name = form.line("Name or code", hint=f"Suspect {len(session.contents.writers) + 1}")
    form.run(
        lambda: session.commit(edits.add_writer(session.case.contents, name.text().strip() or name.placeholderText()))
    )


def search_collection(window: "Window", path: Path | None = None) -> None:
    session = window.session
    for each in (
        [path] if path else dialogs.choose_files(window, "Search a collection", files.CASE_FILES, several=False)
    ):
        if each.resolve() == session.case.path:
            raise CaseError("That is this case itself.")
        with Case.open(each, read_only=True) as other:
            if not other.contents.writers:
                raise CaseError(f"{printable(each.name)} holds no known writers.")
        if session.edit(edits.add_collection, each.resolve()):
            session.examine()


def _other_writers(window: "Window", but: str | None = None) -> dict[str, str]:
    session = window.session
    return {
        key: session.name(key)
        for key in session.aliases or session.contents.writers
        if key != but and not is_borrowed(key)
    }


def rename_writer(window: "Window") -> None:
    session, (writer,) = window.session, window.exhibits.selected
    form = dialogs.Form(window, "Rename writer", "Rename")
    name = form.line("Name or code", session.name(writer))
    name.selectAll()
    form.run(lambda: session.commit(edits.rename_writer(session.case.contents, writer, name.text().strip())))


def merge_writers(window: "Window") -> None:
    session, (writer,) = window.session, window.exhibits.selected
    form = dialogs.Form(
        window, "Merge writers", "Merge", f"The exemplars of {session.name(writer)} go to the writer you choose."
    )
    into = form.choice("Merge into", _other_writers(window, writer))
    form.run(lambda: session.commit(edits.merge_writers(session.case.contents, writer, into.currentData())))


def move_selected(window: "Window") -> None:
    documents, form = window.exhibits.selected, dialogs.Form(window, "Move", "Move")
    target = form.choice("Move to", _other_writers(window) | {"": "Questioned documents"})
    if form.run():
        window.session.edit(edits.move_documents, documents, target.currentData() or None)


def move_dragged(window: "Window", keys: Sequence[str], onto: str | None) -> None:
    """`onto` is a row of the known list, or None for the questioned list."""
    session, writer = window.session, writer_of(window, onto or "")
    documents = [each for each in keys if each in session.case.contents.documents]
    if documents and (onto is None or writer in session.case.contents.writers):
        session.edit(edits.move_documents, documents, writer)


def remove_selected(window: "Window") -> None:
    session, keys = window.session, window.exhibits.selected
    for key in keys:
        if key in session.contents.collections:
            session.edit(edits.remove_collection, key)
    session.edit(
        edits.remove, [each for each in keys if each in session.contents.writers or each in session.contents.documents]
    )
