"""Who may ask for a translation."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import request
from werkzeug.exceptions import Forbidden

from hf_bantu.errors import SettingsError
from hf_bantu.serving.fields import sent

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Access:
    """By default: whoever is on this machine."""

    key: str | None = None
    public: bool = False

    @classmethod
    def choose(cls, host: str, key: str | None, *, public: bool) -> "Access":
        """Off the loopback there is always a key, unless the owner says otherwise."""
        if key is not None and public:
            raise SettingsError("--public asks for no key. Leave it out, or --key and HF_BANTU_KEY.")
        if key is not None and not key.strip():
            raise SettingsError("The key is empty. Give --key some text, or --public to ask for none.")
        if key is None and not public and host not in LOOPBACK:
            key = secrets.token_urlsafe(18)
        return cls(key, public)

    @property
    def is_local(self) -> bool:
        return self.key is None and not self.public

    def check(self) -> None:
        if self.is_local and _is_another_site_s_form():
            raise Forbidden("Another site's page may not use this server, unless its owner gives it a key.")
        if self.key is None:
            return
        given = sent().get("api_key") or (request.authorization and request.authorization.token)
        if not given:
            raise Forbidden("This server needs a key. Ask its owner for it, and send it as api_key.")
        if not secrets.compare_digest(str(given).encode(errors="replace"), self.key.encode(errors="replace")):
            raise Forbidden("Invalid API key. Ask the server's owner for the right one.")


LOCAL = Access()


def _is_another_site_s_form() -> bool:
    """A browser sends any page's form here unasked. For JSON it asks first, and gets no leave."""
    origin = request.origin or ""
    if request.is_json or request.headers.get("Sec-Fetch-Site") == "same-origin":
        return False
    return origin == "null" or (origin.startswith("http") and urlsplit(origin).netloc != request.host)
