"""A file of a source: where it is, whose it is, and how large it may grow when unpacked."""

import os
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path, PurePath

from hf_bantu.corpus.bitext import Source
from hf_bantu.corpus.formats.names import says_nothing, source_name, split_of
from hf_bantu.errors import DataError
from hf_bantu.system.lines import read_text


@dataclass(frozen=True)
class File:
    path: Path  # where its bytes are
    shown: PurePath  # where the user would look for it, as in corpus.zip/train.zu
    inside: PurePath  # the end of `shown`, from the folder or file that the user named

    def __str__(self) -> str:
        return str(self.shown)

    @property
    def split(self) -> str | None:
        return split_of(self.inside)

    def origin(self, language: str | None = None) -> Source:
        """The source that the file's name or else its folder names, with what sources.toml says of it."""
        folders = list(Path(os.path.normpath(Path(self.shown).absolute())).parents)
        home = next((folder.name for folder in folders if not says_nothing(folder.name, language)), "")
        name = source_name(self.shown.name, language) or source_name(home) or "data"
        # Beside the file or above it, as far as what the user named and the split folder above that.
        reach = len(self.inside.parts) + 1
        for above in (self.path.absolute().parents[:reach], folders[:reach]):
            for folder in above:
                if (listing := folder / "sources.toml").is_file() and (entry := listed_source(listing, name)):
                    return entry
                # An entry for news does not cover confidential/news.xlsx.
                if not says_nothing(folder.name, language) and source_name(folder.name) != name:
                    break
        return Source(name)


def listed_source(listing: Path, name: str) -> Source | None:
    try:
        entry = tomllib.loads(read_text(listing)).get(name)
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{listing} is not valid TOML: {error}.") from error
    if entry is None:
        return None
    keys = [field.name for field in fields(Source)[1:]]
    if isinstance(entry, dict):
        entry = {"licence" if key == "license" else key: value for key, value in entry.items()}
        if all(key in keys and isinstance(value, str) for key, value in entry.items()):
            return Source(name, **entry)
    raise DataError(
        f"{listing}: [{name}] may hold only these keys, each with quoted text: {', '.join(keys)}."
    )


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
