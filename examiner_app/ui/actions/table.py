"""Every action of the window, as data: its words, keys, effect, and when it applies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from examiner_app.ui.actions import files, forms, pages, scans, when

if TYPE_CHECKING:
    from examiner_app.ui.window import Window

Run = Callable[["Window"], object]
Test = Callable[["Window"], object]


@dataclass(frozen=True)
class Action:
    text: str
    run: Run
    keys: str = ""
    """Alternatives are parted by "; "."""
    icon: str = ""
    enabled: Test = lambda window: True
    checked: Test | None = None
    short: str = ""
    """Its words on the toolbar."""


def _tool(name: str, text: str, key: str) -> Action:
    enabled = when.on_desk if name == "select" else when.page_editable
    return Action(text, lambda w: w.view.set(tool=name), key, name, enabled, lambda w: w.view.options.tool == name)


def _option(name: str, text: str, key: str, icon: str, enabled: Test = when.on_desk) -> Action:
    def is_on(window: "Window") -> object:
        return enabled(window) and getattr(window.view.options, name)

    return Action(text, lambda w: w.view.set(**{name: not is_on(w)}), key, icon, enabled, is_on)


def _overlay(name: str, text: str, key: str) -> Action:
    def is_on(window: "Window") -> bool:
        return window.view.options.overlay == name

    return Action(text, lambda w: w.view.set(overlay="" if is_on(w) else name), key, name, when.on_desk, is_on)


def _workspace(name: str, text: str, number: int) -> Action:
    return Action(text, lambda w: w.go_to(name), f"Ctrl+{number}", "", when.has_contents, lambda w: w.workspace == name)


def _theme(name: str, text: str) -> Action:
    return Action(text, lambda w: w.set_theme(name), checked=lambda w: w.theme == name)


WORKSPACES = {
    "page": "Page",
    "pair": "Side by Side",
    "light-box": "Light Box",
    "chart": "Chart",
    "series": "Series",
    "trail": "Audit Trail",
}

ACTIONS: dict[str, Action] = {
    "new": Action("&New Case", files.new_case, "Ctrl+N"),
    "open": Action("&Open Case…", files.open_case, "Ctrl+O"),
    "sample": Action("Open the Sa&mple Case", files.open_sample),
    "save": Action("&Save", files.save, "Ctrl+S", enabled=when.editable),
    "save-as": Action("Save &As…", files.save_as, "Ctrl+Shift+S"),
    "report": Action("Write &Report…", files.write_report, "Ctrl+P", "report", when.has_contents, short="Report"),
    "csv": Action("Export &CSV…", files.export_csv, enabled=when.has_contents),
    "json": Action("Export &JSON…", files.export_json, enabled=when.has_contents),
    "quit": Action("&Quit", lambda w: w.close(), "Ctrl+Q"),
    "undo": Action("&Undo", lambda w: w.session.undo(), "Ctrl+Z", "undo", lambda w: w.session.history.undo_title),
    "redo": Action(
        "&Redo", lambda w: w.session.redo(), "Ctrl+Shift+Z; Ctrl+Y", "redo", lambda w: w.session.history.redo_title
    ),
    "add-questioned": Action(
        "Add &Questioned Scans…", scans.add_questioned, "Ctrl+I", "add-document", when.editable, short="Add Questioned"
    ),
    "add-folder": Action("Add a Questioned &Folder…", scans.add_questioned_folder, enabled=when.editable),
    "enrol": Action(
        "Enrol &Writers from a Folder…", scans.enrol, "Ctrl+E", "add-writers", when.editable, short="Enrol Writers"
    ),
    "add-exemplars": Action("Add E&xemplars…", scans.add_exemplars, "Ctrl+Shift+I", enabled=when.editable),
    "add-writer": Action("&Add a Writer…", scans.add_writer, enabled=when.editable),
    "collection": Action("Search a &Collection…", scans.search_collection, enabled=when.editable),
    "details": Action("Case &Details…", forms.edit_details, "Ctrl+D", "details", when.editable, short="Case Details"),
    "scale-wording": Action("Verbal &Scale…", forms.edit_scale, enabled=when.editable),
    "exhibit": Action("Exhibit &Details…", forms.edit_exhibit, "Ctrl+Return", enabled=when.one_document),
    "rename": Action("Re&name Writer…", scans.rename_writer, "F2", enabled=when.one_named_writer),
    "merge-writers": Action("Mer&ge Writer into…", scans.merge_writers, enabled=when.writer_to_merge),
    "move": Action("&Move to…", scans.move_selected, enabled=when.documents),
    "remove": Action("Remo&ve from the Case", scans.remove_selected, enabled=when.removable),
    "examine": Action(
        "&Examine Again", lambda w: w.session.examine(), "F5", "examine", when.examinable, short="Examine"
    ),
    "link": Action("&Link the Series", lambda w: w.link_series(), enabled=when.linkable),
    "blind": Action("&Blind Mode", forms.toggle_blind, "Ctrl+B", "blind", when.editable, when.blind, "Blind"),
    "view": Action("&Record My View…", forms.record_view, enabled=when.view_due),
    "verify": Action("&Verify the Case", lambda w: w.verify()),
    "models": Action("&Models…", lambda w: w.show_models(), "Ctrl+M"),
    "train": Action("&Train a Model…", lambda w: w.show_models(train=True)),
    "select": _tool("select", "Select and &Pan", "V"),
    "add-word": _tool("add-word", "&Add a Word Box", "W"),
    "split": _tool("split", "&Split a Word Box", "S"),
    "mask": _tool("mask", "&Mask a Region", "M"),
    "keep": _tool("keep", "&Keep Only a Region", "K"),
    "separate": _tool("separate", "Make a Region Its Own &Document", "D"),
    "length": _tool("length", "Measure a &Length", "L"),
    "angle": _tool("angle", "Measure an An&gle", "G"),
    "merge": Action("Merge &Word Boxes", pages.merge_words, "J", "merge", when.several_words),
    "delete": Action("D&elete", pages.delete_picked, "Del; Backspace", "delete", when.something_picked),
    "name-measurement": Action("&Name the Measurement…", pages.annotate_measurement, enabled=when.measurement_picked),
    "reset-words": Action("&Find the Words Afresh", pages.reset_words, enabled=when.words_edited),
    "turn-left": Action("Turn Left", lambda w: pages.turn(w, 90), "[", enabled=when.page_editable),
    "turn-right": Action("Turn Right", lambda w: pages.turn(w, -90), "]", enabled=when.page_editable),
    "rotate": Action("Correct the &Rotation…", pages.correct_rotation, "R", "rotate", when.page_editable),
    "set-scale": Action("Set S&cale…", pages.set_scale, enabled=when.page_editable),
    "separate-pages": Action("Make Pages Their &Own Document…", pages.separate_pages, enabled=when.several_pages),
    "previous": Action("Previous Page", lambda w: w.desk.front.turn(-1), "PgUp", enabled=when.on_desk),
    "next": Action("Next Page", lambda w: w.desk.front.turn(1), "PgDown", enabled=when.on_desk),
    "boxes": _option("boxes", "Word &Boxes", "B", "boxes"),
    "attention": _overlay("attention", "&Attention Masks", "A"),
    "evidence": _overlay("evidence", "Strokes &For and Against the Candidate", "F"),
    "cleaned": _option("cleaned", "&Cleaned Page, and What Was Left Out", "C", "cleaned"),
    "linked": _option("linked", "&Link Zoom and Pan", "", "link", lambda w: w.workspace == "pair"),
    "adjust": Action(
        "Brightness, Contrast and C&hannels…", lambda w: w.show_adjustments(), "", "adjust", when.page_shown
    ),
    "zoom-in": Action("Zoom &In", lambda w: w.canvas.glide(1.4), "Ctrl++; Ctrl+=", "zoom-in", when.zoomable),
    "zoom-out": Action("Zoom &Out", lambda w: w.canvas.glide(1 / 1.4), "Ctrl+-", "zoom-out", when.zoomable),
    "fit": Action("Fit the &Page", lambda w: w.fit(), "Ctrl+0", "fit", when.zoomable),
    "fit-width": Action("Fit the &Width", lambda w: w.desk.fit(width=True), "Ctrl+9", enabled=when.on_desk),
    **{name: _workspace(name, text, number) for number, (name, text) in enumerate(WORKSPACES.items(), 1)},
    "system": _theme("system", "As the &System"),
    "light": _theme("light", "&Light"),
    "dark": _theme("dark", "&Dark"),
    "manual": Action("&Manual", lambda w: w.show_manual(), "F1"),
    "self_check": Action("&Self-Check", lambda w: w.self_check.run()),
    "about": Action("&About Examiner", lambda w: w.show_about()),
}
