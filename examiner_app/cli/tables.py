"""The commands' answers as lines for people."""

from collections.abc import Iterator
from typing import Any

from ..evidence.wording import ratio_text

SHOWN = 20


def plain(text: str) -> str:
    """A name may hold control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def segments(answer: dict[str, Any]) -> Iterator[str]:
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
    yield from heading(answer)
    groups = [group for group in answer["groups"] if len(group) > 1]
    sections = [(f"Group {number}, probably one hand:", group) for number, group in enumerate(groups, 1)]
    sections.append(("Not linked:", [group[0] for group in answer["groups"] if len(group) == 1]))
    for title, members in sections:
        if members:
            yield from ("", title, *(f"  {answer['files'][index]}" for index in members))


def heading(answer: dict[str, Any]) -> Iterator[str]:
    yield f"Model {answer['model']['name']}, on {answer['device'].upper()}. {answer['device_reason']}"
    yield from warning_lines(answer)


def warning_lines(answer: dict[str, Any]) -> Iterator[str]:
    for warning in answer["warnings"]:
        about = ", ".join(warning["documents"]) or warning["writer"]
        yield f"  Warning: {warning['message']}" + (f" ({about})" if about else "")
