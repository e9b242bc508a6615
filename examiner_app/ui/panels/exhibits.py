"""The left of the window, with the questioned documents above and the known writers and their exemplars below."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter

from examiner_app.case.findings.signature_items import result_headline
from examiner_app.case.records import Document
from examiner_app.case.records.contents import COLLECTION_ID_SEPARATOR, is_collection_id
from examiner_app.case.records.results import RankingResult
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.results import Outcome
from examiner_app.evidence.wording import OUTCOME_TITLES
from examiner_app.text import counted
from examiner_app.ui.drops import DropZone
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.panels.rows import ListRow, RowList
from examiner_app.ui.session import Session
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import (
    STRETCH,
    IconButton,
    column,
    heading,
    label,
    make_panel,
    row,
    widget_with_layout,
)

WAITING, UNEXAMINED = "Waiting…", "Not examined"


class ExhibitsPanel(SessionPanel):
    """Lists the case's questioned documents and, separately, its known writers with their documents.

    Selecting a row opens that document or selects that writer.
    """

    picked = Signal()
    """Sent when the examiner changes the selection."""
    dropped_known_writers = Signal(list)
    """Sent with the paths that were dropped on the area for new writers."""

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session)
        self.questioned = RowList(thumbnails, "Questioned documents", "Drop questioned scans here.", drops=True)
        self.known = RowList(
            thumbnails, "Known writers", "Drop a folder with one sub-folder for each writer.", drops=True
        )
        self.known.drops_on_rows = True
        self.add_questioned = IconButton("plus", "Add questioned scans")
        self.add_known = IconButton("plus", "Add known writers")
        self._headings = heading(""), heading("")
        self._followed: str | None = None
        self._kept: tuple[object, list[ListRow]] = None, []
        self._picking, self._aliases = False, session.visible.aliases
        hint = label(
            "Drop a folder here to add writers. Drop scans on a writer to add exemplars.",
            "muted",
            wrap=True,
            size=0.88,
            centred=True,
        )
        self.enrol_zone = DropZone(column(hint, margins=(8, 7, 8, 7)), self.dropped_known_writers.emit)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        margins = (14, 5, 6, 3)
        questioned_head = row(self._headings[0], STRETCH, self.add_questioned, margins=margins)
        known_head = row(self._headings[1], STRETCH, self.add_known, margins=margins)
        split.addWidget(widget_with_layout(column(questioned_head, self.questioned)))
        split.addWidget(widget_with_layout(column(known_head, self.known, row(self.enrol_zone, margins=(8, 4, 8, 8)))))
        split.setSizes([300, 560])
        self._split, self._for_series = split, False
        make_panel(self, column(split))
        self.setMinimumWidth(200)
        for here, other in ((self.questioned, self.known), (self.known, self.questioned)):
            here.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            for signal in (here.itemSelectionChanged, here.itemClicked):
                signal.connect(lambda *_, here=here, other=other: self._pick(here, other))

    @property
    def selected(self) -> list[str]:
        """The ids of the selected writers, documents and collections."""
        return self.known.selected or self.questioned.selected

    def _pick(self, here: RowList, other: RowList) -> None:
        keys, session = here.selected, self.session
        if keys:
            other.select(None)
        self._picking = True  # The selection must stay, whichever page becomes the active one.
        if len(keys) == 1 and keys[0] in session.contents.documents:
            session.show_document(keys[0])
        elif len(keys) == 1 and keys[0] in session.contents.writers:
            session.look_at(chosen=keys[0])
        self._picking = False
        self.picked.emit()

    def refresh(self) -> None:
        """Update the rows, and move the selection to the active document if that has changed."""
        session = self.session
        if session.visible.aliases != self._aliases:  # An expanded or selected row would reveal a writer's new label.
            self._aliases = session.visible.aliases
            self.known.collapseAll()
            self.known.select(None)
        if self.inputs_changed((session.snapshot, session.questioned, session.jobs.busy, session.model)):
            self._list()
        front = session.front.document if session.front else None
        if not self._picking and (front != self._followed or not self.selected):
            self.questioned.select(front)
            self.known.select(front)
        self._followed = front

    def _list(self) -> None:
        session, contents = self.session, self.session.contents
        self._warnings: dict[str, list[str]] = {}
        for result in (contents.known, contents.series):
            for notice in result.warnings if result and not session.out_of_date(result) else ():
                for key in filter(None, (notice.writer, *notice.documents)):
                    self._warnings.setdefault(key, []).append(notice.message)
        self.questioned.set_rows([self._questioned(each) for each in contents.all_questioned])
        self.known.set_rows(self._writers())
        titles = ("QUESTIONED", len(contents.all_questioned)), ("KNOWN WRITERS", self.session.snapshot.known.writers)
        for each, (title, number) in zip(self._headings, titles, strict=True):
            each.setText(f"{title}  ·  {number}" if number else title)
        self.enrol_zone.setVisible(bool(self.known.rows))
        for_series = len(contents.questioned) > 5 and not self.known.rows
        if for_series != self._for_series:
            self._for_series = for_series
            self._split.setSizes([720, 140] if for_series else [300, 560])

    def _warning(self, key: str) -> str:
        return "\n".join(dict.fromkeys(self._warnings.get(key, ())))

    def _words(self, document: Document) -> str:
        if document.is_signature:
            return "Signature"
        reading = self.session.contents.model_output(document.id)
        if reading is None:
            return WAITING if self.session.jobs.busy else UNEXAMINED
        words = "Unreadable" if reading.error else counted(reading.words, "word") if reading.words else "No handwriting"
        return f"{len(document.pages)} pages · {words}" if len(document.pages) > 1 else words

    def _questioned(self, document: Document) -> ListRow:
        session, contents = self.session, self.session.contents
        key, detail, tone = document.id, self._words(document), "muted"
        result = (contents.signature_results if document.is_signature else contents.rankings).get(key)
        outcome = result.outcome if isinstance(result, RankingResult) else session.visible.outcomes.get(key)
        if document.is_signature or not contents.candidate_writers:
            outcome = None
        signed = result if isinstance(result, SignatureResult) else None
        if (signed and session.out_of_date(signed)) or (outcome and session.ranking_is_out_of_date(key)):
            detail, tone = f"{detail} · out of date", "muted" if session.jobs.busy else "caution"
        elif signed and signed.candidates:
            detail, tone = result_headline(contents, signed, signed.candidates[0])[0], "text"
        elif signed and signed.questioned is None:
            detail, tone = "No signature was found", "text"
        elif outcome == Outcome.LEAD and isinstance(result, RankingResult):
            detail, tone = f"Lead: {contents.name(result.candidates[0].writer, result)}", "accent"
        elif outcome:
            detail, tone = OUTCOME_TITLES[outcome], "text"
        in_hand = key == session.questioned
        return ListRow(key, session.name(key), detail, tone, (key,), warning=self._warning(key), in_hand=in_hand)

    def _writer(self, key: str) -> ListRow:
        session, contents = self.session, self.session.contents
        theirs = contents.exemplars[key]
        children = tuple(
            ListRow(
                each.id, session.name(each.id), self._words(each), pictures=(each.id,), warning=self._warning(each.id)
            )
            for each in contents.known_writing_of(key)
        )
        words = sum(reading.words for each in theirs if (reading := contents.model_output(each.id)))
        detail = f"{counted(len(theirs), 'exemplar')} · {counted(words, 'word')}" if theirs else "No exemplars yet"
        if signatures := len(contents.signatures[key]):
            detail = f"{counted(len(theirs), 'exemplar')} · " * bool(theirs) + counted(signatures, "signature")
        if key in contents.background_writers:
            detail = f"Background · {detail}"
        warning = self._warning(key) or next((each.warning for each in children if each.warning), "")
        return ListRow(key, session.name(key), detail, icon="writer", warning=warning, children=children)

    def _collection_rows(self) -> list[ListRow]:
        """Return the rows of the collections' writers. There may be thousands, so the rows are cached."""
        session, (drawn_from, rows) = self.session, self._kept
        warnings = {key: texts for key, texts in self._warnings.items() if is_collection_id(key)}
        readings = [key for key in session.case.contents.model_outputs if is_collection_id(key)]
        unread = any(child.detail in (WAITING, UNEXAMINED) for each in rows for child in each.children)
        if (
            sources := (session.snapshot.known, session.contents.writers.keys(), warnings, readings)
        ) != drawn_from or unread:
            self._kept = sources, [self._writer(key) for key in session.contents.writers if is_collection_id(key)]
        return self._kept[1]

    def _writers(self) -> list[ListRow]:
        session, contents = self.session, self.session.contents
        if session.visible.concealed:  # One flat list, because a collection's name says something of its writers.
            return [self._writer(key) for key in contents.writers]
        own = (key for key in (*contents.candidate_writers, *contents.background_writers) if not is_collection_id(key))
        rows = [self._writer(key) for key in own]
        for key, collection in contents.collections.items():
            theirs = tuple(
                each for each in self._collection_rows() if each.key.startswith(key + COLLECTION_ID_SEPARATOR)
            )
            cause = session.snapshot.unavailable.get(key, "") if session.holdings.is_current else ""
            detail = "This collection cannot be opened" if cause else f"Collection · {counted(len(theirs), 'writer')}"
            if large := session.snapshot.known.large.get(key):
                detail = f"{counted(large[1], 'writer')} · {len(theirs)} shortlisted"
            rows.append(ListRow(key, collection.name, detail, icon="collection", warning=cause, children=theirs))
        return rows
