"""The `read` and `find` commands, which transcribe handwriting and search it for text."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from ..engine.crops import crop_words
from ..engine.recognizer import TextRecognizer
from ..layout.elements import PageLayout
from ..letters.search import (
    LIKELY_SCORE,
    LetterCase,
    SearchError,
    TextQuery,
    TranscriptIndex,
    WordPosition,
    validate_query,
)
from ..letters.transcript import SPACE, Transcript
from ..letters.transcription import transcribe
from ..scans.page import ScanError
from ..workflow.batch import worker_count
from ..workflow.describe import lay_out_scan
from .running import (
    JsonObject,
    ScanFiles,
    add_device_option,
    add_scan_command,
    ending_on,
    page_json,
    unreadable,
)

_Transcribed = tuple[list[PageLayout], Transcript]


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the `read` and `find` commands to the parser."""
    purpose = "give the text of each handwritten word, and the box of each letter"
    read = add_scan_command(commands, "read", purpose, _read, _text)
    purpose = "list every place where a word or some letters are probably written"
    find = add_scan_command(commands, "find", purpose, _find, _hits)
    find.add_argument("--text", action="append", required=True, help="what to find; may be repeated")
    find.add_argument(
        "--case", choices=get_args(LetterCase), default="any", help="whether the first letter is a capital"
    )
    find.add_argument(
        "--at", choices=get_args(WordPosition), default="anywhere", help="the position within a word, or a whole word"
    )
    for command in (read, find):
        command.add_argument(
            "--reader", type=Path, metavar="FILE", help="a text recognition model in place of the shipped one"
        )
        add_device_option(command)


def _transcripts(
    options: argparse.Namespace, files: ScanFiles
) -> tuple[JsonObject, dict[str, _Transcribed | ScanError]]:
    reader = TextRecognizer.load(options.reader, options.device, threads=max(1, worker_count() // len(options.scans)))

    def read(data: bytes) -> _Transcribed:
        pages = list(lay_out_scan(data))
        return pages, transcribe(reader, ((page, crop_words(page)) for page in pages))

    found = files.read(options.scans, read)
    about = {"name": reader.card.name, "sha256": reader.sha256}
    return {"reader": about, "device": reader.device.name}, found


def _read(options: argparse.Namespace, files: ScanFiles) -> JsonObject:
    about, found = _transcripts(options, files)
    results = [
        unreadable(name, each) | {"pages": []}
        if isinstance(each := found[name], ScanError)
        else {"file": name, "pages": _pages(*each)}
        for name in options.scans
    ]
    return about | {"results": results}


def _pages(pages: list[PageLayout], transcript: Transcript) -> list[JsonObject]:
    listed: list[JsonObject] = [page_json(page) | {"unread": transcript.unread.get(page.index)} for page in pages]
    for index, word in enumerate(word for page in listed for word in page["words"]):
        own = transcript.letters_of(index)
        letters = [
            {"text": chr(code), "box": transcript.box_of(*columns)}
            for code, columns in zip(own.codes[:, 0].tolist(), own.columns.tolist(), strict=True)
            if code != SPACE
        ]
        word |= {"text": own.text, "confidence": round(transcript.confidence(index), 4), "letters": letters}
    return listed


def _find(options: argparse.Namespace, files: ScanFiles) -> JsonObject:
    with ending_on(SearchError):
        for text in options.text:
            validate_query(text)
    about, found = _transcripts(options, files)
    read = [(name, each[1]) for name, each in found.items() if not isinstance(each, ScanError)]
    searcher, results = TranscriptIndex([transcript for _, transcript in read]), []
    for text in options.text:
        hits = []
        for hit in searcher.find(TextQuery(text, options.case, options.at)):
            name, transcript = read[hit.source]
            page = transcript.words[transcript.words_between(hit.left, hit.right)[0]].page
            hits.append(
                {
                    "file": name,
                    "page": page,
                    "box": transcript.box_of(hit.left, hit.right),
                    "score": round(hit.score, 6),
                }
            )
        results.append({"text": text, "hits": hits})
    unread = [
        {"file": name, "page": page, "cause": cause} for name, each in read for page, cause in each.unread.items()
    ]
    unread += [
        {"file": name, "page": None, "cause": str(each)} for name, each in found.items() if isinstance(each, ScanError)
    ]
    return about | {"results": results, "unread": unread}


def _text(answer: JsonObject) -> Iterator[str]:
    yield (
        f"This text was read automatically by the model {answer['reader']['name']}. It contains errors, so "
        "check it against "
        "the page."
    )
    for result in answer["results"]:
        if "error" in result:
            yield from ("", f"{result['file']}: unreadable. {result['error']}")
        for number, page in enumerate(result["pages"], 1):
            yield from ("", f"{result['file']}, page {number}" + ("" if page["words"] else ": no handwriting"))
            lines: dict[int, list[str]] = {}
            for word in filter(lambda word: word["text"], page["words"]):
                lines.setdefault(word["line"], []).append(word["text"])
            yield from (f"  {' '.join(words)}" for words in lines.values())
            yield from [f"  Warning: {page['unread']}"] if page["unread"] else ()


def _hits(answer: JsonObject) -> Iterator[str]:
    for each in answer["unread"]:
        page = "" if each["page"] is None else f", page {each['page'] + 1}"
        yield f"Not searched: {each['file']}{page}. {each['cause']}"
    for result in answer["results"]:
        likely = sum(hit["score"] >= LIKELY_SCORE for hit in result["hits"])
        yield f"{result['text']}: {likely} likely, {len(result['hits']) - likely} doubtful"
        if result["hits"]:
            yield " score      x      y  width height  page  file"
        for hit in result["hits"]:
            box = "".join(f"{value:7}" for value in hit["box"])
            yield f"{hit['score']:6.2f}{box}{hit['page'] + 1:6}  {hit['file']}"
