"""The left of the window: questioned documents above, known writers and their exemplars below."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter

from examiner_app.case.blind import is_concealed
from examiner_app.case.contents import is_borrowed
from examiner_app.case.holdings import SEPARATOR
from examiner_app.case.records import Document
from examiner_app.case.scale import verbal_scale
from examiner_app.evidence.results import Outcome
from examiner_app.signatures.wording import headline
from examiner_app.text import counted
from examiner_app.ui.drops import DropZone
from examiner_app.ui.panel import Panel
from examiner_app.ui.panels.outcome import TITLES
from examiner_app.ui.panels.rows import Row, RowList
from examiner_app.ui.session import Session
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import STRETCH, IconButton, column, heading, holding, label, on_panel, row

WAITING, UNEXAMINED = "Waiting…", "Not examined"


class Exhibits(Panel):
    picked = Signal()
    dropped_to_enrol = Signal(list)

    def __init__(self, session: Session, thumbnails: Thumbnails) -> None:
        super().__init__(session)
        self.questioned = RowList(thumbnails, "Questioned documents", "Drop questioned scans here.", drops=True)
        self.known = RowList(
            thumbnails, "Known writers", "Drop a folder with one sub-folder for each writer.", drops=True
        )
        self.known.aims_at_rows = True
        self.add_questioned = IconButton("plus", "Add questioned scans")
        self.add_known = IconButton("plus", "Add known writers")
        self._headings = heading(""), heading("")
        self._followed: str | None = None
        self._kept: tuple[object, list[Row]] = None, []
        self._picking, self._aliases = False, session.aliases
        hint = label("Drop a folder here for new writers, or scans on a writer.", "muted", wrap=True, size=0.88)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.enrol_zone = DropZone(column(hint, margins=(8, 7, 8, 7)), self.dropped_to_enrol.emit)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        margins = (14, 5, 6, 3)
        split.addWidget(
            holding(column(row(self._headings[0], STRETCH, self.add_questioned, margins=margins), self.questioned))
        )
        zone = row(self.enrol_zone, margins=(8, 4, 8, 8))
        split.addWidget(
            holding(column(row(self._headings[1], STRETCH, self.add_known, margins=margins), self.known, zone))
        )
        split.setSizes([300, 560])
        self._split, self._for_series = split, False
        self.setLayout(column(split))
        self.setMinimumWidth(200)
        on_panel(self)
        for each in (self.questioned, self.known):
            each.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.questioned.itemSelectionChanged.connect(lambda: self._pick(self.questioned, self.known))
        self.known.itemSelectionChanged.connect(lambda: self._pick(self.known, self.questioned))
        self.questioned.itemClicked.connect(lambda: self._pick(self.questioned, self.known))
        self.known.itemClicked.connect(lambda: self._pick(self.known, self.questioned))

    @property
    def selected(self) -> list[str]:
        """Writers, documents and collections."""
        return self.known.selected or self.questioned.selected

    def _pick(self, here: RowList, other: RowList) -> None:
        keys, session = here.selected, self.session
        if keys:
            other.select(None)
        self._picking = True  # the selection then stays, whichever page comes to the front
        if len(keys) == 1 and keys[0] in session.contents.documents:
            session.show_document(keys[0])
        elif len(keys) == 1 and keys[0] in session.contents.writers:
            session.look_at(chosen=keys[0])
        self._picking = False
        self.picked.emit()

    def refresh(self) -> None:
        session = self.session
        if session.aliases != self._aliases:  # an open or selected row would give a writer's new label away
            self._aliases = session.aliases
            self.known.collapseAll()
            self.known.select(None)
        if self.is_new((session.snapshot, session.questioned, session.jobs.busy, session.model)):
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
            for notice in (
                result.warnings if result and not session.concealed and not session.out_of_date(result) else ()
            ):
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
        reading = self.session.contents.reading(document.id)
        if reading is None:
            return WAITING if self.session.jobs.busy else UNEXAMINED
        words = "Unreadable" if reading.error else counted(reading.words, "word") if reading.words else "No handwriting"
        return f"{len(document.pages)} pages · {words}" if len(document.pages) > 1 else words

    def _questioned(self, document: Document) -> Row:
        session, contents = self.session, self.session.contents
        result, detail, tone = contents.rankings.get(document.id), self._words(document), "muted"
        if (
            result
            and contents.candidate_writers
            and not document.is_signature
            and not is_concealed(contents, document.id)
        ):
            if session.out_of_date(result):
                detail, tone = f"{detail} · out of date", "muted" if session.jobs.busy else "caution"
            elif result.outcome == Outcome.LEAD and not session.concealed:
                detail, tone = f"Lead: {contents.name(result.candidates[0].writer, result)}", "accent"
            else:
                detail, tone = TITLES[result.outcome], "text"
        signed = contents.signature_results.get(document.id) if document.is_signature else None
        if signed and not session.concealed and not is_concealed(contents, document.id):
            if session.out_of_date(signed):
                detail, tone = f"{detail} · out of date", "muted" if session.jobs.busy else "caution"
            elif signed.candidates:
                detail, tone = (
                    headline(signed.candidates[0], bool(signed.copies), verbal_scale(contents.details))[0],
                    "text",
                )
            elif signed.questioned is None:
                detail, tone = "No signature was found", "text"
        key = document.id
        in_hand = key == session.questioned
        return Row(key, session.name(key), detail, tone, (key,), warning=self._warning(key), in_hand=in_hand)

    def _writer(self, key: str) -> Row:
        session, contents = self.session, self.session.contents
        theirs = contents.exemplars[key]
        children = tuple(
            Row(each.id, session.name(each.id), self._words(each), pictures=(each.id,), warning=self._warning(each.id))
            for each in contents.known_of(key)
        )
        words = sum(reading.words for each in theirs if (reading := contents.reading(each.id)))
        detail = f"{counted(len(theirs), 'exemplar')} · {counted(words, 'word')}" if theirs else "No exemplars yet"
        if signatures := len(contents.signatures[key]):
            detail = f"{counted(len(theirs), 'exemplar')} · " * bool(theirs) + counted(signatures, "signature")
        if key in contents.background_writers:
            detail = f"Background · {detail}"
        warning = self._warning(key) or next((each.warning for each in children if each.warning), "")
        return Row(key, session.name(key), detail, icon="writer", warning=warning, children=children)

    def _borrowed(self) -> list[Row]:
        """The collections' writers. They may be thousands, so their rows are kept while nothing about them changes."""
        session, (drawn_from, rows) = self.session, self._kept
        warnings = {key: texts for key, texts in self._warnings.items() if is_borrowed(key)}
        readings = [key for key in session.case.contents.readings if is_borrowed(key)]
        unread = any(child.detail in (WAITING, UNEXAMINED) for each in rows for child in each.children)
        if (
            sources := (session.snapshot.known, session.contents.writers.keys(), warnings, readings)
        ) != drawn_from or unread:
            self._kept = sources, [self._writer(key) for key in session.contents.writers if is_borrowed(key)]
        return self._kept[1]

    def _writers(self) -> list[Row]:
        session, contents = self.session, self.session.contents
        if session.concealed:
            return [self._writer(key) for key in session.aliases]
        own = (key for key in (*contents.candidate_writers, *contents.background_writers) if not is_borrowed(key))
        rows = [self._writer(key) for key in own]
        for key, collection in contents.collections.items():
            theirs = tuple(each for each in self._borrowed() if each.key.startswith(key + SEPARATOR))
            cause = session.snapshot.unavailable.get(key, "") if session.holdings.is_current else ""
            detail = "Cannot be opened" if cause else f"Collection · {counted(len(theirs), 'writer')}"
            if large := session.snapshot.known.large.get(key):
                detail = f"{counted(large[1], 'writer')} · {len(theirs)} shortlisted"
            rows.append(Row(key, collection.name, detail, icon="collection", warning=cause, children=theirs))
        return rows
