"""`opus:CORPUS[:PAIR][@VERSION]`: corpora from OPUS, in its aligned-text ("moses") form."""

import re
import zipfile
import zlib
from pathlib import Path

from hf_bantu.corpus.bitext import Source, stored
from hf_bantu.corpus.sources.opus_api import Download, ask, best, downloads_of, language_of_code
from hf_bantu.corpus.sources.remote import cached, download, status_of
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.system.unpacking import Allowance

_SPEC = re.compile(r"opus:(?P<corpus>[\w.+-]+)(?::(?P<pair>[^@]+))?(?:@(?P<version>.+))?")
_CODES = re.compile(r"([a-z]{2,3}(?:_[A-Za-z]{2})?)-([a-z]{2,3}(?:_[A-Za-z]{2})?)")


def fetch(spec: str, hint: Direction | None) -> tuple[Path, Source]:
    parts = _SPEC.fullmatch(spec)
    if not parts:
        raise DataError(f"{spec} is not a corpus's name. Write opus:CORPUS[:PAIR][@VERSION].")
    corpus, version = parts["corpus"], parts["version"] or "latest"
    if not (pair := parts["pair"] or str(hint or "")):
        raise DataError(f"{spec} does not say which languages. Write opus:{corpus}:en-zu, or give --pair.")
    own = _CODES.fullmatch(pair)
    codes = Direction(*sorted(own.groups() if own else Direction.parse(pair)))
    return cached(
        f"opus:{corpus}:{codes}@{version}", lambda folder: _download(_find(corpus, codes, version), folder)
    )


def _find(corpus: str, codes: Direction, version: str) -> Download:
    """Under the codes as given, or else under any others for the same languages."""
    pair = stored(map(language_of_code, codes))
    downloads = ask(corpus=corpus, source=codes.source, target=codes.target, version=version) or [
        offered
        for offered in downloads_of(pair.target, corpus=corpus, version=version)
        if offered.languages == set(pair)
    ]
    if not downloads:
        raise _missing(corpus, pair, version)
    return best(downloads)


def _download(offered: Download, folder: Path) -> Source:
    from huggingface_hub.errors import HTTPError

    spec = f"opus:{offered.corpus}:{offered.codes}@{offered.version}"
    archive = folder / f"{stored(offered.languages)}.zip"
    try:
        download(offered.url, archive)
        with zipfile.ZipFile(archive) as packed:
            unpacked_size = sum(member.file_size for member in packed.infolist())
            Allowance(spec, archive.stat().st_size).spend(unpacked_size)
            if damaged := packed.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
    except (OSError, HTTPError, zipfile.BadZipFile, zlib.error) as error:
        if status_of(error) in (403, 404, 410):
            raise DataError(
                f"OPUS lists {spec} but has withdrawn its files. Choose another corpus."
            ) from error
        raise DataError(f"The download of {spec} is broken ({error}). Give the command again.") from error
    return Source(
        name=offered.corpus.replace(".", "-"),
        title=f"{offered.corpus} {offered.version}",
        credit="OPUS (Tiedemann 2012), and the makers of the corpus",
        url=f"https://opus.nlpl.eu/{offered.corpus}",
        note="The OPUS API states no licence. Read the corpus's page before you publish.",
        pinned=spec,
    )


def _missing(corpus: str, pair: Direction, version: str) -> DataError:
    downloads = ask(corpus=corpus)
    if not downloads:
        return DataError(
            f"OPUS has no corpus {corpus}: it was withdrawn, as JW300 was, or it is spelt otherwise "
            f"(letter case counts). `hf-bantu data find --pair {pair}` lists others."
        )
    if versions := sorted({offered.version for offered in downloads if offered.languages == set(pair)}):
        return DataError(
            f"OPUS has {corpus} {pair} in {', '.join(versions)}, not in {version}. Name one after @."
        )
    known = [offered for offered in downloads if offered.languages <= set(LANGUAGES)]
    near = sorted(
        {
            offered.codes
            for offered in [download for download in known if pair.target in download.languages] or known
        }
    )
    return DataError(
        f"OPUS has no {pair} text in {corpus}. Name another pair, as opus:{corpus}:PAIR. "
        f"Among its pairs: {', '.join(near[:20]) or 'none of Bantu languages'}."
    )
