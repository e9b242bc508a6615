"""Examiners' signing keys, which are kept as PKCS#12 files behind a passphrase, and the signatures that they make."""

import base64
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.oid import NameOID

from examiner_app.atomic_files import atomic_replace
from examiner_app.case.errors import CaseError
from examiner_app.case.store.storage import as_case_errors

MIN_PASSPHRASE_LENGTH = 8
MIN_RSA_BITS = 2048
KEY_DERIVATION_ROUNDS = 600_000
"""The number of PBKDF2 rounds that each guess at a passphrase costs."""
CERTIFICATE_LIFETIME = timedelta(days=3653)
MAX_KEY_FILE_BYTES = 1 << 20
MAX_NAME_BYTES = 64
"""The longest name that X.509 allows in a certificate."""


def _scheme(key: object) -> tuple[Any, ...]:
    """Return the arguments that select SHA-256 signatures for an RSA or elliptic-curve key."""
    is_rsa = isinstance(key, rsa.RSAPrivateKey | rsa.RSAPublicKey)
    return (padding.PKCS1v15(), hashes.SHA256()) if is_rsa else (ec.ECDSA(hashes.SHA256()),)


def _name_words(name: str) -> set[str]:
    letters = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return set(re.findall(r"\w+", letters.casefold()))


@dataclass(frozen=True)
class Certificate:
    """The public half of an examiner's key, with their name."""

    x509: x509.Certificate

    @classmethod
    def from_pem(cls, text: str) -> Self:
        """Read a certificate from its stored text. Raises ValueError if that is not a certificate."""
        return cls(x509.load_pem_x509_certificate(text.encode()))

    @property
    def pem(self) -> str:
        """The text in which the certificate is stored."""
        return self.x509.public_bytes(serialization.Encoding.PEM).decode()

    @property
    def holder(self) -> str:
        """The name of the person to whom the certificate was issued."""
        return _common_name(self.x509.subject)

    @property
    def fingerprint(self) -> str:
        """The certificate's SHA-256 in hexadecimal, by which anyone can confirm with its holder that it is theirs."""
        return self.x509.fingerprint(hashes.SHA256()).hex()

    @property
    def origin(self) -> str:
        """A phrase that says who issued the certificate, according to the certificate itself."""
        is_own = self.x509.issuer == self.x509.subject
        return "made by its holder" if is_own else f"naming {_common_name(self.x509.issuer)} as its issuer"

    def name_agreement(self, name: str) -> int:
        """Return how many words a name shares with the holder's name, whatever their order, case or accents."""
        return len(_name_words(self.holder) & _name_words(name))

    def has_same_key(self, other: "Certificate") -> bool:
        """Return whether two certificates are for one and the same key."""
        return self.x509.public_key() == other.x509.public_key()

    def has_signed(self, statement: str, signature: str) -> bool:
        """Return whether `signature`, in base64, was made for exactly this statement with this certificate's key."""
        with suppress(InvalidSignature, ValueError, UnsupportedAlgorithm):
            if isinstance(key := self.x509.public_key(), rsa.RSAPublicKey | ec.EllipticCurvePublicKey):
                key.verify(base64.b64decode(signature), statement.encode(), *_scheme(key))
                return True
        return False


def _common_name(name: x509.Name) -> str:
    return next((str(each.value) for each in name.get_attributes_for_oid(NameOID.COMMON_NAME)), name.rfc4514_string())


