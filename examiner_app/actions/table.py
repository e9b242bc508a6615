"""The table of all the window's actions, by name."""

from examiner_app.actions import (
    bench,
    collections,
    conditions,
    details,
    files,
    inspecting,
    keys,
    letters,
    pages,
    removing,
    reporting,
    reviewing,
    scans,
    signatures,
)
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.workspaces import WORKSPACES, WorkspaceId
from examiner_app.models.runtime import DeviceChoice


def _workspace(key: WorkspaceId) -> Action:
    title, shortcut = key.spec.title, key.spec.shortcut
    return Action(title, lambda c: c.go_to(key), shortcut, "", conditions.has_contents, lambda c: c.workspace is key)


def _panel(name: str, text: str, key: str) -> Action:
    return Action(text, lambda c: c.fold(name, name not in c.folded), key, checked=lambda c: name not in c.folded)


def _theme(name: str, text: str) -> Action:
    return Action(text, lambda c: c.open_tool(name), checked=lambda c: c.preferences.theme == name)


def _device(choice: str, text: str) -> Action:
    return Action(text, lambda c: c.open_tool(f"device-{choice}"), checked=lambda c: c.preferences.device == choice)


def _link_series(context: Context) -> None:
    context.go_to(WorkspaceId.SERIES)
    context.session.examine(series=True)


THEMES = {"system": "Same as the &System", "light": "&Light", "dark": "&Dark"}
DEVICES: dict[DeviceChoice, str] = {
    "auto": "&Automatic",
    "cpu": "&Processor (CPU)",
    "cuda": "&NVIDIA Graphics Card (CUDA)",
    "webgpu": "Any &Graphics Card (WebGPU)",
}

