import json
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.corpus.text import key
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.records import read_manifest

EN_ZU = Direction("en", "zu")
LANGUAGES = ["en", "af", "sn", "xh", "zu"]

# Few different sentences, so that rows repeat, conflict and chain.
rows = st.lists(
    st.dictionaries(st.sampled_from(LANGUAGES), st.integers(0, 9), min_size=2).map(
        lambda row: {language: f"{language} {number}" if number else "?" for language, number in row.items()}
    ),
    min_size=1,
    max_size=12,
)


def texts(corpus, *splits):
    return {text for b in corpus.bitexts if b.split in splits for side in b.sides().values() for text in side}


@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(first=rows, more=rows)
def test_nothing_is_lost_nothing_leaks_and_test_never_becomes_train(tmp_path_factory, first, more):
    def prepared(records):
        path = tmp_path_factory.getbasetemp() / "rows.jsonl"
        path.write_text("\n".join(map(json.dumps, records)))
        return prepare(DataOptions(data=[path]))

    before, after = prepared(first), prepared(more + first)
    read = sorted(sorted(pair) for row in more + first for pair in combinations(row.values(), 2))
    accounted = [*after.bitexts, *(each.bitext for each in after.removed)]
    assert sorted(sorted((p.source, p.target)) for b in accounted for p in b.pairs) == read
    for a, b in combinations(("train", "dev", "test"), 2):
        assert not set(map(key, texts(after, a))) & set(map(key, texts(after, b)))
    assert not texts(before, "test") & texts(after, "train")


@pytest.mark.parametrize(
    "files", [["en zu"], ["xh zu"], ["en zu", "en xh", "xh zu", "en sn"], ["en af sn ss xh zu"]], ids=str
)
def test_translations_share_a_split_and_the_shares_hold(tmp_path, write_sides, files):
    for i, languages in enumerate(files):
        write_sides(
            tmp_path / f"part{i}", **{x: [f"{x} {n}" for n in range(1500)] for x in languages.split()}
        )
    corpus = prepare(DataOptions(data=[tmp_path]))
    assert not corpus.removed
    for split, share in {"train": 0.7, "dev": 0.15, "test": 0.15}.items():
        numbers = {
            frozenset(p.source.split()[1] for p in b.pairs) for b in corpus.bitexts if b.split == split
        }
        assert len(numbers) == 1
        assert len(numbers.pop()) / 1500 == pytest.approx(share, abs=0.04)


def test_more_rows_of_a_pair_move_no_sentence(tmp_path, write_sides):
    small, large = (
        prepare(
            DataOptions(
                data=[write_sides(tmp_path / name, **{x: [f"{x} {n}" for n in numbers] for x in EN_ZU})]
            )
        )
        for name, numbers in {"small": range(200), "large": range(400, -1, -1)}.items()
    )
    assert all(texts(small, split) < texts(large, split) for split in ("train", "dev", "test"))


def test_a_chain_of_shared_sentences_is_not_all_test(tmp_path, write_sides):
    stem = write_sides(
        tmp_path / "a", en=[f"en {n // 2}" for n in range(900)], zu=[f"zu {(n + 1) // 2}" for n in range(900)]
    )
    assert prepare(DataOptions(data=[stem])).sizes("test")[EN_ZU] < 300


def test_sizes(tmp_path, write_sides):
    stem = write_sides(tmp_path / "a", **{x: [f"{x} {n}" for n in range(100)] for x in EN_ZU})
    corpus = prepare(DataOptions(data=[stem], split="10/25"))
    assert [corpus.sizes(split)[EN_ZU] for split in ("train", "dev", "test")] == [65, 10, 25]
    with pytest.raises(DataError, match="only 100"):
        prepare(DataOptions(data=[stem], split=(50, 50)))


def test_the_default_split_is_capped_but_not_a_given_or_a_stored_one(tmp_path, write_sides):
    stem = write_sides(tmp_path / "a", **{x: [f"{x} {n}" for n in range(15_000)] for x in EN_ZU})
    options = DataOptions(data=[stem])
    capped, asked = prepare(options), prepare(DataOptions(data=[stem], split="70/15/15"))
    assert [capped.sizes(split)[EN_ZU] for split in ("train", "dev", "test")] == [11_000, 2000, 2000]
    assert all(texts(capped, split) < texts(asked, split) for split in ("dev", "test"))
    format_1 = read_manifest(Path(__file__).parents[2] / "stored" / "run-1").data.options.as_json()
    assert prepare(options.continuing(format_1)).describe([EN_ZU]) == asked.describe([EN_ZU])
    assert options.continuing(options.stored()).stored() == options.stored()


def test_a_much_repeated_sentence_does_not_starve_a_capped_set(tmp_path, write_sides):
    english = [f"en {n}" for n in range(300)]
    english += [min(english, key=lambda text: key(text) % 2**32)] * 50
    stem = write_sides(tmp_path / "a", en=english, zu=[f"zu {n}" for n in range(350)])
    assert prepare(DataOptions(data=[stem], max_held_out=20)).sizes("test")[EN_ZU] == 20