@dataclass(frozen=True)
class SigningKey:
    """An unlocked private key with its certificate. It exists only in memory."""

    private_key: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey
    certificate: Certificate
    chain: tuple[x509.Certificate, ...] = ()
    """The certificates of the authorities that issued it, if any."""

    @classmethod
    def create(cls, name: str) -> Self:
        """Make a new P-256 key for a person, with a certificate that the key itself signs."""
        if not 0 < len(name.strip().encode()) <= MAX_NAME_BYTES:
            raise CaseError(
                f"A signing key needs the examiner's name. The name may have at most {MAX_NAME_BYTES} Latin letters, "
                "or fewer in other scripts."
            )
        key, made = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - timedelta(days=1)
        subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name.strip())])
        builder = x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), made, made + CERTIFICATE_LIFETIME
        )
        signing_only = x509.KeyUsage(True, True, *[False] * 7)
        return cls(key, Certificate(builder.add_extension(signing_only, critical=True).sign(key, hashes.SHA256())))

    @classmethod
    def load(cls, path: Path, passphrase: str) -> Self:
        """Unlock a PKCS#12 file. Raises CaseError if the passphrase is wrong, or the file cannot be used to sign."""
        try:
            with path.open("rb") as file:
                key, certificate, chain = pkcs12.load_key_and_certificates(
                    file.read(MAX_KEY_FILE_BYTES), passphrase.encode() or None
                )
        except OSError as error:
            raise CaseError(f"The key file cannot be read: {error.strerror}.") from error
        except (ValueError, UnsupportedAlgorithm) as error:
            raise CaseError("The passphrase is wrong, or the file is not a PKCS#12 key (.p12 or .pfx).") from error
        is_strong_rsa = isinstance(key, rsa.RSAPrivateKey) and key.key_size >= MIN_RSA_BITS
        if not certificate or not (is_strong_rsa or isinstance(key, ec.EllipticCurvePrivateKey)):
            raise CaseError(
                "This kind of signing key cannot be used. Ask its issuer for a file with a certificate and either an "
                f"elliptic-curve key or an RSA key of {MIN_RSA_BITS} bits or more."
            )
        if not certificate.not_valid_before_utc <= datetime.now(UTC) <= certificate.not_valid_after_utc:
            dates = f"{certificate.not_valid_before_utc:%Y-%m-%d} to {certificate.not_valid_after_utc:%Y-%m-%d}"
            raise CaseError(f"This key cannot be used today. Its certificate is valid from {dates}.")
        return cls(key, Certificate(certificate), tuple(chain))  # type: ignore[arg-type]

    def to_pkcs12(self, encryption: serialization.KeySerializationEncryption) -> bytes:
        """Return the key and its certificates as the bytes of a PKCS#12 file."""
        return pkcs12.serialize_key_and_certificates(
            None, self.private_key, self.certificate.x509, self.chain, encryption
        )

    def sign(self, statement: str) -> str:
        """Return the signature of a statement, in base64."""
        return base64.b64encode(self.private_key.sign(statement.encode(), *_scheme(self.private_key))).decode()


@dataclass(frozen=True)
class Keyring:
    """A folder of locked keys. Each has a `.p12` file and a readable `.pem` certificate, named by its fingerprint."""

    folder: Path

    def certificates(self) -> dict[str, Certificate]:
        """Return the certificate of each key, by its fingerprint."""
        found = {}
        for path in sorted(self.folder.glob("*.pem")):
            with suppress(OSError, ValueError):  # A damaged file must not hide the other keys.
                found[path.stem] = Certificate.from_pem(path.read_text("ascii"))
        return found

    def add(self, key: SigningKey, passphrase: str) -> None:
        """Store a key, encrypted with a passphrase. Raises CaseError if the passphrase is too short."""
        if len(passphrase) < MIN_PASSPHRASE_LENGTH:
            raise CaseError(f"The passphrase must have at least {MIN_PASSPHRASE_LENGTH} characters.")
        encryption = serialization.PrivateFormat.PKCS12.encryption_builder().kdf_rounds(KEY_DERIVATION_ROUNDS)
        encryption = encryption.key_cert_algorithm(pkcs12.PBES.PBESv2SHA256AndAES256CBC).hmac_hash(hashes.SHA256())
        files = {".p12": key.to_pkcs12(encryption.build(passphrase.encode())), ".pem": key.certificate.pem.encode()}
        with as_case_errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for suffix, data in files.items():
                with atomic_replace(self.folder / f"{key.certificate.fingerprint}{suffix}", 0o600) as partial:
                    partial.write_bytes(data)

    def unlock(self, fingerprint: str, passphrase: str) -> SigningKey:
        """Return the key whose certificate has this fingerprint. Raises CaseError if the passphrase is wrong."""
        return SigningKey.load(self.folder / f"{fingerprint}.p12", passphrase)
