"""Text files, one for each language, whose lines translate each other."""

from itertools import combinations

from hf_bantu.corpus.bitext import Bitext, Pair, precedence
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.names import BACKGROUND_FOLDER, WHOLE_FOLDER, is_flores_plus
from hf_bantu.corpus.formats.records import read_side
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.system.lines import read_lines


def read(files: dict[str, File]) -> list[Bitext]:
    languages = sorted(files, key=precedence)
    lines = _lines(files)
    # Editors leave empty lines at the end of one file and not the other.
    shortest = min(map(len, lines.values()))
    for side in lines.values():
        while len(side) > shortest and not side[-1].strip():
            side.pop()
    origin = files[languages[0]].origin(languages[0])
    bitexts = []
    for source, target in combinations(languages, 2):
        if len(lines[source]) != len(lines[target]):
            raise _unequal(files[source], files[target], lines[source], lines[target])
        votes = languages.index(source) < 2
        rows = enumerate(zip(lines[source], lines[target], strict=True), 1)
        pairs = [Pair(left, right, number, votes) for number, (left, right) in rows]
        file = files[source]
        names = file.shown.name, files[target].shown.name
        whole, background = (folder in file.inside.parts for folder in (WHOLE_FOLDER, BACKGROUND_FOLDER))
        bitexts.append(
            Bitext(origin, str(file), Direction(source, target), file.split, pairs, whole, names, background)
        )
    return bitexts


def _unequal(source: File, target: File, left: list[str], right: list[str]) -> DataError:
    from hf_bantu.corpus.alignment.slips import slipped_rows

    slip = next(slipped_rows(left[: len(right)], right[: len(left)]), None)
    return DataError(
        f"{source} has {len(left):,} lines but {target} has {len(right):,}. "
        + ("" if slip is None else f"They seem to slip apart near line {slip + 1}. ")
        + "Each line must translate the same line of the other file. `hf-bantu data align` finds the pairs "
        "in two files that do not."
    )


def _lines(files: dict[str, File]) -> dict[str, list[str]]:
    if not all(is_flores_plus(file.shown) for file in files.values()):
        return {language: read_lines(file.path, str(file)) for language, file in files.items()}
    by_id = {language: read_side(file) for language, file in files.items()}
    ids = sorted({number for sentences in by_id.values() for number in sentences})
    return {language: [sentences.get(number, "") for number in ids] for language, sentences in by_id.items()}
