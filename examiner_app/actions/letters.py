"""The actions for searching the writing, letter charts, transcripts and the choice of text recognizer."""

from examiner_app.actions import conditions
from examiner_app.actions.action import Action
from examiner_app.actions.context import Context


def _has_handwriting(context: Context) -> bool:
    return conditions.has_contents(context) and not context.session.contents.only_signatures


def _can_chart(context: Context) -> bool:
    contents = context.session.contents
    has_counterpart = any(contents.exemplars.values()) or len(contents.questioned) > 1
    return conditions.editable(context) and bool(contents.questioned) and has_counterpart


def _choose_reader(context: Context) -> None:
    for path in context.dialogs.choose_files(
        "Choose a text recognition model", "Text recognition models (*.onnx)", several=False
    ):
        context.use_reader(path)


ACTIONS = {
    "find": Action("&Find Letters or Words…", lambda c: c.show_letters("find"), "Ctrl+F", enabled=_has_handwriting),
    "find-alike": Action(
        "Find Writing &Like This",
        lambda c: c.show_letters("alike"),
        "Ctrl+Shift+F",
        enabled=lambda c: c.page and c.page.words,
    ),
    "letter-chart": Action("Fill the Letter &Chart", lambda c: c.show_letters("fill"), "Ctrl+L", enabled=_can_chart),
    "transcript": Action(
        "Show the &Transcript", lambda c: c.show_letters("transcript"), "Ctrl+T", enabled=_has_handwriting
    ),
    "paste-transcript": Action(
        "&Paste a Transcript…",
        lambda c: c.show_letters("paste"),
        enabled=lambda c: _has_handwriting(c) and conditions.editable(c),
    ),
    "reader": Action("Use Another Text &Recognition Model…", _choose_reader),
    "shipped-reader": Action("Use the &Built-In Text Recognition Model", lambda c: c.use_reader(None)),
}