ACTIONS: dict[str, Action] = {
    "new": Action("&New Case", files.new_case, "Ctrl+N"),
    "open": Action("&Open Case…", files.open_case, "Ctrl+O"),
    "sample": Action("Open the Sa&mple Case", files.open_sample),
    "save": Action("&Save", files.save, "Ctrl+S", enabled=conditions.editable),
    "save-as": Action("Save &As…", files.save_as, "Ctrl+Shift+S"),
    **bench.ACTIONS,
    **reporting.ACTIONS,
    **reviewing.ACTIONS,
    **removing.ACTIONS,
    **keys.ACTIONS,
    **letters.ACTIONS,
    **inspecting.ACTIONS,
    **collections.ACTIONS,
    **signatures.ACTIONS,
    "quit": Action("&Quit", lambda c: c.open_tool("quit"), "Ctrl+Q"),
    "redo": Action(
        "&Redo", lambda c: c.session.redo(), "Ctrl+Shift+Z; Ctrl+Y", "redo", lambda c: c.session.history.redo_title
    ),
    "add-questioned": Action(
        "Add &Questioned Scans…",
        scans.add_questioned,
        "Ctrl+I",
        "add-document",
        conditions.editable,
        short="Add Questioned",
    ),
    "add-folder": Action("Add a Questioned &Folder…", scans.add_questioned_folder, enabled=conditions.editable),
    "enrol": Action(
        "Add Known &Writers from a Folder…",
        scans.add_known_writers,
        "Ctrl+E",
        "add-writers",
        conditions.editable,
        short="Add Known Writers",
    ),
    "add-exemplars": Action("Add E&xemplars…", scans.add_exemplars, "Ctrl+Shift+I", enabled=conditions.editable),
    "add-writer": Action("&Add a Writer…", scans.add_writer, enabled=conditions.editable),
    "add-background": Action("Add Back&ground Writers…", scans.add_background_writers, enabled=conditions.editable),
    "background": Action(
        "Use as &Background Writer",
        scans.toggle_background,
        enabled=conditions.writers_selected,
        checked=conditions.background_selected,
    ),
    "collection": Action("Search a &Collection…", scans.search_collection, enabled=conditions.editable),
    "resume": Action("Res&ume the Import", scans.resume_import, enabled=conditions.import_unfinished),
    "details": Action(
        "Case &Details…", details.edit_details, "Ctrl+D", "details", conditions.editable, short="Case Details"
    ),
    "scale-wording": Action("Verbal &Scale…", details.edit_scale, enabled=conditions.editable),
    "exhibit": Action(
        "Exhibit &Details…", details.edit_exhibit, "Ctrl+Return", enabled=conditions.one_document_selected
    ),
    "rename": Action("Re&name Writer…", scans.rename_writer, "F2", enabled=conditions.one_writer_selected),
    "merge-writers": Action("Mer&ge Writer into…", scans.merge_writers, enabled=conditions.can_merge_writer),
    "move": Action("&Move to…", scans.move_selected, enabled=conditions.documents_selected),
    "examine": Action(
        "&Examine Again", lambda c: c.session.examine(), "F5", "examine", conditions.can_examine, short="Examine"
    ),
    "link": Action("&Link the Series by Writer", _link_series, enabled=conditions.can_link_series),
    "blind": Action(
        "&Blind Mode", details.toggle_blind, "Ctrl+B", "blind", conditions.editable, conditions.is_blind, "Blind"
    ),
    "view": Action("&Record My View…", details.record_view, enabled=conditions.needs_blind_view),
    "verify": Action("&Verify the Case", lambda c: c.open_tool("verify")),
    "models": Action("&Models…", lambda c: c.open_tool("models"), "Ctrl+M"),
    "train": Action("&Train a Model…", lambda c: c.open_tool("train")),
    "merge": Action("Merge &Word Boxes", pages.merge_words, "J", "merge", conditions.several_words_selected),
    "delete": Action("D&elete", pages.delete_selection, "Del; Backspace", "delete", conditions.page_item_selected),
    "reset-words": Action("Reset the Word &Boxes", pages.reset_words, enabled=conditions.words_edited),
    "turn-left": Action("Rotate Left", lambda c: pages.rotate_by(c, 90), "[", enabled=conditions.page_editable),
    "turn-right": Action("Rotate Right", lambda c: pages.rotate_by(c, -90), "]", enabled=conditions.page_editable),
    "rotate": Action("Correct the &Rotation…", pages.correct_rotation, "R", "rotate", conditions.page_editable),
    "set-scale": Action("Set S&cale…", pages.set_scale, enabled=conditions.page_editable),
    "separate-pages": Action(
        "Make Pages Their &Own Document…", pages.separate_pages, enabled=conditions.has_several_pages
    ),
    "separate-hands": Action(
        "Divide the Document by &Writer", pages.separate_hands, enabled=conditions.has_two_writers
    ),
    "choose-scans": Action("Choose the Scans to E&xamine…", pages.choose_scans, enabled=conditions.has_several_scans),
    "previous": Action("Previous Page", lambda c: c.turn_page(-1), "PgUp", enabled=conditions.has_active_page),
    "next": Action("Next Page", lambda c: c.turn_page(1), "PgDown", enabled=conditions.has_active_page),
    "exhibits-panel": _panel("exhibits", "&Documents", "F6"),
    "results-panel": _panel("results", "&Candidates and Opinion", "F7"),
    "similar-panel": _panel("similar", "&Similar Words", "F8"),
    "zoom-in": Action("Zoom &In", lambda c: c.zoom(1.4), "Ctrl++; Ctrl+=", "zoom-in", conditions.can_zoom),
    "zoom-out": Action("Zoom &Out", lambda c: c.zoom(1 / 1.4), "Ctrl+-", "zoom-out", conditions.can_zoom),
    "fit": Action("Fit the &Page", lambda c: c.fit(), "Ctrl+0", "fit", conditions.can_fit, short="Fit"),
    "fit-width": Action("Fit the &Width", lambda c: c.fit(width=True), "Ctrl+9", enabled=conditions.has_active_page),
    **{key: _workspace(key) for key in WORKSPACES},
    **{name: _theme(name, text) for name, text in THEMES.items()},
    **{f"device-{choice}": _device(choice, text) for choice, text in DEVICES.items()},
    "manual": Action("&Manual", lambda c: c.open_tool("manual"), "F1"),
    "self_check": Action("&Self-Check", lambda c: c.open_tool("self-check")),
    "about": Action("&About Examiner", lambda c: c.open_tool("about")),
}
