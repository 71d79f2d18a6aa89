"""`opus:CORPUS[:PAIR][@VERSION]`: corpora from OPUS, in its aligned-text ("moses") form.

This asks the OPUS API what OpusTools asks it. That client itself prints to stdout, hides failed
downloads and takes a cut-off file for a whole one.
"""

import json
import os
import re
import shutil
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

from hf_bantu.corpus.bitext import Source
from hf_bantu.corpus.files import Allowance, File
from hf_bantu.corpus.remote import cached
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.languages.table import LANGUAGES

API = "https://opus.nlpl.eu/opusapi"
TIMEOUT = 60  # seconds of silence
_SPEC = re.compile(r"opus:(?P<corpus>[\w.+-]+)(?::(?P<pair>[^@]+))?(?:@(?P<version>.+))?")


def fetch(spec: str, hint: Direction | None) -> tuple[Path, Source]:
    parts = _SPEC.fullmatch(spec)
    if not parts:
        raise DataError(f"{spec} is not a corpus's name. Write opus:CORPUS[:PAIR][@VERSION].")
    corpus, version = parts["corpus"], parts["version"] or "latest"
    languages = Direction.parse(parts["pair"]) if parts["pair"] else hint
    if not languages:
        raise DataError(f"{spec} does not say which languages. Write opus:{corpus}:en-zu, or give --pair.")
    pair = Direction(*sorted(languages))
    return cached(f"opus:{corpus}:{pair}@{version}", lambda folder: _download(corpus, pair, version, folder))


def _download(corpus: str, pair: Direction, version: str, folder: Path) -> Source:
    entries = _ask(corpus=corpus, source=pair.source, target=pair.target, version=version)
    if not entries:
        raise _missing(corpus, pair, version)
    entry = min(entries, key=lambda each: len(each["url"]))  # en-zu.txt.zip before en-zu.strict.txt.zip
    spec = f"opus:{corpus}:{pair}@{entry['version']}"
    archive = folder / f"{pair}.zip"
    try:
        with urlopen(entry["url"], timeout=TIMEOUT) as response, archive.open("wb") as file:
            shutil.copyfileobj(response, file)
        with zipfile.ZipFile(archive) as packed:
            Allowance(File(archive, Path(spec), Path(spec))).spend(
                sum(e.file_size for e in packed.infolist())
            )
            if damaged := packed.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
    except (OSError, HTTPException, zipfile.BadZipFile, zlib.error) as error:
        if isinstance(error, HTTPError) and error.code in (403, 404, 410):
            raise DataError(
                f"OPUS lists {spec} but has withdrawn its files. Choose another corpus."
            ) from error
        raise DataError(f"The download of {spec} is broken ({error}). Give the command again.") from error
    return Source(
        name=corpus.replace(".", "-"),
        title=f"{corpus} {entry['version']}",
        credit="OPUS (Tiedemann 2012), and the makers of the corpus",
        url=f"https://opus.nlpl.eu/{corpus}",
        note="The OPUS API states no licence. Read the corpus's page before you publish.",
        pinned=spec,
    )


def _ask(**query: str) -> list[dict[str, Any]]:
    address = f"{os.environ.get('OPUS_ENDPOINT', API)}?{urlencode({**query, 'preprocessing': 'moses'})}"
    try:
        with urlopen(address, timeout=TIMEOUT) as response:
            return [entry for entry in json.load(response)["corpora"] if entry["source"] and entry["target"]]
    except (OSError, HTTPException) as error:
        raise DataError(
            f"Cannot reach OPUS for {query['corpus']}, and it is not cached ({error}). Check the network."
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(
            f"The OPUS API gave no list of files for {query['corpus']}. Try later, or download the "
            "corpus's moses zip from opus.nlpl.eu and give that file."
        ) from error


def _missing(corpus: str, pair: Direction, version: str) -> DataError:
    entries = _ask(corpus=corpus)
    if not entries:
        return DataError(
            f"OPUS has no corpus {corpus}: it was withdrawn, as JW300 was, or it is spelt otherwise "
            "(letter case counts). See opus.nlpl.eu for others."
        )
    if versions := sorted({e["version"] for e in entries if (e["source"], e["target"]) == pair}):
        return DataError(
            f"OPUS has {corpus} {pair} in {', '.join(versions)}, not in {version}. Name one after @."
        )
    pairs = sorted(
        {f"{e['source']}-{e['target']}" for e in entries if {e["source"], e["target"]} <= set(LANGUAGES)}
    )
    near = [each for each in pairs if pair.target in each.split("-")] or pairs
    return DataError(
        f"OPUS has no {pair} text in {corpus}. Name another pair, as opus:{corpus}:PAIR. "
        f"Among its pairs: {', '.join(near[:20]) or 'none of Bantu languages'}."
    )
