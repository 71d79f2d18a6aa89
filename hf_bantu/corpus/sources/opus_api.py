"""What OPUS holds, and under which codes.

This asks the OPUS API what OpusTools asks it. That client itself prints to stdout, hides failed
downloads and takes a cut-off file for a whole one.
"""

import os
from collections.abc import Iterable
from typing import NamedTuple

from hf_bantu.corpus.formats.names import OPUS_CODES, codes_of, language_of_locale
from hf_bantu.errors import DataError

API = "https://opus.nlpl.eu/opusapi"
TIMEOUT = 60  # seconds of silence


class Download(NamedTuple):
    """One archive of aligned text. Its codes are the corpus's own, such as zul or en_GB."""

    corpus: str
    source: str
    target: str
    version: str
    url: str
    pairs: int | None

    @property
    def languages(self) -> set[str]:
        return {language_of_code(self.source), language_of_code(self.target)}

    @property
    def codes(self) -> str:
        return f"{self.source}-{self.target}"


def language_of_code(code: str) -> str:
    return OPUS_CODES.get(code) or language_of_locale(code) or code


def downloads_of(language: str, **query: str) -> list[Download]:
    """Those with the language on either side, under any of its codes."""
    codes = [*codes_of(language), *(code for code, meant in OPUS_CODES.items() if meant == language)]
    return [offered for code in codes for offered in ask(source=code, **query)]


def best(downloads: Iterable[Download]) -> Download:
    """A plain code before a country's, then the larger, then the whole before its strict subset."""
    return min(downloads, key=lambda offered: ("_" in offered.codes, -(offered.pairs or 0), len(offered.url)))


def ask(**query: str) -> list[Download]:
    from huggingface_hub.errors import HTTPError
    from huggingface_hub.utils import http_backoff

    address, query = os.environ.get("OPUS_ENDPOINT", API), {**query, "preprocessing": "moses"}
    try:
        response = http_backoff(
            "GET", address, params=query, timeout=TIMEOUT, max_retries=2, base_wait_time=0.25
        )
        return [
            _as_download(record)
            for record in response.raise_for_status().json()["corpora"]
            if record["source"] and record["target"]
        ]
    except (OSError, HTTPError) as error:
        missing = f" for {query['corpus']}, and it is not cached" if "corpus" in query else ""
        raise DataError(f"Cannot reach OPUS{missing} ({error}). Check the network.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(
            "The OPUS API gave no list of files. Try later, or download a corpus's moses zip from "
            "opus.nlpl.eu and give that file."
        ) from error


def _as_download(record: dict[str, str]) -> Download:
    count = str(record.get("alignment_pairs"))  # empty for some corpora
    corpus, source, target, version, url = (record[name] for name in Download._fields[:5])
    return Download(corpus, source, target, version, url, int(count) if count.isdecimal() else None)
