"""Turns the commands' JSON answers into lines of text for people to read."""

from collections.abc import Iterator
from typing import Any

from ..evidence.wording import ratio_text

SHOWN = 20
"""The most candidates that a table lists."""


def plain(text: str) -> str:
    """Return the text with its control characters escaped, so that a terminal does not obey those in a name."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def segments(answer: dict[str, Any]) -> Iterator[str]:
    """Yield the lines of the `segment` command's answer: the line and box of each word on each page."""
    for result in answer["results"]:
        if "error" in result:
            yield f"{result['file']}: unreadable. {result['error']}"
        for number, page in enumerate(result["pages"], 1):
            yield f"{result['file']}, page {number}: {len(page['words'])} words"
            if page["words"]:
                yield "  line      x      y  width height"
            for word in page["words"]:
                yield f"{word['line']:6}" + "".join(f"{value:7}" for value in word["box"])


def rankings(answer: dict[str, Any]) -> Iterator[str]:
    """Yield the lines of the `identify` command's answer: a table of candidates for each questioned scan."""
    yield from heading(answer)
    for result in answer["results"]:
        yield ""
        yield f"{result['file']}: {result['outcome']}. {result.get('error') or result['reason']}"
        if result["outcome"] == "too-little-writing":
            yield "  If it is a signature, compare it with `examiner signature`."
        candidates = result["candidates"]
        width = max([len("Writer"), *(len(plain(each["writer"])) for each in candidates[:SHOWN])])
        if candidates:
            yield f"  Rank  {'Writer':{width}}   Score  {'Likelihood ratio':18}  Strength of evidence"
        for rank, each in enumerate(candidates[:SHOWN], 1):
            score = "none" if each["score"] is None else f"{each['score']:z.3f}"
            ratio = ratio_text(each["log10_lr"], each["at_limit"])
            yield f"{rank:6}  {plain(each['writer']):{width}}  {score:>6}  {ratio:18}  {each['wording']}"
        if len(candidates) > SHOWN:
            yield f"        and {len(candidates) - SHOWN} more, which --json lists"
        if result.get("unlisted"):
            yield f"        and {result['unlisted']:,} more, who were searched and are not listed"
        for name, text in result.get("references", {}).items():
            yield f"  Reference population, {name}: {text}"
        yield from warning_lines(result)


def series(answer: dict[str, Any]) -> Iterator[str]:
    """Yield the lines of the `link` command's answer: each group of scans, and then the scans in no group."""
    yield from heading(answer)
    groups = [group for group in answer["groups"] if len(group) > 1]
    sections = [(f"Group {number}, probably by one writer:", group) for number, group in enumerate(groups, 1)]
    sections.append(("Not linked:", [group[0] for group in answer["groups"] if len(group) == 1]))
    for title, members in sections:
        if members:
            yield from ("", title, *(f"  {answer['files'][index]}" for index in members))


def heading(answer: dict[str, Any]) -> Iterator[str]:
    """Yield a line that names the model and the device, followed by the warnings that concern the whole answer."""
    yield f"Model {answer['model']['name']}, on {answer['device'].upper()}. {answer['device_reason']}"
    yield from warning_lines(answer)


def warning_lines(answer: dict[str, Any]) -> Iterator[str]:
    """Yield a line for each warning of an answer or result, with the documents or writer that it concerns."""
    for warning in answer["warnings"]:
        about = ", ".join(warning["documents"]) or warning["writer"]
        yield f"  Warning: {warning['message']}" + (f" ({about})" if about else "")
