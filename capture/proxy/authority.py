"""The certificate authority with which the proxy reads HTTPS. Each home has its own."""

import base64
import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from mitmproxy.certs import CertStore
from mitmproxy.options import CONF_BASENAME, KEY_SIZE


@dataclass(frozen=True)
class CertificateAuthority:
    folder: Path

    @classmethod
    def of(cls, home: Path) -> Self:
        folder = home / "proxy"
        if not folder.exists():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(dir=home) as draft:
                CertStore.create_store(Path(draft), CONF_BASENAME, KEY_SIZE, organization="trodden", cn="trodden")
                with suppress(OSError):  # Of two first starts, both use the authority that was finished first.
                    Path(draft).rename(folder)
        return cls(folder)

    @property
    def certificate(self) -> Path:
        return self.folder / f"{CONF_BASENAME}-ca-cert.pem"

    def chromium_arguments(self, proxy_url: str) -> list[str]:
        """What sends one Chromium through the proxy, localhost included, and makes that one alone trust it."""
        key = x509.load_pem_x509_certificate(self.certificate.read_bytes()).public_key()
        pin = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
        return [
            f"--proxy-server={proxy_url}",
            "--proxy-bypass-list=<-loopback>",
            f"--ignore-certificate-errors-spki-list={base64.b64encode(pin).decode()}",
        ]
