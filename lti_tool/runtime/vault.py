"""The tool's one secret, and what is derived from it."""

import hmac
import os
import secrets
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.fernet import Fernet, InvalidToken

from lti_tool.messages import N_, UserError
from lti_tool.settings import Settings


def secret_of(settings: Settings) -> str:
    return settings.secret or _stored_secret(settings.secret_file)


def _stored_secret(path: Path) -> str:
    """Made on first use. Linking a finished file means that processes which start together agree on one."""
    if not path.exists():
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


class Vault:
    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()
        # Whatever is stored was encrypted under this purpose, so its name cannot change.
        self._fernet = Fernet(urlsafe_b64encode(self.derive("sealing")))

    def derive(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")

    def encrypt(self, text: str) -> str:
        return self._fernet.encrypt(text.encode()).decode()

    def opens(self, encrypted: str) -> bool:
        try:
            self.decrypt(encrypted)
        except UserError:
            return False
        return True

    def decrypt(self, encrypted: str) -> str:
        try:
            return self._fernet.decrypt(encrypted).decode()
        except InvalidToken:
            raise UserError(
                N_("The database was made with another secret. Set GROUPGRADE_SECRET to the one it was made with.")
            ) from None
