"""Read a memory or a glossary, in any format that training data may have."""

from collections import defaultdict
from collections.abc import Sequence

from hf_bantu.corpus.cleaning.numbers import warn_of_other_numbers
from hf_bantu.corpus.options import DataOptions, Given
from hf_bantu.corpus.sources.reading import read
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction

Pairs = dict[Direction, list[tuple[str, str]]]


def read_approved(
    sources: "Given | Sequence[Given]", directions: Sequence[Direction], hint: Direction | None
) -> Pairs:
    """The pairs by direction, both ways round. Some must be of use to a model with these `directions`."""
    found: Pairs = defaultdict(list)
    options = DataOptions(data=sources, pair=hint)  # type: ignore[arg-type]
    bitexts = read(options.data, options)
    warn_of_other_numbers(bitexts)
    for bitext in bitexts:
        first, second = bitext.languages
        pairs = [(pair.source, pair.target) for pair in bitext.pairs if not pair.is_blank]
        found[Direction(first, second)] += pairs
        found[Direction(second, first)] += [(target, source) for source, target in pairs]
    if found and not found.keys() & set(directions):
        raise DataError(
            f"The memory or glossary has {', '.join(map(str, found))}, "
            "and the model translates none of those. Check the languages that name its columns or files."
        )
    return found
