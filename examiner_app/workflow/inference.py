"""Runs the model on a case's documents in parallel, and stores its output in the order of the documents."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

from examiner_app.case.errors import DamagedOutputError
from examiner_app.case.holdings import Holdings
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import ModelOutput
from examiner_app.engine.describe import describe
from examiner_app.engine.description import Description
from examiner_app.engine.model import Model
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.layout.elements import LAYOUT_VERSION, PageLayout
from examiner_app.layout.serialization import layouts_to_bytes
from examiner_app.provenance import description_key, layout_stage_key
from examiner_app.scans.page import Page, PageMemoryError, ScanError
from examiner_app.text import counted
from examiner_app.workflow.batch import worker_count, worker_pool
from examiner_app.workflow.describe import describe_scan
from examiner_app.workflow.processes import processes
from examiner_app.workflow.task import Task

_Stored = tuple[ModelOutput, bytes | None, bytes | None, str, bytes | None]


class InferenceQueue:
    """A context manager that runs the handwriting model on queued documents and stores its output.

    Leaving the `with` block waits for all queued documents. `expected` is the number of documents to come. Several
    documents are processed in parallel, and a single one is processed in the calling thread, using all cores.
    """

    def __init__(self, holdings: Holdings, model: Model, task: Task, expected: int) -> None:
        self._holdings, self._model, self._task, self._expected = holdings, model, task, expected
        self._pool: ThreadPoolExecutor | None = None
        self._waiting: deque[Future[_Stored]] = deque()
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        if self._expected > 1:
            self._pool = self._stack.enter_context(worker_pool())
            self._stack.callback(processes.close)  # this runs first, so that no thread is left waiting for a worker
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._stack:
            if kind is None:
                self.flush_queue()
            for future in self._waiting:  # keep what a cancelled job had finished
                if future.done() and not future.exception():
                    self._store(future.result())

    def flush_queue(self) -> None:
        """Wait until the output for every queued document is stored."""
        while self._waiting:
            self._store(self._waiting.popleft().result())

    def add(self, key: str, page: Page | None = None) -> None:
        """Queue the document with this id. `page` is its only page, if that has already been decoded."""
        contents = self._holdings.snapshot().contents
        # It may have been removed while the others were read.
        if key not in contents.documents or contents.documents[key].is_signature:
            return
        if self._pool is None:
            self._store(self._read(contents, key, page))
            return
        if page:
            processes.expect(self._expected, self._model.path)
        self._waiting.append(self._pool.submit(self._read, contents, key, page))
        while len(self._waiting) > worker_count() or (self._waiting and self._waiting[0].done()):
            self._store(self._waiting.popleft().result())

    def _store(self, found: _Stored) -> None:
        """Store the output unless the document was edited meanwhile, as the trail would then describe an old state."""
        document = self._holdings.snapshot().contents.documents.get(found[0].document)
        if document is None or document.revision == found[0].revision:
            self._holdings.case.store_model_output(*found)

    def _read(self, contents: Contents, key: str, page: Page | None) -> _Stored:
        document, name, model = contents.documents[key], contents.name(key), self._model
        blank = ModelOutput(
            document=key,
            revision=document.revision,
            model=model.sha256,
            layout_version=LAYOUT_VERSION,
            words=0,
            amount=0,
            method=description_key(),
            layout_method=layout_stage_key(),
        )
        try:
            found = self._describe(contents, blank, page)
        except PageMemoryError as error:  # this is not the document's fault, so it is not stored as its result
            raise ScanError(f"{name}: {error}") from error
        except ScanError as error:
            return blank.changed(error=str(error)), None, None, f"{name}: {error}", None
        profile = found.profile
        reading = blank.changed(
            words=len(found.words), amount=profile.amount if profile else 0, device=model.device.name
        )
        stored = profile.to_bytes() if profile else None, found.output_bytes()
        return reading, *stored, f"{name}: {counted(reading.words, 'word')}", layouts_to_bytes(found.pages)

    def _describe(self, contents: Contents, reading: ModelOutput, page: Page | None) -> Description:
        """Describe a document, reusing its layout if one is stored for the current revision."""
        key, checkpoint = reading.document, self._task.checkpoint
        if pages := self._stored_layout(reading):
            return describe(self._model, pages, checkpoint)
        latest = self._holdings.case.contents.latest_model_output(key)
        earlier = self._stored_layout(latest) if latest else ()
        if page and not earlier and not contents.documents[key].edits:
            checkpoint()
            return processes.description(self._model, page)
        return describe_document(self._holdings, contents, self._model, key, page, checkpoint, earlier)

    def _stored_layout(self, reading: ModelOutput) -> tuple[PageLayout, ...]:
        try:
            return self._holdings.layout(reading)
        except DamagedOutputError:
            return ()


def describe_document(
    holdings: Holdings,
    contents: Contents,
    model: Model,
    key: str,
    page: Page | None = None,
    checkpoint: Callable[[], None] = lambda: None,
    earlier: Sequence[PageLayout] = (),
) -> Description:
    """Run layout analysis and the handwriting model on a document's original file, with the examiner's edits.

    `key` is the document's id, and `page` is its only page if that has already been decoded.
    """
    document = contents.documents[key]
    scan = page or holdings.unmasked_pages(key, contents.exhibit_of(key).sha256, document.pages, MAX_DECODED_PIXELS)
    edits = {index: each.for_layout() for index, each in document.edits.items()}
    return describe_scan(model, scan, edits=edits, checkpoint=checkpoint, earlier=earlier)


def read_documents(holdings: Holdings, model: Model, documents: Sequence[str], task: Task) -> None:
    """Run the handwriting model on the documents with these ids, and store its output.

    A document is skipped if this model's output for its current revision is already stored.
    """
    waiting = [each for each in dict.fromkeys(documents) if holdings.model_output(each, model.sha256) is None]
    with InferenceQueue(holdings, model, task, len(waiting)) as reader:
        for done, key in enumerate(waiting):
            task.progress(done, len(waiting), holdings.snapshot().contents.name(key))
            reader.add(key)
