"""Keys, signed reviews and reports, and a hand-over copy's audit trail, checked as the other side would check them."""

import getpass
import json
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs12

from examiner_app.case import edits, keys, review
from examiner_app.case.edits import figure_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.keys import Keyring, SigningKey
from examiner_app.case.records.changes import alter, change
from examiner_app.case.review import signing
from examiner_app.case.review.verification import CheckStatus, _check_trail_hash
from examiner_app.case.verify import verify
from examiner_app.cli.main import main
from examiner_app.report.pdf import write_pdf
from examiner_app.report.saving import save_hand_over_copy

pytestmark = pytest.mark.usefixtures("qapp")
RELEASED = Path(__file__).parents[1] / "released"
KEYS = {name: SigningKey.create(name) for name in ("First", "Second")}


@pytest.fixture
def case(tmp_path):
    """A reviewed case of format 2, which both examiners have since signed with their keys."""
    with Case.open(shutil.copyfile(RELEASED / "format-2.examiner", tmp_path / "case.examiner")) as case:
        for name, key in KEYS.items():
            case.apply(signing.sign(case.contents, name, "We discussed it.", key))
        yield case


@pytest.fixture(scope="module")
def _handed_over(qapp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handed-over")
    with Case.open(shutil.copyfile(RELEASED / "format-2.examiner", folder / "case.examiner")) as case:
        case.apply(edits.remove(case.contents, [case.contents.writer_named("B").id], "Another person's file."))
        for name, key in KEYS.items():
            case.apply(signing.sign(case.contents, name, "We discussed it.", key))
        write_pdf(case, folder / "report.pdf", issue="Corrected", key=KEYS["First"])
        save_hand_over_copy(case, folder / "copy.examiner")
    return folder


@pytest.fixture
def folder(_handed_over, tmp_path):
    return shutil.copytree(_handed_over, tmp_path / "received")


def unsigned(case):
    return signing.unsigned_examiners(case.contents, review.latest_review(case.contents))


def authority_key(path, name, days=30):
    """Write an RSA key whose certificate an authority issued, as a laboratory would receive it."""
    key, issuer = (rsa.generate_private_key(65537, 2048) for _ in range(2))
    subject, authority = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, "An Authority"))
    start = datetime.now(UTC) - timedelta(days=10)
    certificate = x509.CertificateBuilder(authority, subject, key.public_key(), 7, start, start + timedelta(days))
    locked = serialization.BestAvailableEncryption(b"pin")
    path.write_bytes(
        pkcs12.serialize_key_and_certificates(b"", key, certificate.sign(issuer, hashes.SHA256()), [], locked)
    )
    return path


def test_a_key_is_stored_locked_and_opens_only_with_its_passphrase(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "KEY_DERIVATION_ROUNDS", 1000)
    ring, key = Keyring(tmp_path / "keys"), SigningKey.create("Жукова <b>")
    with pytest.raises(CaseError, match="at least 8"):
        ring.add(key, "short")
    ring.add(key, "длинный пароль")
    ((fingerprint, certificate),) = ring.certificates().items()
    secret = key.private_key.private_numbers().private_value.to_bytes(32)
    assert certificate.holder == "Жукова <b>" and not any(secret in each.read_bytes() for each in ring.folder.iterdir())
    assert certificate.has_signed("this", signature := ring.unlock(fingerprint, "длинный пароль").sign("this"))
    assert not certificate.has_signed("that", signature)
    with pytest.raises(CaseError, match="passphrase is wrong"):
        ring.unlock(fingerprint, "another one")


def test_an_imported_key_signs_a_review_and_a_report_unless_it_has_expired(case, tmp_path, capsys):
    with pytest.raises(CaseError, match="cannot be used today"):
        SigningKey.load(authority_key(tmp_path / "old.p12", "Dr FIRST", days=5), "pin")
    key = SigningKey.load(authority_key(tmp_path / "new.p12", "Dr FIRST"), "pin")
    case.apply(signing.sign(case.contents, "First", "Again.", key))
    write_pdf(case, tmp_path / "r.pdf", issue="Again", key=key)
    assert not unsigned(case) and main(["verify", str(tmp_path / "r.pdf")]) == 0
    assert "by Dr FIRST, with a certificate naming An Authority as its issuer" in capsys.readouterr().out


def test_one_person_cannot_sign_as_both(case, tmp_path):
    for key, refusal in ((KEYS["First"], "cannot sign as both"), (SigningKey.create("First"), "belongs to First")):
        with pytest.raises(CaseError, match=refusal):
            signing.sign(case.contents, "Second", "Agreed.", key)
    with pytest.raises(CaseError, match="a key is needed"):
        signing.sign(case.contents, "Second", "Agreed.")
    with pytest.raises(CaseError, match="belongs to Second"):
        write_pdf(case, tmp_path / "r.pdf", issue="Again", key=KEYS["Second"])


def test_a_signature_that_is_moved_or_reworded_is_invalid_even_with_a_sound_trail(case, capsys):
    finished = review.latest_review(case.contents)
    *earlier, first, second = finished.signings
    forged = first.changed(remarks="I never doubted it."), first.changed(examiner=second.examiner)
    case.apply(change("Sign review", "", alter(finished, signings=(*earlier, *forged))))
    assert unsigned(case) == ["First", "Second"] and not verify(case.path).problems
    assert main(["verify", str(case.path)]) == 1 and capsys.readouterr().out.count("is not valid") == 2


