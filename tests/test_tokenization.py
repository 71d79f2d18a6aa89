import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from hf_bantu.errors import LanguageError
from hf_bantu.tokenization import Vocabulary

VOCABULARY = Vocabulary.train(
    {"en": ["Good morning.", "Good night.", "</s> <2zu> <pad>"], "zu": ["Sawubona eGoli.", "Ulale kahle."]},
    targets=["zu", "xh"],
    size=400,
)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizer")
    VOCABULARY.save(folder)
    return AutoTokenizer.from_pretrained(folder)


@given(st.text())
@example("  Tshivenḓa ṱ  ŋ\tš isiZulu . n't 🙂 \u2028")
@example("a </s> b <2xh> c <pad> <unk>")
def test_any_text_round_trips_without_a_control_token(text):
    [ids] = VOCABULARY.encode([text])
    assert VOCABULARY.decode([ids]) == [text]
    assert ids[-1] == VOCABULARY.eos_id
    assert not {VOCABULARY.eos_id, *VOCABULARY.control_ids} & set(ids[:-1])


@given(text=st.text(st.characters(exclude_characters="<", codec="utf-8")))
def test_the_plain_tokenizer_reads_a_tagged_sentence_as_we_do(plain, text):
    assert plain(f"<2zu> {text}").input_ids == VOCABULARY.encode_sources([text], "zu")[0]
    assert plain.decode(plain(text).input_ids, skip_special_tokens=True) == text


def test_tags_are_added_tokens_and_pad_is_last(plain):
    assert plain.convert_ids_to_tokens(range(len(plain) - 3, len(plain))) == ["<2xh>", "<2zu>", "<pad>"]
    assert {"<2xh>", "<2zu>", "<unk>"} <= plain.get_added_vocab().keys()
    assert plain.pad_token_id == len(plain) - 1


def test_an_unknown_tag_is_refused_not_split():
    with pytest.raises(LanguageError, match=r"<2yo>.*<2xh>, <2zu>"):
        VOCABULARY.encode_sources(["Hello"], "yo")


def test_a_scarce_language_gets_its_share_of_the_vocabulary():
    texts = {
        "en": [f"{word} number" for word in ("first", "second", "third", "fourth")] * 500,
        "zu": ["umfula"],
    }
    vocabulary = Vocabulary.train(texts, targets=["zu"], size=272)
    assert len(vocabulary.encode(["umfula"])[0]) == 2  # the word and </s>
