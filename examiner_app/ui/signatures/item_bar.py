"""The bar with which the examiner confirms, corrects or dismisses a questioned signature, and says whose it is."""

from collections.abc import Callable

from examiner_app.actions import signatures
from examiner_app.case.findings.signature_items import is_confirmed, meant_for, signer_name
from examiner_app.case.records.signature_decisions import UNKNOWN_SIGNER
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.signatures.selection import current_signature, listed_signers
from examiner_app.ui.widgets import Banner, ChoiceBox, FlowLayout, button, column, label, labelled, widget_with_layout


class SignatureItemBar(SessionPanel):
    """Shows the examiner's decision on the current questioned signature, and the controls that change it."""

    def __init__(self, session: Session, attempt: Callable[..., object], correct: Callable[[], object]) -> None:
        """`correct` opens the page on which the outline is drawn."""
        super().__init__(session)
        self.status, self.signer = label(bold=True), ChoiceBox("Meant to be the signature of", min_characters=20)
        self.confirm = button("Confirm", lambda: attempt(signatures.confirm_signature), primary=True)
        self.correct = button("Correct Outline", correct)
        self.dismiss = button("Dismiss…", lambda: attempt(signatures.dismiss_signature))
        self.separate = button(
            "Separate Them", lambda: attempt(signatures.separate_signatures, session.questioned), primary=True
        )
        self.several = Banner("caution", "", self.separate)
        controls = self.status, labelled("Meant to be", self.signer), self.confirm, self.correct, self.dismiss
        self._controls = widget_with_layout(FlowLayout(*controls, margins=(12, 6, 12, 6), spacing=10))
        self.setLayout(column(self.several, self._controls))
        self.signer.activated.connect(lambda: attempt(signatures.name_signer, self.signer.currentData()))

    def refresh(self) -> None:
        """Show the decision, or offer to separate the signatures if the document has several."""
        session, contents, key = self.session, self.session.contents, current_signature(self.session)
        count = len(session.visible.signature_places(key)) if key else 0
        self.several.say(f"This document has {count} signatures or sets of initials." * (count > 1))
        self._controls.setVisible(key is not None and count < 2)
        if key is None:
            return
        confirmed, signer = is_confirmed(contents, key), meant_for(contents, key)
        self.status.setText("Confirmed" if confirmed else "Not confirmed")
        for each in (self.confirm, self.correct, self.dismiss, self.separate):
            each.setVisible(session.can_edit(key) and not (confirmed and each is self.confirm))
        self.signer.setEnabled(session.can_edit(key))
        people = sorted({*listed_signers(session), signer} - {"", UNKNOWN_SIGNER}, key=session.name)
        options = {each: signer_name(contents, each) for each in ("", *people, UNKNOWN_SIGNER)}
        if self.inputs_changed(options):
            self.signer.show_options(options, signer)
        self.signer.setCurrentIndex(self.signer.findData(signer))
