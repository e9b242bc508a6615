"""Removes the program's advice to its operator from messages, so that a report states only what was found.

A case stores its warnings as text, and those from earlier releases cannot be worded again. The advice is therefore
recognised as it is printed: it is a sentence in the imperative, or one that addresses the reader.
"""

import re
from dataclasses import replace

from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import Result

_VERBS = (
    "add|ask|check|choose|close|compare|confirm|copy|correct|draw|examine|inspect|keep|look|make|mask|open|press|put|"
    "recalibrate|remove|rename|restore|run|save|scan|search|split|state|try|type|unpack|use"
)
_PROMPT = re.compile(rf"(?:(?:If|For|To) [^,]*, )?(?:{_VERBS}) |.*\byour?\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=\.) +(?=[A-Z])")


def without_prompts(message: str) -> str:
    """Return a warning's text for a report, without the sentences that tell the program's operator what to do."""
    first, *rest = _SENTENCE_END.split(message.strip())
    return " ".join([first, *(each for each in rest if not _PROMPT.match(each))])


def contents_without_prompts(contents: Contents) -> Contents:
    """Return a copy of a case's contents whose warnings and error messages are worded for a report.

    Sentences that tell the program's user what to do next are removed from those messages.
    """

    def printed(result: Result) -> Result:
        warnings = tuple(each.changed(message=without_prompts(each.message)) for each in result.warnings)
        return result.model_copy(update={"warnings": warnings})

    omissions = {key: each.changed(cause=without_prompts(each.cause)) for key, each in contents.omissions.items()}
    return replace(contents.with_results(map(printed, contents.results)), omissions=omissions)
