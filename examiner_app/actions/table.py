"""Every action of the window, as data: its words, keys, effect, and when it applies."""

from examiner_app.actions import (
    bench,
    collections,
    conditions,
    details,
    files,
    letters,
    pages,
    reporting,
    reviewing,
    scans,
    signatures,
)
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context


def _workspace(name: str, text: str) -> Action:
    numbered = [each for each in WORKSPACES if each not in bench.WORKSPACE_KEYS]
    key = bench.WORKSPACE_KEYS.get(name) or f"Ctrl+{numbered.index(name) + 1}"
    return Action(text, lambda c: c.go_to(name), key, "", conditions.has_contents, lambda c: c.workspace == name)


def _panel(name: str, text: str, key: str) -> Action:
    return Action(text, lambda c: c.fold(name, name not in c.folded), key, checked=lambda c: name not in c.folded)


def _theme(name: str, text: str) -> Action:
    return Action(text, lambda c: c.set_theme(name), checked=lambda c: c.theme == name)


def _link_series(context: Context) -> None:
    context.go_to("series")
    context.session.examine(series=True)


WORKSPACES = {
    "page": "Page",
    "pair": "Side by Side",
    "light-box": "Light Box",
    "chart": "Chart",
    "letters": "Letters",
    "signatures": "Signatures",
    "series": "Series",
    **bench.WORKSPACES,
    "trail": "Audit Trail",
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
    **letters.ACTIONS,
    **collections.ACTIONS,
    **signatures.ACTIONS,
    "quit": Action("&Quit", lambda c: c.close(), "Ctrl+Q"),
    "undo": Action("&Undo", lambda c: c.session.undo(), "Ctrl+Z", "undo", lambda c: c.session.history.undo_title),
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
        "Enrol &Writers from a Folder…",
        scans.enrol,
        "Ctrl+E",
        "add-writers",
        conditions.editable,
        short="Enrol Writers",
    ),
    "add-exemplars": Action("Add E&xemplars…", scans.add_exemplars, "Ctrl+Shift+I", enabled=conditions.editable),
    "add-writer": Action("&Add a Writer…", scans.add_writer, enabled=conditions.editable),
    "add-background": Action("Add Back&ground Writers…", scans.add_background_writers, enabled=conditions.editable),
    "background": Action(
        "Use as &Background Writer",
        scans.toggle_background,
        enabled=conditions.named_writers,
        checked=conditions.background_selected,
    ),
    "collection": Action("Search a &Collection…", scans.search_collection, enabled=conditions.editable),
    "resume": Action("Res&ume the Import", scans.resume_import, enabled=conditions.import_unfinished),
    "details": Action(
        "Case &Details…", details.edit_details, "Ctrl+D", "details", conditions.editable, short="Case Details"
    ),
    "scale-wording": Action("Verbal &Scale…", details.edit_scale, enabled=conditions.editable),
    "exhibit": Action("Exhibit &Details…", details.edit_exhibit, "Ctrl+Return", enabled=conditions.one_document),
    "rename": Action("Re&name Writer…", scans.rename_writer, "F2", enabled=conditions.one_named_writer),
    "merge-writers": Action("Mer&ge Writer into…", scans.merge_writers, enabled=conditions.writer_to_merge),
    "move": Action("&Move to…", scans.move_selected, enabled=conditions.documents),
    "remove": Action("Remo&ve from the Case", scans.remove_selected, enabled=conditions.removable),
    "examine": Action(
        "&Examine Again", lambda c: c.session.examine(), "F5", "examine", conditions.examinable, short="Examine"
    ),
    "link": Action("&Link the Series", _link_series, enabled=conditions.linkable),
    "blind": Action(
        "&Blind Mode", details.toggle_blind, "Ctrl+B", "blind", conditions.editable, conditions.blind, "Blind"
    ),
    "view": Action("&Record My View…", details.record_view, enabled=conditions.view_due),
    "verify": Action("&Verify the Case", lambda c: c.open_tool("verify")),
    "models": Action("&Models…", lambda c: c.open_tool("models"), "Ctrl+M"),
    "train": Action("&Train a Model…", lambda c: c.open_tool("train")),
    "merge": Action("Merge &Word Boxes", pages.merge_words, "J", "merge", conditions.several_words),
    "delete": Action("D&elete", pages.delete_picked, "Del; Backspace", "delete", conditions.something_picked),
    "reset-words": Action("&Find the Words Afresh", pages.reset_words, enabled=conditions.words_edited),
    "turn-left": Action("Turn Left", lambda c: pages.turn(c, 90), "[", enabled=conditions.page_editable),
    "turn-right": Action("Turn Right", lambda c: pages.turn(c, -90), "]", enabled=conditions.page_editable),
    "rotate": Action("Correct the &Rotation…", pages.correct_rotation, "R", "rotate", conditions.page_editable),
    "set-scale": Action("Set S&cale…", pages.set_scale, enabled=conditions.page_editable),
    "separate-pages": Action("Make Pages Their &Own Document…", pages.separate_pages, enabled=conditions.several_pages),
    "separate-hands": Action("Make Each &Hand Its Own Document", pages.separate_hands, enabled=conditions.two_hands),
    "choose-scans": Action("Choose the Scans to E&xamine…", pages.choose_scans, enabled=conditions.several_scans),
    "previous": Action("Previous Page", lambda c: c.turn_page(-1), "PgUp", enabled=conditions.page_in_front),
    "next": Action("Next Page", lambda c: c.turn_page(1), "PgDown", enabled=conditions.page_in_front),
    "exhibits-panel": _panel("exhibits", "&Documents", "F6"),
    "results-panel": _panel("results", "&Candidates and Opinion", "F7"),
    "similar-panel": _panel("similar", "&Similar Words", "F8"),
    "zoom-in": Action("Zoom &In", lambda c: c.zoom(1.4), "Ctrl++; Ctrl+=", "zoom-in", conditions.enlargeable),
    "zoom-out": Action("Zoom &Out", lambda c: c.zoom(1 / 1.4), "Ctrl+-", "zoom-out", conditions.enlargeable),
    "fit": Action("Fit the &Page", lambda c: c.fit(), "Ctrl+0", "fit", conditions.zoomable),
    "fit-width": Action("Fit the &Width", lambda c: c.fit(width=True), "Ctrl+9", enabled=conditions.page_in_front),
    **{name: _workspace(name, text) for name, text in WORKSPACES.items()},
    "system": _theme("system", "As the &System"),
    "light": _theme("light", "&Light"),
    "dark": _theme("dark", "&Dark"),
    "manual": Action("&Manual", lambda c: c.open_tool("manual"), "F1"),
    "self_check": Action("&Self-Check", lambda c: c.open_tool("self-check")),
    "about": Action("&About Examiner", lambda c: c.open_tool("about")),
}
