"""Downloads whose checksums are known beforehand."""

import hashlib
from pathlib import Path
from urllib.parse import urlsplit

from hf_bantu.corpus.sources.remote import cache_folder, download, status_of
from hf_bantu.errors import DataError


class Unavailable(DataError):
    """The file is gone, has changed, or cannot be reached."""


class CheckedFiles:
    def __init__(self) -> None:
        self._unreachable: dict[str, str] = {}  # by host, since every try waits through its retries

    def get(self, url: str, sha256: str) -> Path:
        """The cached file. It is checked each time, and a damaged copy is fetched again."""
        path = cache_folder() / "open" / sha256 / url.rpartition("/")[2]
        if not _matches(path, sha256):
            self._download(url, path)
            if not _matches(path, sha256):
                path.unlink()
                raise Unavailable(f"{url} does not match its checksum, so it is not read.")
        return path

    def _download(self, url: str, path: Path) -> None:
        from huggingface_hub.errors import HTTPError

        if (host := urlsplit(url).netloc) in self._unreachable:
            raise Unavailable(self._unreachable[host])
        try:
            download(url, path)
        except (OSError, HTTPError) as error:
            if status := status_of(error):
                raise Unavailable(f"{url} answers with the status {status}.") from error
            if isinstance(error, OSError) and error.errno:
                raise DataError(
                    f"Cannot keep {url} in {path}: {error}. Make room, or set HF_HOME."
                ) from error
            self._unreachable[host] = f"Cannot reach {host} ({error}). Check the network."
            raise Unavailable(self._unreachable[host]) from error


def _matches(path: Path, sha256: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256
