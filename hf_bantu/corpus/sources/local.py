"""A file or a folder on this disk: which of its files to read, and with which reader."""

import logging
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats import READERS, aligned, sides, tables
from hf_bantu.corpus.formats.columns import NoPairs
from hf_bantu.corpus.formats.file import File, is_hidden
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.names import is_flores_plus, pair_in_path
from hf_bantu.corpus.sources import prepared
from hf_bantu.corpus.sources.archives import COMPRESSED, CONTAINERS, unpacked
from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)

# What lies beside corpora: notes, OPUS's alignment files, and the reports of `data prepare`.
_NOT_TEXT = re.compile(
    r"(readme|licen[cs]e|citation)(\..*)?|sources\.toml|(removed|near-copies)\.jsonl"
    r"|.*\.(md|ids|scores|\w+-\w+\.xml)",
    re.IGNORECASE,
)
_DOCUMENTS = (".docx", ".doc", ".odt", ".rtf", ".pdf", ".pptx", ".epub", ".html", ".htm", ".srt", ".vtt")


def read_path(path: Path, hints: Hints, seen: set[object]) -> list[Bitext]:
    files = _files_at(path, hints)
    new = [file for file in files if file.path.resolve() not in seen]
    if files and not new:
        return []
    seen.update(file.path.resolve() for file in new)
    skipped: list[NoPairs] = []
    with tempfile.TemporaryDirectory() as scratch:
        plain = [member for file in new for member in unpacked(file, Path(scratch))]
        plain, bitexts = prepared.sort_out(plain)
        if len(plain) > 1 or bitexts or path.is_dir():
            plain = [file for file in plain if not _NOT_TEXT.fullmatch(file.shown.name)]
        bitexts += [bitext for bitext in _read_files(plain, hints, skipped) if bitext.pairs]
    if not bitexts and len(skipped) == len(files) == 1:
        raise skipped[0]
    for reason in skipped:
        logger.warning(f"Skipping a file. {reason}")
    if not bitexts and len(new) == len(files):
        raise DataError(
            f"{path} holds no sentence pairs. Give files named by language (corpus.en and corpus.zu), "
            "the folder above a folder for each language, or a table with a column for each language. "
            "`hf-bantu data align` makes pairs from two versions of a document."
        )
    return bitexts


def _files_at(path: Path, hints: Hints) -> list[File]:
    if path.is_dir():
        name = path.absolute().name
        found = sorted(entry.relative_to(path) for entry in path.rglob("*") if entry.is_file())
        return [
            File(path / entry, path / entry, name / entry)
            for entry in found
            if not is_hidden(entry) and entry.parts[0] != "mono"
        ]
    # One side stands for both, and so does the name that they share: corpus.en, or corpus.
    beside = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    beside = [entry for entry in beside if _may_be_a_side(entry) and entry.is_file()]
    if not path.exists():
        found = [entry for entry in beside if entry.name.startswith(f"{path.name}.")]
        if len(found) < 2:
            raise DataError(f"{path} does not exist. {_advice(path)}")
    else:
        found = sides.partners(path, beside, hints.pair) if _may_be_a_side(path) else [path]
    return [File(entry, entry, PurePath(entry.name)) for entry in found]


def _advice(missing: Path) -> str:
    if "flores" in missing.name.casefold():
        return (
            "FLORES is not bundled: download flores200_dataset.tar.gz from "
            "github.com/facebookresearch/flores and give that file, or give hf:openlanguagedata/flores_plus."
        )
    if missing.parts[0] in ("http:", "https:"):
        return "A web address is not fetched. Download the file and give that."
    return (
        "Give a file, a folder, open:PAIR, hf:OWNER/NAME or opus:CORPUS. "
        "`hf-bantu data find` lists public text."
    )


def _may_be_a_side(path: PurePath) -> bool:
    suffix = path.suffix.casefold()
    if suffix in COMPRESSED:
        suffix = PurePath(path.stem).suffix.casefold()
    return suffix not in (*READERS, *CONTAINERS, *_DOCUMENTS) or is_flores_plus(path)


def _read_files(files: list[File], hints: Hints, skipped: list[NoPairs]) -> Iterator[Bitext]:
    unread = {file.shown: file for file in files}
    for group in sides.groups([shown for shown in unread if _may_be_a_side(shown)], hints.pair):
        of_group = {shown: unread.pop(shown) for claims in group.values() for shown in claims}
        wanted = hints.wanted(group, str(next(iter(of_group)).parent))
        chosen = sides.choose({language: group[language] for language in sorted(wanted)}, hints.pair)
        if len(chosen) > 1:
            yield from aligned.read({language: of_group[shown] for language, shown in chosen.items()})
    for file in unread.values():
        try:
            reader = READERS.get(file.shown.suffix.casefold(), partial(_read_other, alone=len(files) == 1))
            bitexts = reader(
                file, replace(hints, pair_in_name=pair_in_path(file.shown, hints.pair) or hints.pair_in_name)
            )
            yield from (replace(bitext, files=(file.shown.name,)) for bitext in bitexts)
        except NoPairs as reason:
            skipped.append(reason)


def _read_other(file: File, hints: Hints, *, alone: bool) -> list[Bitext]:
    """A table under another ending, half of an aligned text, a document, or no corpus at all."""
    suffix = file.shown.suffix.casefold()
    if suffix in _DOCUMENTS:
        raise NoPairs(
            f"{file} is a document, not a table of pairs. `hf-bantu data align A B --pair en-zu` makes pairs "
            "from a document and its translation."
        )
    language = sides.language_of(file.shown, hints.pair)
    if suffix == ".txt" or alone:
        try:
            return tables.read_delimited(file, hints)
        except NoPairs:
            if not language:
                raise
    if language:
        raise DataError(
            f"{file} looks like the {language} side of a text, but no other side lies beside it. The two "
            "names must differ in the language alone, as corpus.en and corpus.zu do."
        )
    raise NoPairs(f"{file} is not a table of languages, nor one of two files named by language.")
