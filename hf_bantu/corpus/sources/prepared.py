"""Folders that `data prepare` wrote. They hold their text twice: as aligned files and as a dataset."""

from pathlib import Path

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats.dataset import SUMMARY, TABLE, read_table
from hf_bantu.corpus.formats.file import File


def sort_out(files: list[File]) -> tuple[list[File], list[Bitext]]:
    """The files for the usual readers, and the pairs of datasets that came without their aligned files.

    The aligned files come first, because they are the ones that people correct.
    """
    bitexts: list[Bitext] = []
    for root in [file.path.parent for file in files if file.shown.name == SUMMARY]:
        files, tables = _of_folder(files, root)
        bitexts += [bitext for table in tables for bitext in read_table(table, root)]
    return files, bitexts


def _of_folder(files: list[File], root: Path) -> tuple[list[File], list[File]]:
    from hf_bantu.corpus.formats.summary import read_summary  # which loads pydantic

    order = {name: place for place, name in enumerate(read_summary(root / SUMMARY).texts)}
    names = {file: file.path.relative_to(root).as_posix() for file in files if root in file.path.parents}
    tables = [file for file, name in names.items() if TABLE.fullmatch(name)]
    aside = {*tables, *(file for file, name in names.items() if name == SUMMARY or name.startswith("mono/"))}
    # The order of pairs decides the batches, so a run on the folder must find the order that was written.
    rest = sorted(
        (file for file in files if file not in aside),
        key=lambda file: order.get(names.get(file, ""), len(order)),
    )
    return rest, [] if any((root / name).is_file() for name in order) else tables
