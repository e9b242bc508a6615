"""The actions for inspecting pages: tools, overlays, the light box, figures and measurements."""

from dataclasses import replace

from examiner_app.actions import conditions, many_exhibits, pages
from examiner_app.actions.action import Action, Condition
from examiner_app.actions.context import Context
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.bench.habits import Habit

TOOLS = "select add-word split mask lasso brush keep separate length angle excerpt points"
OVERLAYS = "boxes own-measurements labels | habits cleaned | attention evidence | navigator"


def _tool(name: str, text: str, key: str, enabled: Condition, short: str = "") -> Action:
    def take(context: Context) -> None:
        # The name for new measurements is cleared, because a name for lengths would not suit an angle.
        context.set_options(
            tool=name, measuring=context.option("measuring") * (context.option("tool") in (name, "select"))
        )

    return Action(text, take, key, name, enabled, lambda c: c.option("tool") == name, short)


def _switch(
    name: str, text: str, key: str, enabled: Condition, icon: str = "", on: object = True, off: object = False
) -> Action:
    def is_on(context: Context) -> bool:
        value = context.option(name)
        return bool(enabled(context) and (value == on if isinstance(on, str) else value))

    return Action(text, lambda c: c.set_options(**{name: off if is_on(c) else on}), key, icon, enabled, is_on)


def _window_tool(
    name: str, text: str, key: str, enabled: Condition = lambda c: True, icon: str = "", short: str = ""
) -> Action:
    return Action(text, lambda c: c.open_tool(name), key, icon, enabled, short=short)


def _on_light_box(context: Context) -> bool:
    focus = context.session.focus
    return context.workspace is WorkspaceId.LIGHT_BOX and focus.questioned is not None and focus.other is not None


def _measurable(context: Context) -> bool:
    return conditions.page_editable(context) or (_on_light_box(context) and conditions.editable(context))


def _chartable(context: Context) -> bool:
    return conditions.has_active_page(context) and conditions.editable(context)


def _picture_shown(context: Context) -> bool:
    return context.workspace.spec.can_copy and (
        context.workspace is not WorkspaceId.FIGURES or bool(context.session.contents.figures)
    )


def _has_scale(context: Context) -> bool:
    session = context.session
    spot = session.focus.questioned if context.workspace is WorkspaceId.LIGHT_BOX else session.front
    return bool(
        conditions.page_shown(context) and spot and session.contents.page_size(spot.document, spot.page).resolution
    )


def _makes_figure(context: Context) -> bool:
    return context.workspace.spec.makes_figures and conditions.editable(context)


def _start_chart(context: Context) -> None:
    if not context.workspace.spec.shows_pages:
        context.go_to(WorkspaceId.SIDE_BY_SIDE)
    context.set_options(tool="excerpt", chart=None)


_SHOWN, _FRONT, _EDITABLE = conditions.page_shown, conditions.has_active_page, conditions.page_editable
ACTIONS = {
    "select": _tool("select", "Select and &Pan", "V", _SHOWN, short="Select"),
    "add-word": _tool("add-word", "&Add a Word Box", "W", _EDITABLE),
    "split": _tool("split", "&Split a Word Box", "S", _EDITABLE),
    "mask": _tool("mask", "&Mask a Region", "M", _EDITABLE),
    "keep": _tool("keep", "&Keep Only a Region", "K", _EDITABLE),
    "separate": _tool("separate", "Make a Region Its Own &Document", "D", _EDITABLE),
    "length": _tool("length", "Measure a &Length", "L", _measurable),
    "angle": _tool("angle", "Measure an An&gle", "G", _measurable),
    "lasso": _tool("lasso", "Mask with a Lass&o", "O", _EDITABLE),
    "brush": _tool("brush", "Mask with a Br&ush", "U", _EDITABLE),
    "excerpt": _tool("excerpt", "Add a Word or &Region to a Chart", "X", _chartable),
    "points": _tool("points", "Align by Two &Points", "Shift+I", _on_light_box, short="By Points"),
    "align": _window_tool("align", "&Align Automatically", "I", _on_light_box, "align", "Align"),
    "align-afresh": _window_tool("align-afresh", "Re&set the Alignment", "", _on_light_box, "undo", "Reset"),
    "boxes": _switch("boxes", "Check the Word &Boxes", "B", _FRONT),
    "untouched": replace(_switch("untouched", "&Untouched Exhibit", "E", _FRONT), short="Untouched exhibit"),
    "attention": _switch("overlay", "Strokes Th&at Count Most in the Score", "A", _FRONT, on="attention", off=""),
    "evidence": _switch("overlay", "Strokes &For and Against the Candidate", "F", _FRONT, on="evidence", off=""),
    "cleaned": _switch("cleaned", "Handwriting Used and Marks Left &Out", "C", _FRONT),
    "linked": _switch("linked", "&Link Zoom and Pan", "", lambda c: c.workspace is WorkspaceId.SIDE_BY_SIDE, "link"),
    "loupe": _switch("loupe", "Lou&pe", "Z", _SHOWN, "loupe"),
    "navigator": _switch("navigator", "Na&vigator", "", _SHOWN),
    "own-measurements": _switch("measurements", "&My Measurements", "", _SHOWN),
    "labels": _switch("labels", "Measurement &Labels", "N", _SHOWN),
    "habits": _switch("habits", "Measured &Slant, Heights and Spacing", "H", _FRONT, on=tuple(Habit), off=()),
    "name-measurement": Action(
        "&Name the Measurement…", pages.annotate_measurement, "Shift+N", enabled=conditions.measurement_selected
    ),
    "true-size": _window_tool("true-size", "&True Size", "T", _has_scale),
    "calibrate": _window_tool("calibrate", "Cali&brate This Screen…", ""),
    "adjust": _window_tool("adjust", "Levels, C&hannels and Inks…", "Y", _SHOWN, "adjust"),
    "full-screen": _window_tool("full-screen", "F&ull Screen", "F11"),
    "own-window": _switch("own_window", "View on a Second &Screen", "F12", lambda c: True),
    "copy-view": _window_tool("copy-view", "&Copy the View", "Ctrl+Shift+C", _picture_shown, "copy", "Copy"),
    "save-view": _window_tool("save-view", "&Save the View as an Image…", "", _picture_shown, "save", "Save Image"),
    "add-figure": _window_tool("add-figure", "Add the View to the &Report…", "Ctrl+Shift+A", _makes_figure),
    "new-chart": Action(
        "Start a C&hart of Regions",
        _start_chart,
        "",
        "plus",
        lambda c: conditions.editable(c) and bool(c.session.contents.documents),
        short="New Chart",
    ),
    "export-measurements": _window_tool(
        "export-measurements", "Export the &Measurements…", "", conditions.has_contents
    ),
    "describe-many": Action(
        "Details of &Several Exhibits…",
        many_exhibits.edit_exhibits,
        "Ctrl+Shift+Return",
        enabled=many_exhibits.can_edit_exhibits,
    ),
}
