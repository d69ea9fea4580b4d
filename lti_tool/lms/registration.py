"""What the tool and a platform know about each other."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from lti_tool.lms.errors import LmsError
from lti_tool.messages import N_, UserError

_ADDRESS = re.compile(r"(https://[a-z\d.-]+|http://(localhost|127(\.\d+){3}))(:\d+)?(/\S*)?", re.IGNORECASE)


def origin(url: str) -> str:
    parts = urlsplit(url)
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def check_address(url: str) -> None:
    """Tokens and grades travel to a platform's addresses, so plain HTTP is only for trying things on one machine."""
    if not _ADDRESS.fullmatch(url):
        raise UserError(N_("“%(url)s” is not an https address."), url=url)


@dataclass(frozen=True)
class Registration:
    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    jwks_url: str
    sites: tuple[str, ...]
    deployment_ids: tuple[str, ...]

    @property
    def origins(self) -> set[str]:
        return {origin(url) for url in (self.auth_url, self.token_url, self.jwks_url, *self.sites)}

    def check_own(self, url: str) -> None:
        """The tool sends nothing to an address that is not the platform's own."""
        if origin(url) not in self.origins:
            raise LmsError(
                N_("The LMS gave an address at %(site)s, which is not registered as one of its sites."),
                site=origin(url),
            )


@dataclass(frozen=True)
class SigningKey:
    kid: str
    private_pem: str = field(repr=False)
