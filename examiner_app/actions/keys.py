"""The actions that make, import and list examiners' signing keys, and the fields with which a form asks for one."""

from examiner_app.actions.action import Action
from examiner_app.actions.context import Context
from examiner_app.actions.forms import ChoiceField, Form, FormField, FormValues, PassphraseField, TableField, TextField
from examiner_app.case.errors import CaseError
from examiner_app.case.keys import MIN_PASSPHRASE_LENGTH, Keyring, SigningKey
from examiner_app.text import in_groups

KEY_FILES = "PKCS#12 keys (*.p12 *.pfx);;All files (*)"
ON_PAPER = ""


def _keyring(context: Context) -> Keyring:
    return Keyring(context.preferences.keys_folder)


def key_fields(context: Context, signer: str) -> dict[str, FormField]:
    """Return the form fields that ask whether `signer` signs on paper or with a digital key.

    A key in the signer's name is preselected. `chosen_key` reads the values of the fields.
    """
    certificates = _keyring(context).certificates()
    options = {key: f"Digitally, with the key of {each.holder} ({key[:8]})" for key, each in certificates.items()}
    best = max(certificates, key=lambda key: certificates[key].name_agreement(signer), default=ON_PAPER)
    usual = best if best and certificates[best].name_agreement(signer) else ON_PAPER
    how: dict[str, FormField] = {"key": ChoiceField("Signature", options | {ON_PAPER: "By hand, on paper"}, usual)}
    return how | {"passphrase": PassphraseField("Passphrase of the key")} if certificates else how


def chosen_key(context: Context, values: FormValues) -> SigningKey | None:
    """Unlock and return the signing key that was chosen in a form, or return None if the user will sign on paper.

    `values` holds what was entered in the fields that `key_fields` returns.
    """
    return _keyring(context).unlock(values["key"], values["passphrase"]) if values["key"] else None


def _new_passphrase_fields() -> dict[str, FormField]:
    return {"new": PassphraseField("New passphrase"), "again": PassphraseField("New passphrase again")}


def _store(context: Context, key: SigningKey, values: FormValues) -> None:
    if values["new"] != values["again"]:
        raise CaseError("The two new passphrases are not the same.")
    _keyring(context).add(key, values["new"])


_PASSPHRASE_NOTE = (
    f"The signing key is kept on this computer, encrypted with a passphrase of at least {MIN_PASSPHRASE_LENGTH} "
    "characters. Anyone who has both can sign in your name. A forgotten passphrase cannot be recovered."
)


def create_key(context: Context) -> None:
    """Ask for a name and a passphrase, and make a new signing key."""
    name = str(context.preferences.default_details().get("examiner", ""))
    form = Form(
        "Make a signing key",
        {"name": TextField("Your name", name), **_new_passphrase_fields()},
        "Make the Key",
        _PASSPHRASE_NOTE,
    )
    if context.dialogs.show_form(form, lambda values: _store(context, SigningKey.create(values["name"]), values)):
        list_keys(context)


def import_key(context: Context) -> None:
    """Ask for a PKCS#12 file, and keep its key behind a new passphrase."""
    for path in context.dialogs.choose_files("Import a signing key", KEY_FILES, several=False):
        fields = {"old": PassphraseField("Passphrase of the file"), **_new_passphrase_fields()}
        form = Form("Import a signing key", fields, "Import", _PASSPHRASE_NOTE)
        if context.dialogs.show_form(form, lambda v, path=path: _store(context, SigningKey.load(path, v["old"]), v)):  # type: ignore[misc]
            list_keys(context)


def list_keys(context: Context) -> None:
    """Show the keys on this computer, with the fingerprints that their holders should publish."""
    rows = [
        [
            each.holder,
            f"{each.origin.capitalize()}, valid until {each.x509.not_valid_after_utc:%Y-%m-%d}",
            in_groups(key),
        ]
        for key, each in _keyring(context).certificates().items()
    ]
    note = (
        "Your key's fingerprint is the code that identifies it. Give it to your recipients separately from your "
        "reports, for example in the laboratory's register. They can then confirm that a digital signature is "
        "yours."
    )
    table = TableField("Keys", ["Holder", "Certificate", "Fingerprint (SHA-256)"], rows)
    context.dialogs.show_form(Form("Signing keys", {"keys": table}, "Close", note))


ACTIONS = {
    "create-key": Action("&Make a Key…", create_key),
    "import-key": Action("&Import a Key…", import_key),
    "list-keys": Action("&Show the Keys…", list_keys),
}
