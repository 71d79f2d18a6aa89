from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.languages import Direction
from hf_bantu.publishing.held_out import held_out_statement
from hf_bantu.records.manifest import DataRecord
from tests import made_up

LONG = "the children walk to the river early every morning"


def statement(folder, **options):
    corpus = prepare(DataOptions(data=folder, no_filter="all", **options))
    data = DataRecord(
        **corpus.describe([Direction("zu", "en"), Direction("en", "xh")]), options=DataOptions().stored()
    )
    return " ".join(held_out_statement(data, "zu-en")), data


def test_a_given_set_is_stated_with_its_own_copies_and_near_copies(tmp_path):
    made_up.write_corpus(tmp_path, ["en-zu", "en-xh"])
    added = {"test": [LONG], "train": [LONG.upper() + "!", f"{LONG}.", f"{LONG}s"]}
    for split, lines in added.items():
        for language, side in {"en": lines, "zu": [f"za {split} {each}"[:20] for each in "abc"]}.items():
            with (tmp_path / split / f"words.en-zu.{language}").open("a") as file:
                file.write("".join(f"{line}\n" for line in side[: len(lines)]))
    said, data = statement(tmp_path)
    assert "21 test pairs of zu-en came as a set of their own" in said
    assert "punctuation: 2." in said and "1 found, and none removed" in said
    assert "punctuation: 0." in " ".join(held_out_statement(data, "en-xh"))
    data.held_out = {}  # as in format 1
    assert "did not record which" in held_out_statement(data, "zu-en")[0]


def test_a_set_that_was_split_off_says_so(made_up_corpus):
    assert "were split off" in statement(made_up_corpus / "train")[0]
    assert "no zu-en test set" in statement(made_up_corpus / "train", split="90/10/0")[0]
