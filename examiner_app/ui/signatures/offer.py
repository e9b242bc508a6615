"""A banner that leads to the Signatures workspace when the page in front seems to hold a signature."""

from collections.abc import Callable

from examiner_app.actions import signatures
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.edits.signature_edits import may_be_signature
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.signature_sheet import signatures_in
from examiner_app.scans.page import ScanError
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, button, column
from examiner_app.workflow.task import Task

POSSIBLE_SIGNATURE = (
    "This document may be a signature. It is too short to compare as handwriting, so examine it as a signature."
)
IS_SIGNATURE = "This document is a signature, so it is not used when handwriting is compared."


class SignatureOffer(SessionPanel):
    """A notice that offers to examine a very short document as a signature.

    If the document is already marked as a signature, it offers to open the Signatures tab instead.
    """

    def __init__(self, session: Session, attempt: Callable[..., object]) -> None:
        super().__init__(session)
        self.accept = button(
            "Examine as a Signature", lambda: attempt(signatures.examine_short_documents), primary=True
        )
        self.go = button("Open Signatures", lambda: attempt(lambda context: context.go_to(WorkspaceId.SIGNATURES)))
        self.banner = Banner("note", "", self.accept, self.go)
        self.setLayout(column(self.banner))

    def refresh(self) -> None:
        """Look for a signature in the background if the document is short, and show the banner if there is one."""
        session, holdings, contents = self.session, self.session.holdings, self.session.contents
        document = contents.documents[session.front.document] if session.front else None
        short = document is not None and session.can_edit(document.id) and may_be_signature(contents, document)
        if not self.inputs_changed((document, short)):
            return
        session.jobs.forget(self)
        self.banner.say(IS_SIGNATURE if document and document.is_signature else "")
        self.accept.setVisible(short)
        self.go.setVisible(not short)

        def holds_one(task: Task) -> bool:
            try:
                return document is not None and bool(signatures_in(holdings, contents, document.id, task.checkpoint))
            except (CaseError, ScanError):  # the page view reports the error
                return False

        if short:
            session.jobs.look(self, holds_one, lambda found: self.banner.say(POSSIBLE_SIGNATURE if found else ""))