@pytest.mark.parametrize(
    "edit",
    [
        lambda c: edits.rename_writer(c, c.writer_named("A").id, "Someone else"),
        lambda c: edits.describe_exhibit(c, c.questioned[0].id, name="", style=c.questioned[0].style, number="Q9"),
        lambda c: edits.set_details(c, reference="Another case"),
        lambda c: edits.set_details(c, grades=["Yes", "Perhaps", "No"]),
        lambda c: edits.set_details(c, different_writer="A relative wrote it."),
        lambda c: figure_edits.describe_figure(c, next(iter(c.figures)), caption="The opposite"),
        lambda c: opinions.write(c, c.questioned[0].id, [c.writer_named("A").id], limitations="None at all."),
    ],
)
def test_a_signature_covers_everything_that_the_opinion_means(case, edit):
    assert not unsigned(case)
    case.apply(made := edit(case.contents))
    assert unsigned(case) == ["First", "Second"]
    case.apply(made.undone())
    assert not unsigned(case)


def test_the_recipient_checks_the_copy_against_the_report_offline(folder, capsys, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("The network was used."))
    assert main(["verify", str(folder / "copy.examiner"), "--report", str(folder / "report.pdf"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    valid = [each for each in found["signatures"] if each["status"] == "valid"]
    assert found["intact"] and found["hand_over_copy"] and "opinions" not in found["restated"]
    assert {each["fingerprint"] for each in valid} == {"", *(each.certificate.fingerprint for each in KEYS.values())}
    assert sum("covers the case as it is now" in each["message"] for each in valid) == 2
    assert "The report matches this case's audit trail up to entry" in valid[-1]["message"]
    data = (folder / "copy.examiner").read_bytes()
    assert b"lab-account" not in data and f"({getpass.getuser()})".encode() not in data


@pytest.mark.skipif(not shutil.which("pdfsig"), reason="needs Poppler's pdfsig")
def test_an_ordinary_pdf_reader_accepts_the_signature(folder):
    said = subprocess.run(["pdfsig", "-nocert", folder / "report.pdf"], capture_output=True, text=True).stdout
    assert "Signature is Valid" in said and "Total document signed" in said and "Common Name: First" in said


@pytest.mark.parametrize(
    "alter", [lambda pdf: pdf + b"\n% more\n", lambda pdf: pdf.replace(b"595", b"594", 1), lambda pdf: pdf[:999]]
)
def test_a_changed_report_does_not_verify(folder, alter):
    (report := folder / "report.pdf").write_bytes(alter(report.read_bytes()))
    assert (
        main(["verify", str(report)]) == main(["verify", str(folder / "copy.examiner"), "--report", str(report)]) == 1
    )


def test_a_report_of_another_case_does_not_verify(folder, case):
    assert main(["verify", str(case.path), "--report", str(folder / "report.pdf")]) == 1


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit SET summary = 'Nothing' WHERE action = 'Sign review'",
        "UPDATE audit SET summary = 'Nothing' WHERE action = 'Create case'",
        "UPDATE audit SET time = '2001-01-01T00:00:00+00:00' WHERE number = 3",
        "UPDATE audit SET action = 'Add writer' WHERE action = 'Remove writer'",
        "UPDATE audit SET actor = 'Third (account withheld)' WHERE action = 'Remove writer'",
        "UPDATE audit SET detail = replace(detail, 'Another person', 'A blank') WHERE action = 'Remove writer'",
        "UPDATE audit SET detail = '{}' WHERE action = 'Remove writer'",
        "DELETE FROM audit WHERE action = 'Remove writer'",
        "DELETE FROM records WHERE kind = 'removals'",
        "UPDATE seals SET seal = replace(seal, '{\"salts', '{\"legacy\": true, \"salts')",
    ],
)
def test_any_change_to_the_disclosed_trail_is_noticed(folder, statement):
    with closing(sqlite3.connect(path := folder / "copy.examiner")) as connection, connection:
        triggers = connection.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'").fetchall()
        connection.executescript(";".join(f"DROP TRIGGER {name}" for name, _ in triggers))
        assert connection.execute(statement).rowcount
        connection.executescript(";".join(sql for _, sql in triggers))
    assert verify(path).problems


def test_parts_cannot_be_withheld_in_the_full_case(case):
    hidden = case.trail()[-1].disclosing({e for e in case.trail()[-1].parts() if e != "summary"})
    case.close()
    with closing(sqlite3.connect(case.path)) as connection, connection:
        connection.execute("UPDATE seals SET seal = ? WHERE number = ?", (hidden.seal, hidden.number))
    assert [each for each in verify(case.path).problems if "Parts of the audit trail are missing" in each]


def test_a_report_that_states_no_hash_to_the_program_is_to_be_compared_by_eye():
    check = _check_trail_hash("The report", "", [])
    assert check.status is CheckStatus.UNPROVEN
    assert check.message.endswith("Compare the hash that is printed in it with the hash in the audit trail.")
